package stack

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	api "github.com/lullops/lull/api/stack/v1alpha1"
)

const reasonWentBack = "WentBack"

// progress is the last spec that a pass has met.
type progress struct {
	Generation int64  `json:"generation,omitempty"`
	Digest     string `json:"digest,omitempty"`
	// WentBack says that it is older than the journal. To follow it would run old Jobs again and
	// delete what was added since.
	WentBack bool `json:"wentBack,omitempty"`
}

// then gives the progress after a spec has been met. Any edit ends the wait.
func (p progress) then(generation int64, digest string) progress {
	wentBack := generation < p.Generation && digest != p.Digest || p.WentBack && generation <= p.Generation
	return progress{Generation: generation, Digest: digest, WentBack: wentBack}
}

// noteProgress stalls a Stack whose spec has gone back in time.
func (m *memory) noteProgress(stack *api.Stack) error {
	spec, err := json.Marshal(stack.Spec)
	if err != nil {
		return err
	}
	m.Reached = m.Reached.then(stack.Generation, fmt.Sprintf("%.8x", sha256.Sum256(spec)))
	if !m.Reached.WentBack || stack.DeletionTimestamp != nil || stack.Spec.Preview {
		return nil
	}
	return stalled(reasonWentBack, "the spec has gone back to an earlier generation, as when etcd is restored, so nothing is changed: "+
		"apply the latest manifest again or, to go on from this one, set spec.preview to see what would change and then unset it")
}
