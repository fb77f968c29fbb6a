// Package terranetes serves terranetes' Configuration kind. It takes each
// Configuration through the run engine: a plan, its price and scan, an
// approval, and the apply of that very plan.
//
// A pass takes in the run that has ended (conclude.go), reads what is asked for
// (desired.go) and takes the attempt as far as it goes without waiting (advance.go,
// check.go, approval.go). The status comes last (status.go).
package terranetes

import (
	"context"
	"slices"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/record"
	"github.com/lullops/lull/internal/terraform/terranetes/inputs"
)

// Configurations is the kind.
var Configurations = cluster.Kind{Group: api.Group, Name: api.KindConfiguration}

// Reconciler works on Configurations.
type Reconciler struct {
	engine *engine.Engine
	bucket string
	inputs *inputs.Resolver
	census census
}

// New returns the Reconciler of one invocation, whose engine keeps runs in bucket.
func New(env job.Env, runs *engine.Engine, bucket string) *Reconciler {
	return &Reconciler{engine: runs, bucket: bucket, inputs: inputs.New(env)}
}

// pass is one visit to one Configuration.
type pass struct {
	*Reconciler
	visit    *cluster.Visit
	settings core.TerranetesSettings
	object   *api.Configuration
	// status is what the object will show at the end of the pass.
	status api.ConfigurationStatus
	memory *memory
	record record.Binding
	runs   *engine.Session
}

func (r *Reconciler) frontEnd() record.FrontEnd[memory] {
	return record.FrontEnd[memory]{
		Engine: r.engine, Bucket: r.bucket, Ledger: func(m *memory) *engine.Ledger { return &m.Ledger },
	}
}

func (r *Reconciler) newPass(visit *cluster.Visit, object *api.Configuration, m *memory, bound record.Binding) *pass {
	return &pass{
		Reconciler: r, visit: visit, settings: visit.Cluster.Terranetes, memory: m, record: bound, runs: bound.Runs,
		object: object, status: withAllConditions(object.Status, object.Generation),
	}
}

// Reconcile implements cluster.Served. In a Halted visit, it only settles the open run.
func (r *Reconciler) Reconcile(ctx context.Context, visit *cluster.Visit) (core.Next, error) {
	return record.Reconcile(ctx, visit, r.frontEnd(), func(object *api.Configuration, m *memory, bound record.Binding) (core.Next, error) {
		p := r.newPass(visit, object, m, bound)
		p.runs.Renew = p.credentials
		if m.Format == 0 {
			if err := p.rebuild(ctx); err != nil {
				return p.report(ctx, core.Next{}, err)
			}
		}
		if visit.Halted && !p.hasLooseEnds() {
			return core.WaitForChange(), nil
		}
		next, err := p.reconcile(ctx)
		return p.report(ctx, next, err)
	})
}

func (p *pass) reconcile(ctx context.Context) (core.Next, error) {
	if err := p.catchUp(ctx); err != nil {
		return core.Next{}, err
	}
	switch {
	case p.memory.Ledger.Open != nil:
		p.visit.KeepInterests()
		return p.awaitRun(), nil
	case p.visit.Halted:
		return p.halt(), nil
	case p.deleting():
		return p.finalize(ctx)
	}
	if err := p.visit.SetFinalizer(ctx, Configurations, p.object, api.Finalizer, true); err != nil {
		return core.Next{}, err
	}
	if p.object.Annotations[api.AnnotationReconcile] == "false" {
		p.set(no(api.ConditionReady, api.ReasonWarning, "Paused: nothing runs while %s is \"false\"", api.AnnotationReconcile))
		return core.WaitForChange(), nil
	}
	if p.memory.Ledger.TakeWentBack() { // Its annotations and status are about some earlier plan.
		p.memory.void()
	}
	want, err := p.resolve(ctx)
	if err != nil {
		return core.Next{}, err
	}
	return p.advance(ctx, want)
}

// catchUp takes in what has happened since the last pass.
func (p *pass) catchUp(ctx context.Context) error {
	p.memory.noteRequests(p.object)
	// The finalizer was written before the annotation. An object without it has been restored or
	// replaced whole, and nobody has removed the annotation to approve a plan.
	if !slices.Contains(p.object.Finalizers, api.Finalizer) {
		p.memory.Attempt.Armed = false
	}
	ended, err := p.record.Poll(ctx)
	if err != nil {
		return err
	}
	if ended != nil {
		p.conclude(ended)
	}
	return p.publishLogs(ctx)
}

func (p *pass) deleting() bool { return p.object.DeletionTimestamp != nil }
