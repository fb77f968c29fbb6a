package flux

import (
	"context"
	"crypto/rand"
	"slices"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
	"github.com/lullops/lull/internal/terraform/flux/inputs"
)

// rebuild makes a record from what the bucket and the status show of earlier
// work, by lull or by tofu-controller: state must exist, a hold still stands,
// and a spent approval stays spent. The record has no format until it is done.
func (p *pass) rebuild(ctx context.Context) error {
	m, status := p.memory, p.object.Status
	recovered, err := p.runs.Recover(ctx)
	if err != nil {
		return err
	}
	if used := status.Plan.LastApplied; used != "" {
		if _, err := p.runs.UseName(ctx, used, "adopted"); err != nil {
			return err
		}
	}
	m.Status = status
	m.Status.Conditions, m.Status.Inventory, m.Status.Plan.Pending = slices.Clone(status.Conditions), nil, ""
	if !recovered && (status.LastAppliedRevision != "" || status.Plan.LastApplied != "") {
		m.Ledger.Seen, m.Ledger.Caution = &engine.Seen{State: inputs.StateRef(p.object)}, engine.Adopted
	}
	if !recovered && p.condition(tofu.ConditionApply).Reason == ReasonApplyOutcomeUnknown {
		m.Ledger.Hold = &engine.Hold{RunID: rand.Text()}
	}
	if ref := inputs.StateRef(p.object); len(p.object.Finalizers) > 0 && kubestate.Validate(ref) == nil {
		// A deletion or a suspension would otherwise leave that run's state behind.
		if err := p.runs.FindRun(ctx, ref); err != nil {
			return err
		}
	}
	m.Format = format.Memory.Version
	return nil
}
