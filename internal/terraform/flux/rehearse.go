package flux

import (
	"context"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/rehearsal"
	"github.com/lullops/lull/internal/terraform/engine/record"
)

// Rehearse implements cluster.Rehearsed.
func (r *Reconciler) Rehearse(ctx context.Context, visit *cluster.Visit, run string) (rehearsal.Result, error) {
	return record.Rehearse(ctx, visit, r.frontEnd(), func(object *tofu.Terraform, m *memory, bound record.Binding) (rehearsal.Result, error) {
		switch {
		case run != "":
			return bound.Runs.Rehearsed(ctx, run)
		case object.Spec.Suspend:
			return rehearsal.Unknown.Because("nothing is planned while spec.suspend is set"), nil
		}
		return r.newPass(visit, object, m, bound).rehearse(ctx)
	})
}

// rehearse waits for no dependency: the old controller has run those already.
func (p *pass) rehearse(ctx context.Context) (none rehearsal.Result, err error) {
	if err := p.rebuild(ctx); err != nil {
		return none, err
	}
	want, err := p.newDesired(modeOf(&p.object.Spec))
	if err != nil {
		return none, err
	}
	if err := p.checkOutputs(); err != nil {
		return none, err
	}
	if want.Request, err = p.request(ctx); err != nil {
		return none, err
	}
	if err := p.resolveGuard(ctx, &want); err != nil {
		return none, err
	}
	return p.runs.Rehearse(ctx, want.Request, p.credentials)
}
