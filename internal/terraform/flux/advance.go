package flux

import (
	"context"
	"errors"
	"time"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/ptr"
)

type action int

const (
	rest action = iota
	plan
	apply
)

// decide says what to do while no run is open.
func decide(m *memory, want desired, now time.Time) action {
	last, failures := m.Last, m.Status.ReconciliationFailures
	// A plan has a name only once its guard and the webhooks have passed it.
	approved := m.Ledger.Permits(want.approvalOf(m)) == nil && m.Ledger.Plan.Name != "" && m.Ledger.Plan.Origin.SameInputs(want.Origin)
	current := last != nil && last.Origin == want.Origin
	early := current && now.Before(want.due(last, failures))
	switch {
	case approved && last == nil:
		return apply
	case m.Requested:
		return plan
	case current && want.exhausted(last, failures), early && last.is(failed):
		return rest
	case approved:
		return apply
	case early && !last.is(refused):
		return rest
	}
	return plan
}

func (p *pass) advance(ctx context.Context, want desired) (core.Next, error) {
	m := p.memory
	if m.Counted != want.Origin {
		m.Counted, m.Status.ReconciliationFailures = want.Origin, 0
	}
	if m.Unreviewed != nil {
		if err := p.review(ctx, want); err != nil {
			return core.Next{}, err
		}
		if m.Ledger.Open != nil {
			return p.awaitRun(), nil
		}
	}
	step, before := decide(m, want, p.engine.Now()), m.Last
	if step == rest {
		return p.rest(ctx, want)
	}
	// An apply that follows its plan at once goes on as that plan began.
	if want.blocked != nil && (step == plan || before != nil) {
		return retryFault(want.blocked, want.schedule), want.blocked
	}
	err := p.start(ctx, want, step)
	if locked, ok := errors.AsType[*engine.LockedError](err); ok {
		err = p.meetLock(ctx, want, step, locked)
	}
	if err != nil {
		return p.refuse(ctx, want, before, err)
	}
	return p.awaitRun(), nil
}

func (p *pass) start(ctx context.Context, want desired, step action) error {
	if err := p.unlockExternal(ctx, want); err != nil {
		return err
	}
	if step == apply {
		if err := p.apply(ctx, want); !errors.Is(err, engine.ErrStalePlan) {
			return err
		}
	}
	return p.plan(ctx, want)
}

func (p *pass) plan(ctx context.Context, want desired) error {
	m, inStep := p.memory, ptr.OrZero(p.memory.InStep)
	m.Current = purpose{
		DriftCheck: want.mode == driftOnly || !p.object.Spec.DisableDriftDetection && !want.Module.Options.Destroy &&
			inStep.Revision == want.Origin.Revision && inStep.Generation == want.Origin.Generation,
		Routine: !m.Requested && m.Last.is(succeeded, waiting) && m.Last.Origin == want.Origin &&
			m.Last.Ready.Reason == p.condition(tofu.ConditionReady).Reason,
	}
	if !m.Current.Routine {
		m.dropPlan()
	}
	m.Last, m.Requested, m.Ledger.Plan = nil, false, nil
	m.Status.LastAttemptedRevision = want.Origin.Revision
	return p.runs.Plan(ctx, want.Request, p.credentials)
}

func (p *pass) apply(ctx context.Context, want desired) error {
	m := p.memory
	// The generation that approved a plan is the one that its apply answers.
	m.Last, m.Current.Routine, m.Ledger.Plan.Origin = nil, false, want.Origin
	return p.runs.Apply(ctx, want.approvalOf(m), p.credentials)
}

// awaitRun shows the open run. Its result wakes the record, and each tick looks
// too, since that event may never come.
func (p *pass) awaitRun() core.Next {
	m, run := p.memory, p.memory.Ledger.Open
	switch {
	case run.Action == job.Apply:
		p.set(tofu.ConditionApply, unknown(tofu.ReasonProgressing, "Apply started"))
		p.setReady(unknown(tofu.ReasonProgressing, "Applying"))
	case p.object.DeletionTimestamp != nil:
		p.setReady(unknown(tofu.ReasonProgressing, "Deletion in progress"))
	case !m.Current.Routine || m.Requested || run.Origin.Generation != p.object.Generation:
		p.setReady(unknown(tofu.ReasonProgressing, "Terraform Planning"))
	}
	return core.NextTick()
}
