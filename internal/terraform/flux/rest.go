package flux

import (
	"context"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/core"
)

// rest keeps the last attempt's verdict and outputs in place until the next is due.
func (p *pass) rest(ctx context.Context, want desired) (core.Next, error) {
	last, failures := p.memory.Last, p.memory.Status.ReconciliationFailures
	next := want.next(last, failures, p.engine.Now())
	data, err := p.showState(ctx, want)
	p.memory.OutputsDue = p.memory.OutputsDue && err != nil
	// A fault of the outputs must not hide a prompt, or the failure that caused it.
	if err != nil && (last.is(succeeded) || faultIn(err) == nil) {
		return next, err
	}
	if last.is(succeeded) && !want.Module.Options.Destroy {
		if err := p.checkHealth(ctx, data); err != nil {
			return core.After(min(want.retry, want.interval)), err
		}
	}
	p.setReady(last.Ready)
	switch {
	case want.exhausted(last, failures):
		p.stall(tofu.ReasonRetryLimitReached, "Resource reached maximum number of retries.")
		return core.WaitForChange(), nil
	case last.Ready.Reason == ReasonApplyOutcomeUnknown:
		p.stall(last.Ready.Reason, last.Ready.Message)
	}
	return next, nil
}

func (p *pass) checkHealth(ctx context.Context, outputs map[string][]byte) error {
	if len(p.object.Spec.HealthChecks) == 0 {
		p.remove(tofu.ConditionHealthCheck)
		return nil
	}
	if !p.memory.HealthDue && p.condition(tofu.ConditionHealthCheck).ObservedGeneration == p.object.Generation {
		return nil
	}
	err := p.health.Check(ctx, p.visit, p.object, outputs)
	if p.memory.HealthDue = err != nil; err == nil {
		p.set(tofu.ConditionHealthCheck, yes(tofu.ReasonHealthChecksSucceed, "Health checks succeeded"))
	} else if problem := faultIn(err); problem != nil {
		p.set(tofu.ConditionHealthCheck, no(problem.Reason, problem.Message))
	}
	return err
}
