package flux

import (
	"context"
	"fmt"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
)

// conclude takes a run's outcome into memory.
func (p *pass) conclude(ctx context.Context, run *engine.Run) {
	if run.Action.IsStage() {
		return // The review goes on from its report.
	}
	if p.condition(tofu.ConditionApply).Reason == tofu.ReasonProgressing {
		p.remove(tofu.ConditionApply)
	}
	switch outcome := run.Outcome; {
	case run.Origin == engine.Origin{}:
		p.memory.dropPlan() // It was found by its lock, so nobody knows what it was made from.
	case outcome.Verdict == engine.Abandoned && !run.Started:
		// Its start was cut short: try again at once.
	case outcome.Unlocks:
		p.noteLock(outcome.Failure.Lock.ID)
		p.noteUnlock(ctx, outcome.Failure.Lock.ID)
	case run.Applied():
		p.noteNoLock()
		p.concludeApply(ctx, run)
	case outcome.Verdict == engine.Succeeded:
		p.noteNoLock()
		p.memory.Unreviewed = &planRun{ID: run.ID, Origin: run.Origin}
	default:
		p.concludeFailure(run)
	}
	if seen := p.memory.Ledger.Seen; run.Action == job.Apply && seen != nil && seen.Diverged && p.object.DeletionTimestamp == nil {
		p.memory.Requested = true // That plan is refused, so the object stalls now and not at its next interval.
	}
	switch hold := p.memory.Ledger.Hold; {
	case hold != nil:
		p.set(tofu.ConditionApply, no(ReasonApplyOutcomeUnknown, hold.Describe()))
	case p.condition(tofu.ConditionApply).Reason == ReasonApplyOutcomeUnknown:
		p.remove(tofu.ConditionApply)
	}
}

func (p *pass) concludeApply(ctx context.Context, run *engine.Run) {
	m, status := p.memory, &p.memory.Status
	status.LastAppliedRevision, status.Plan.LastApplied, status.Plan.Pending = run.Origin.Revision, run.Spends.Name, ""
	if m.HealthDue, m.OutputsDue = true, true; m.Current.DriftCheck {
		status.LastAppliedByDriftDetectionAt = p.now()
	}
	message, eventReason := "Applied successfully", tofu.ReasonTerraformAppliedSucceed
	if run.Destroy {
		message, eventReason = "Destroy applied successfully", tofu.ReasonTerraformDestroySucceed
	}
	p.set(tofu.ConditionApply, yes(tofu.ReasonTerraformAppliedSucceed, message))
	if run.Outcome.Verdict == engine.Succeeded {
		p.succeed(run.Origin, run.Destroy, tofu.ReasonTerraformAppliedSucceed, message)
	} else {
		p.concludeFailure(run)
	}

	changes := run.Outcome.Changes
	p.visit.Count("applied")
	p.inform(ctx, eventReason, fmt.Sprintf("%s: %d added, %d changed, %d destroyed", message, changes.Add, changes.Change, changes.Remove))
	if run.State.External {
		return
	}
	// This is only advice, so a failed look is not worth a retry.
	if chunked, _ := (kubestate.Backend{Client: p.visit.Client, Ref: run.State}).Chunked(ctx); chunked {
		p.warn(ctx, ReasonStateChunked, fmt.Sprintf("State %s takes several Secrets. lull and Terraform can read it; OpenTofu alone cannot.", run.State))
	}
}

// succeed ends an attempt, with Ready as it will be once the outputs are written.
func (p *pass) succeed(origin engine.Origin, destroy bool, reason, message string) {
	if p.object.Spec.WriteOutputsToSecret != nil && !destroy {
		reason, message = tofu.ReasonTerraformOutputsWritten, "Outputs written"
	}
	p.end(origin, succeeded, yes(reason, message+": "+origin.Revision))
}

// end records how an attempt ended.
func (p *pass) end(origin engine.Origin, how result, ready verdict) {
	m := p.memory
	m.Last = &attempt{Origin: origin, Ended: p.engine.Now(), Result: how, Ready: ready}
	switch how {
	case succeeded:
		m.InStep, m.Status.LastSuccessfulReconcileAt, m.Status.ReconciliationFailures = &origin, p.now(), 0
	case waiting:
		m.Status.ReconciliationFailures = 0
	case failed, refused:
		m.Status.ReconciliationFailures++
	}
}

func (p *pass) concludeFailure(run *engine.Run) {
	m, failure := p.memory, run.Outcome.Failure
	ready := describeFailure(failure, m.Current.DriftCheck)
	if run.Action == job.Apply {
		m.InStep = nil
	}
	if run.Action == job.Apply && !run.Applied() {
		if hold := m.Ledger.Hold; hold != nil {
			ready.Message += "\n" + hold.Describe()
		}
		p.set(tofu.ConditionApply, no(tofu.ReasonTerraformAppliedFail, ready.Message))
	}
	if m.Ledger.Plan == nil { // An apply that never started has given its plan back.
		m.Status.Plan.Pending = ""
	}
	p.end(run.Origin, failed, ready)
	p.setReady(ready)
	if lock := failure.Lock; lock != nil {
		isNew := m.Status.Lock.Pending != lock.ID
		p.noteLock(lock.ID)
		m.Requested = m.Requested || isNew && mayUnlock(&p.object.Spec, lock.ID)
	}
}

func describeFailure(failure job.Failure, driftCheck bool) verdict {
	switch step := failure.Step; {
	case step == job.StepSource:
		return no(tofu.ReasonArtifactFailed, failure.Message)
	case step == job.StepTemplate:
		return no(tofu.ReasonTemplateGenerationFailed, failure.Message)
	case step == job.StepWorkspace:
		return no(tofu.ReasonSelectWorkspaceFailed, failure.Message)
	case step == job.StepInit:
		return no(tofu.ReasonTFExecInitFailed, "error running Init: "+failure.Message)
	case step == job.StepPlan && driftCheck:
		return no(tofu.ReasonDriftDetectionFailed, "error running Plan: "+failure.Message)
	case step == job.StepPlan:
		return no(tofu.ReasonTFExecPlanFailed, "error running Plan: "+failure.Message)
	case step == job.StepApply:
		return no(tofu.ReasonTFExecApplyFailed, "error running Apply: "+failure.Message)
	case step == job.StepOutput:
		return no(tofu.ReasonTFExecOutputFailed, "error running Output: "+failure.Message)
	}
	return no(tofu.ReasonTFExecNewFailed, failure.Message)
}
