package terranetes

import (
	"context"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/rehearsal"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/record"
)

// Rehearse implements cluster.Rehearsed.
func (r *Reconciler) Rehearse(ctx context.Context, visit *cluster.Visit, run string) (rehearsal.Result, error) {
	front := record.FrontEnd[memory]{
		Engine: r.engine, Bucket: r.bucket, Ledger: func(m *memory) *engine.Ledger { return &m.Ledger },
	}
	return record.Rehearse(ctx, visit, front, func(object *api.Configuration, m *memory, bound record.Binding) (rehearsal.Result, error) {
		switch {
		case run != "":
			return bound.Runs.Rehearsed(ctx, run)
		case object.Annotations[api.AnnotationReconcile] == "false":
			return rehearsal.Unknown.Because("nothing is planned while %s is \"false\"", api.AnnotationReconcile), nil
		}
		p := &pass{
			Reconciler: r, visit: visit, settings: visit.Cluster.Terranetes, memory: m, record: bound, runs: bound.Runs,
			object: object, status: withAllConditions(object.Status, object.Generation),
		}
		return p.rehearse(ctx)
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
