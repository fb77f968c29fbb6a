package terranetes

import (
	"context"
	"slices"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// rebuild makes a record from what the bucket and the status show of earlier
// work, by lull or by terranetes: state must exist, and a hold still stands.
// The record has no format until it is done.
func (p *pass) rebuild(ctx context.Context) error {
	m, status, home := p.memory, p.object.Status, p.defaultState()
	recovered, err := p.runs.Recover(ctx)
	if err != nil {
		return err
	}
	hadState := ptr.OrZero(status.Resources) > 0 || status.TerraformVersion != ""
	if hadState && !recovered {
		m.Ledger.Seen, m.Ledger.Caution = &engine.Seen{State: home}, engine.Adopted
	}
	m.Inherited = recovered || hadState || find(p.status, api.ConditionTerraformApply).Reason != api.ReasonNotDetermined
	if slices.Contains(p.object.Finalizers, api.Finalizer) {
		// A deletion or a pause would otherwise leave that run's state behind.
		if err := p.runs.FindRun(ctx, home); err != nil {
			return err
		}
	}
	m.Format = format.Memory.Version
	return nil
}
