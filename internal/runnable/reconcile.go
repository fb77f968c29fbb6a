package runnable

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/identity"
)

// reconciler is shared by the Runnables of one invocation.
type reconciler struct {
	tokens   identity.Tokens
	censuses censuses
}

// pass is one reconciliation. Its steps fill in its fields from top to bottom.
type pass struct {
	*cluster.Visit
	tokens *identity.Tokens
	// censuses is nil in a rehearsal.
	censuses *censuses
	runnable *carto.Runnable
	state    *core.State[memory]
	memory   *memory

	// account acts as the Runnable's ServiceAccount.
	account  *cluster.Client
	template *carto.ClusterRunTemplate
	selected *unstructured.Unstructured
	rendered rendering
	// runs are the Runnable's runs that exist or were just deleted, oldest first.
	runs []sighting
	// listedAt is the resourceVersion at which the rendered kind was listed.
	listedAt string

	outputs outputs
	// outputSource is the run that the outputs were read from in this pass, if any.
	outputSource *run
	// followed is the next value of memory.Followed, if the pass got as far as choosing it.
	followed *[]runRef
	next     core.Next
}

// fault is a failure that the Runnable reports under a reason of its own.
type fault struct {
	error
	reason string
	// lasting is set when trying again is of no use until something that was read changes.
	lasting bool
}

func (f fault) Unwrap() error { return f.error }

func (r *reconciler) reconcile(ctx context.Context, visit *cluster.Visit) (core.Next, error) {
	runnable, err := cluster.Self[carto.Runnable](ctx, visit)
	switch {
	case err != nil:
		return core.Next{}, err
	case runnable == nil:
		return core.Retire(), nil // Kubernetes collects the runs.
	case runnable.DeletionTimestamp != nil:
		return core.WaitForChange(), nil
	}

	p := &pass{Visit: visit, tokens: &r.tokens, censuses: &r.censuses, runnable: runnable, outputs: runnable.Status.Outputs, next: core.WaitForChange()}
	failure := p.advance(ctx)
	if cluster.Interrupted(ctx, failure) {
		return core.Next{}, errors.Join(failure, ctx.Err())
	}
	if err := p.report(ctx, failure); err != nil {
		return core.Next{}, errors.Join(err, failure)
	}
	p.moveOn()
	if f, _ := errors.AsType[fault](failure); failure != nil && !f.lasting {
		return core.Next{}, failure
	}
	return p.next, failure
}

func (p *pass) advance(ctx context.Context) error {
	return inTurn(ctx, p.survey, p.stampIfDue, p.prune, p.followRuns, p.readOutputs)
}

// survey renders the template and finds the current run. It changes nothing in the cluster.
func (p *pass) survey(ctx context.Context) error {
	return inTurn(ctx, p.recall, p.assumeAccount, p.readTemplate, p.selectObject, p.render,
		p.observeRuns, p.traceFollowed, p.settleIntent, p.traceCurrent, p.trackCurrent)
}

func inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// moveOn records what may be let go now that the status is written. Any sooner, and a failed
// write would lose the outputs of a run that is gone.
func (p *pass) moveOn() {
	if p.memory != nil {
		p.memory.Reached = rewind.Of(p.runnable)
	}
	if p.followed != nil {
		p.memory.Followed = *p.followed
	}
	if p.outputSource != nil {
		p.memory.OutputsFrom = p.outputSource.position
	}
}

// recall opens the record and declares all that the pass is known to read.
func (p *pass) recall(ctx context.Context) (err error) {
	if p.state, err = core.OpenState[memory](p.Run, string(p.runnable.UID)); err != nil {
		return err
	}
	p.memory = &p.state.Value
	p.memory.noteProgress(rewind.Of(p.runnable))
	if !p.state.Found {
		p.memory.LostGeneration, p.memory.LostVerdict = lastStamp(p.runnable.Status)
	}
	refs := []cluster.Ref{cluster.ServiceAccounts.Named(p.runnable.Namespace, p.accountName())}
	for _, ref := range p.memory.declared() {
		refs = append(refs, p.refOf(ref))
	}
	return p.DeclareSpecs(ctx, []cluster.Ref{p.templateRef()}, refs...)
}

func (p *pass) refOf(ref runRef) cluster.Ref {
	return ref.watched().Named(p.runnable.Namespace, ref.Name)
}
