package runnable

import (
	"fmt"

	"github.com/lullops/lull/internal/cluster/rewind"
)

// reasonWentBack is lull's own: the Runnable is older than its record.
const reasonWentBack = "WentBack"

// pastDemand is what a Runnable asked for when it was found to have gone back in time. That was
// met or overtaken long ago. It is zero until the Runnable has been rendered.
type pastDemand struct {
	Digest string `json:"digest,omitempty"`
	Rerun  string `json:"rerun,omitempty"`
}

// noteProgress notes how far the Runnable has come, and whether it has gone back.
func (m *memory) noteProgress(now rewind.Point) {
	if now.Before(m.Reached) {
		m.Past = &pastDemand{}
	}
	m.Reached = now
}

// isPast reports whether a demand for a new run is only the past come back. The current run stays
// on record meanwhile, so that the latest spec, once it is applied again, is not stamped again either.
func (m *memory) isPast(want demand) bool {
	asked := pastDemand{Digest: want.digest, Rerun: want.rerun}
	if m.Past != nil && m.Current != nil && decide(m.Current, want) == stampNew && (*m.Past == pastDemand{} || *m.Past == asked) {
		m.Past = &asked
	} else {
		m.Past = nil
	}
	return m.Past != nil
}

func wentBack() error {
	return fault{reason: reasonWentBack, lasting: true, error: fmt.Errorf(
		"the Runnable has gone back to before its last run, as when etcd is restored, so nothing is stamped: "+
			"apply the latest manifests again or, to run it as it is, give its annotation %s a new value", annotationRerun)}
}
