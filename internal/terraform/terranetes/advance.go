package terranetes

import (
	"cmp"
	"context"
	"errors"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine"
)

// needsPlan says whether to plan while no run is open.
func needsPlan(m *memory, origin engine.Origin) bool {
	a := &m.Attempt
	return m.Requested || a.Origin != origin || a.in(planning) || a.in(passed) && m.Ledger.Plan == nil
}

// advance takes the attempt as far as it can go without waiting.
func (p *pass) advance(ctx context.Context, want desired) (core.Next, error) {
	p.runs.Labels = p.runLabels(want)
	next, err := p.proceed(ctx, want)
	if errors.Is(err, engine.ErrStalePlan) {
		p.memory.void()
		next, err = p.proceed(ctx, want)
	}
	return next, p.explain(err)
}

func (p *pass) proceed(ctx context.Context, want desired) (core.Next, error) {
	a := &p.memory.Attempt
	if needsPlan(p.memory, want.Origin) {
		return p.plan(ctx, want)
	}
	var err error
	if a.in(checking) {
		err = p.check(ctx, want)
	}
	p.showAttempt()
	switch {
	case err != nil:
		return core.Next{}, err
	case p.memory.Ledger.Open != nil:
		return p.awaitRun(), nil
	case a.in(passed):
		return p.apply(ctx, want)
	case a.in(failed):
		return p.stop(ctx, want)
	case a.Destroy:
		return core.Next{}, nil
	}
	return p.rest(ctx, want)
}

func (p *pass) plan(ctx context.Context, want desired) (core.Next, error) {
	m, last := p.memory, p.memory.Attempt
	next := attempt{Origin: want.Origin, Destroy: want.Module.Options.Destroy, Phase: planning, Began: p.engine.Now()}
	if last.in(planning) && last.Origin == want.Origin && !m.Requested {
		next = last
	} else {
		next.Armed = !p.object.Spec.EnableAutoApproval && last.in("", done, failed)
	}
	m.Attempt, m.Requested, m.Ledger.Plan, m.Ledger.Proposal = next, false, nil, nil
	p.showAttempt()
	if !next.Destroy {
		if err := p.prepare(ctx, want); err != nil {
			return core.Next{}, err
		}
	}
	if err := p.runs.Plan(ctx, want.Request, p.credentials); err != nil {
		return core.Next{}, err
	}
	return p.awaitRun(), nil
}

// prepare does what precedes every plan but a destroy's.
func (p *pass) prepare(ctx context.Context, want desired) error {
	if err := p.checkBackend(ctx, want); err != nil {
		return err
	}
	if err := p.admit(ctx); err != nil {
		return err
	}
	if p.object.Spec.EnableAutoApproval {
		return nil
	}
	return p.annotate(ctx, api.AnnotationApply, "false")
}

func (p *pass) apply(ctx context.Context, want desired) (core.Next, error) {
	if why := p.needsPerson(want); why != "" && p.memory.Ledger.Approver() == "" {
		if approved, err := p.seekApproval(ctx, why); !approved {
			return p.resync(), err
		}
	}
	p.memory.Followed = cmp.Or(p.memory.Attempt.Found, p.memory.Followed)
	approval := engine.Approval{Any: true, Personal: true, HoldToken: p.object.Annotations[engine.AnnotationApprovePlan]}
	if err := p.runs.Apply(ctx, approval, p.credentials); err != nil {
		return core.Next{}, err
	}
	return p.awaitRun(), nil
}

// stop shows a failed attempt, which only a change or the retry annotation ends.
func (p *pass) stop(ctx context.Context, want desired) (core.Next, error) {
	failure := p.memory.Attempt.Failure
	if p.deleting() {
		p.status.ResourceStatus = api.ResourcesDeletionFailed
	}
	// A failed apply may have made some resources.
	if failure.Condition == api.ConditionTerraformApply && !want.StateRef().External {
		if _, err := p.countResources(ctx, want); err != nil {
			return core.Next{}, err
		}
	}
	p.showProblem(failure)
	if blamesCredentials(failure.Detail) {
		p.set(no(api.ConditionReady, api.ReasonActionRequired,
			"The Provider's credentials were refused. Mend them, and if nothing in the cluster changed, set %s.", api.AnnotationRetry).because(failure.Detail))
	}
	return p.resync(), nil
}

// rest keeps the outputs in place until the next plan is due.
func (p *pass) rest(ctx context.Context, want desired) (core.Next, error) {
	if err := p.showState(ctx, want); err != nil {
		return core.Next{}, err
	}
	p.set(yes(api.ConditionReady, "The resources are ready"))
	next, fired, err := p.checkDriftTimer(ctx)
	if fired {
		return p.plan(ctx, want)
	}
	return next, err
}
