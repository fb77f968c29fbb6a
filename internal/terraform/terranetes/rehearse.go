package terranetes

import (
	"context"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/rehearsal"
	"github.com/lullops/lull/internal/terraform/engine/record"
)

// Rehearse implements cluster.Rehearsed.
func (r *Reconciler) Rehearse(ctx context.Context, visit *cluster.Visit, run string) (rehearsal.Result, error) {
	return record.Rehearse(ctx, visit, r.frontEnd(), func(object *api.Configuration, m *memory, bound record.Binding) (rehearsal.Result, error) {
		switch {
		case run != "":
			return bound.Runs.Rehearsed(ctx, run)
		case object.Annotations[api.AnnotationReconcile] == "false":
			return rehearsal.Unknown.Because("nothing is planned while %s is \"false\"", api.AnnotationReconcile), nil
		}
		return r.newPass(visit, object, m, bound).rehearse(ctx)
	})
}

func (p *pass) rehearse(ctx context.Context) (none rehearsal.Result, err error) {
	if err := p.rebuild(ctx); err != nil {
		return none, err
	}
	want, err := p.resolve(ctx)
	if err != nil {
		return none, err
	}
	if err := p.checkBackend(ctx, want); err != nil {
		return none, err
	}
	return p.runs.Rehearse(ctx, want.Request, p.credentials)
}
