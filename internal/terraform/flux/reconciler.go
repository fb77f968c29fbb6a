// Package flux serves tofu-controller's Terraform kind. It turns an object and
// its Flux source into requests to the run engine, and their outcomes into
// status and an outputs Secret.
//
// A pass takes in the run that has ended (conclude.go), reads what is asked for
// (desired.go) and has a new plan checked (review.go). Then it starts a plan or an
// apply (advance.go), or keeps the outputs in place (rest.go). The status comes
// last (status.go). No pass waits for a run: the run's result wakes the next.
package flux

import (
	"context"
	"time"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/job"
	runjob "github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/record"
	"github.com/lullops/lull/internal/terraform/flux/health"
	"github.com/lullops/lull/internal/terraform/flux/inputs"
	"github.com/lullops/lull/internal/terraform/flux/source"
	"github.com/lullops/lull/internal/terraform/flux/webhook"
)

// Terraforms is the kind, in whichever version the cluster serves.
var Terraforms = cluster.Kind{Group: tofu.Group, Name: tofu.KindTerraform}

// Reconciler works on Terraform objects.
type Reconciler struct {
	engine      *engine.Engine
	settings    inputs.Settings
	minInterval time.Duration
	sources     *source.Finder
	inputs      *inputs.Resolver
	webhooks    *webhook.Checker
	health      *health.Checker
}

// New returns the Reconciler of one invocation. It treats an interval below
// minInterval as that.
func New(env job.Env, runs *engine.Engine, minInterval time.Duration) (*Reconciler, error) {
	settings, err := inputs.ReadSettings(env.Getenv)
	if err != nil {
		return nil, err
	}
	settings.Tool = runs.Tools.Choose(runjob.Tool{})
	return &Reconciler{
		engine: runs, settings: settings, minInterval: minInterval,
		sources: source.New(env, settings), inputs: inputs.New(env, settings), webhooks: webhook.New(env), health: health.New(env),
	}, nil
}

// pass is one visit to one object.
type pass struct {
	*Reconciler
	visit     *cluster.Visit
	object    *tofu.Terraform
	memory    *memory
	inventory *tofu.Inventory
	record    record.Binding
	runs      *engine.Session
}

func (r *Reconciler) frontEnd() record.FrontEnd[memory] {
	return record.FrontEnd[memory]{
		Engine: r.engine, Bucket: r.settings.Bucket, Ledger: func(m *memory) *engine.Ledger { return &m.Ledger },
	}
}

func (r *Reconciler) newPass(visit *cluster.Visit, object *tofu.Terraform, m *memory, bound record.Binding) *pass {
	return &pass{Reconciler: r, visit: visit, object: object, memory: m, inventory: object.Status.Inventory, record: bound, runs: bound.Runs}
}

// Reconcile implements cluster.Served. In a Halted visit, it only settles the open run.
func (r *Reconciler) Reconcile(ctx context.Context, visit *cluster.Visit) (core.Next, error) {
	return record.Reconcile(ctx, visit, r.frontEnd(), func(object *tofu.Terraform, m *memory, bound record.Binding) (core.Next, error) {
		p := r.newPass(visit, object, m, bound)
		p.runs.Renew = p.credentials
		if m.Format == 0 {
			if err := p.rebuild(ctx); err != nil {
				return core.Next{}, err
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
	p.noteRequests()
	ended, err := p.record.Poll(ctx)
	if err != nil {
		return core.Next{}, err
	}
	if ended != nil {
		p.conclude(ctx, ended)
	}
	switch {
	case p.memory.Ledger.Open != nil:
		p.visit.KeepInterests()
		return p.awaitRun(), nil
	case p.visit.Halted:
		return p.halt(ctx)
	case p.object.DeletionTimestamp != nil:
		return p.finalize(ctx)
	}
	if err := p.visit.SetFinalizer(ctx, Terraforms, p.object, tofu.Finalizer, true); err != nil {
		return core.Next{}, err
	}
	if p.object.Spec.Suspend {
		p.suspend()
		return core.WaitForChange(), p.finishApply(ctx)
	}
	if p.memory.Ledger.TakeWentBack() { // Its state may have gone back too, which a plan finds out.
		p.memory.Requested = true
		p.memory.dropPlan()
	}
	want, err := p.resolve(ctx)
	if err != nil {
		return retryFault(err, want.schedule), err
	}
	return p.advance(ctx, want)
}

// noteRequests takes in what tfctl asks for: a run by annotation, and a new
// plan by a patch of the status.
func (p *pass) noteRequests() {
	m := p.memory
	if at := p.object.Annotations[tofu.AnnotationRequestedAt]; at != "" && at != m.Status.LastHandledReconcileAt {
		m.Requested, m.Status.LastHandledReconcileAt = true, at
	}
	if p.shownReady().Reason == tofu.ReasonReplanRequested {
		m.Requested, m.InStep = true, nil
		m.dropPlan()
	}
}
