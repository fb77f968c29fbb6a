package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
)

// The module could have written what these bound, and it goes into the record.
const (
	maxMessage = 8 << 10
	maxNamed   = 20
	maxAddress = 256
	hexDigest  = 64
)

// settle brings the state of record and the ledger up to the end of a run. It
// can be repeated after a kill.
func (s *Session) settle(ctx context.Context, run *Run, verdict Verdict, result job.Result) (err error) {
	ended := *run
	// A plan that was found by its lock is known to be remote only from its result.
	ended.Remote = run.Remote || run.Action == job.Plan && result.Planned.Source != ""
	ended.Outcome = outcomeOf(run.Action, verdict, result)
	if run.Build != nil && (verdict == Abandoned || verdict == Died) {
		ended.Outcome.Failure.Message = explainBuild(run.Build, verdict)
	}
	if err := s.noteCancellation(ctx, &ended); err != nil {
		return err
	}
	if run.Action.IsStage() {
		s.Ledger.reviseCaution(&ended)
		return s.settleStage(ctx, run, ended.Outcome, result)
	}
	switch {
	case verdict == Abandoned:
		s.Ledger.Plan, s.Ledger.Unlock = run.Spends, run.Unlock
	case run.Action == job.Apply:
		err = s.settleApply(ctx, run, verdict, result)
	case verdict == Succeeded && result.Saved != nil:
		err = s.savePlan(ctx, run, result)
	case verdict == Succeeded:
		s.Ledger.Hold, s.Ledger.Offer = nil, nil // The state has all that the module asks for.
	}
	if err != nil {
		return err
	}
	s.Ledger.reviseCaution(&ended)
	if err := s.preserve(ctx, &ended, result); err != nil {
		return err
	}
	if err := s.noteExternalLock(ctx, &ended, result); err != nil {
		return err
	}
	if run.Action == job.Plan && verdict == Succeeded {
		s.Ledger.Review = newReview(run, result)
	}
	if ended.Applied() {
		s.Ledger.Offer = nil
	}
	run.Outcome = ended.Outcome
	return nil
}

func (s *Session) settleApply(ctx context.Context, run *Run, verdict Verdict, result job.Result) error {
	if run.State.External && verdict == Failed && result.Failure.Lock != nil {
		return nil // It never had the lock, so it changed nothing.
	}
	if verdict == Expired {
		s.Ledger.Hold = &Hold{RunID: run.ID}
		return nil
	}
	if err := s.copyBack(ctx, run); err != nil {
		return &UnsavedError{Cause: err}
	}
	return s.reviseHold(ctx, run, verdict == Died || result.StateIncomplete)
}

func (s *Session) savePlan(ctx context.Context, run *Run, result job.Result) (err error) {
	saved := result.Saved
	plan := &SavedPlan{
		RunID: run.ID, Origin: run.Origin, State: run.State, Changes: result.Changes, Destroy: run.Destroy,
		Digests: job.Saved{Plan: clip(saved.Plan, hexDigest), LockFile: clip(saved.LockFile, hexDigest), Files: clip(saved.Files, hexDigest)},
	}
	if plan.Fingerprint, err = s.fingerprint(ctx, plan); err == nil {
		s.Ledger.Plan = plan
		s.Ledger.Proposal = s.Ledger.Proposed()
	}
	return err
}

func outcomeOf(action job.Action, verdict Verdict, result job.Result) *Outcome {
	outcome := &Outcome{Verdict: verdict, Changes: result.Changes}
	switch verdict {
	case Failed:
		failure := *result.Failure
		failure.Step, failure.Message = job.Step(clip(string(failure.Step), maxAddress)), clip(failure.Message, maxMessage)
		if lock := failure.Lock; lock != nil {
			failure.Lock = &job.HeldLock{ID: clip(lock.ID, maxAddress), Who: clip(lock.Who, maxAddress), Created: lock.Created}
		}
		outcome.Failure = failure
	case Abandoned:
		outcome.Failure = job.Failure{Step: job.StepSetup, Message: "no runner took up the run; see the runner's log and its concurrency limit"}
	case Died:
		outcome.Failure = job.Failure{Step: job.Step(action), Message: "the runner was killed or ran out of time, and left no result"}
	case Expired:
		outcome.Failure = job.Failure{Step: job.Step(action), Message: "the run's files expired before lull could read them"}
	case Succeeded:
	}
	return outcome
}

// reviseHold holds the next apply if this one began and did not save its final
// state. Otherwise an apply that began has spent its approval of the last hold.
func (s *Session) reviseHold(ctx context.Context, run *Run, incomplete bool) error {
	if !incomplete && s.Ledger.Hold == nil {
		return nil
	}
	progress, err := job.Read[job.Progress](ctx, s.Store, s.Owner.Prefix(run.ID)+job.ProgressKey)
	switch {
	case errors.Is(err, blob.ErrNotFound), err == nil && progress.Preparing:
		return nil
	case err != nil && !errors.Is(err, job.ErrMalformed):
		return err
	case !incomplete:
		s.Ledger.Hold = nil
		return nil
	}
	hold := &Hold{RunID: run.ID, More: max(0, len(progress.Begun)-maxNamed)}
	for _, address := range progress.Begun[:len(progress.Begun)-hold.More] {
		hold.Begun = append(hold.Begun, clip(address, maxAddress))
	}
	s.Ledger.Hold = hold
	return nil
}

// clip bounds a text from outside. cluster.Truncate would bring a Kubernetes client into the engine.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
