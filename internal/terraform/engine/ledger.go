package engine

import (
	"time"

	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/runner/job"
)

// Ledger is what the engine remembers of one object. A front end stores it in
// its own versioned state. It holds no secret value.
type Ledger struct {
	// Open is the run that is recorded and not yet settled. It blocks all others.
	Open *Run `json:"open,omitempty"`
	// Plan is the saved plan that has not been spent on an apply.
	Plan *SavedPlan `json:"plan,omitempty"`
	// Review is the last plan that succeeded, even an empty or spent one, with its scan and price.
	Review *Review `json:"review,omitempty"`
	// Offer is the change set that can be approved by name.
	Offer *Offer `json:"offer,omitempty"`
	Seen  *Seen  `json:"seen,omitempty"`
	Hold  *Hold  `json:"hold,omitempty"`
	// Proposal is the change set that `lull approve` can approve. See Proposed.
	Proposal *Proposal `json:"proposal,omitempty"`
	Caution  Caution   `json:"caution,omitempty"`
	// Reached is how far the object has come. WentBack is set from when it is found to be behind that
	// until TakeWentBack.
	Reached  rewind.Point `json:"reached,omitzero"`
	WentBack bool         `json:"wentBack,omitempty"`
	// Kept is the origin of the source and inputs that are kept for a destroy.
	Kept *Origin `json:"kept,omitempty"`
	// HasOutputs says that some run has left outputs.
	HasOutputs bool `json:"hasOutputs,omitempty"`
	// SlowPlans says that even routine plans need CodeBuild.
	SlowPlans bool `json:"slowPlans,omitempty"`
	// Dead describes the lock that a killed run may have left on an external state.
	Dead *DeadRun `json:"dead,omitempty"`
	// Unlock is the lock on an external state that the next run releases.
	Unlock string `json:"unlock,omitempty"`
}

// Origin is the front end's name for what a plan was made from. It comes back
// with the plan and its apply, and is empty for a run found by its lock.
type Origin struct {
	Revision   string `json:"revision,omitempty"`
	Generation int64  `json:"generation,omitempty"`
	// Inputs is a digest of whatever else calls for a new plan when it changes.
	Inputs string `json:"inputs,omitempty"`
}

// SameInputs reports whether two plans would be made from the same source and
// inputs. A generation alone may only have brought an approval.
func (o Origin) SameInputs(other Origin) bool {
	return o.Revision == other.Revision && o.Inputs == other.Inputs
}

// Run is one start of the runner.
type Run struct {
	ID       string     `json:"id"`
	Action   job.Action `json:"action"`
	Origin   Origin     `json:"origin"`
	State    StateRef   `json:"state"`
	Recorded time.Time  `json:"recorded"`
	Destroy  bool       `json:"destroy,omitempty"`
	// Remote means that the plan downloaded its module, whose content may change under one Origin.
	Remote bool `json:"remote,omitempty"`
	// Labels are the front end's, and go into the run's history.
	Labels map[string]string `json:"labels,omitempty"`
	// Build is set for a run on CodeBuild.
	Build *Build `json:"build,omitempty"`
	// Started means that the executor accepted the run.
	Started bool `json:"started,omitempty"`
	// Spends is an apply's plan, which returns to the ledger if it never starts.
	Spends *SavedPlan `json:"spends,omitempty"`
	// ApprovedBy is the Approver of an apply's plan.
	ApprovedBy string `json:"approvedBy,omitempty"`
	// Unlock is the ledger's, which also returns to it if the run never starts.
	Unlock string `json:"unlock,omitempty"`
	// Overwrites is the backend's version that a copy of several writes began
	// on. It is the journal that tells a torn copy from someone's damage.
	Overwrites string `json:"overwrites,omitempty"`
	// Outcome is set once the state is settled and only the lock remains.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// SavedPlan is a plan with changes, pinned by SHA-256.
type SavedPlan struct {
	RunID   string      `json:"run"`
	Origin  Origin      `json:"origin"`
	State   StateRef    `json:"state"`
	Digests job.Saved   `json:"digests"`
	Changes job.Changes `json:"changes"`
	Destroy bool        `json:"destroy,omitempty"`
	// Fingerprint is the same for two plans that would make the same changes.
	Fingerprint string `json:"fingerprint"`
	// Name is set once the plan has been offered.
	Name string `json:"name,omitempty"`
}

// Seen is the newest state that lull knows of. A front end whose object shows
// earlier work but has no ledger sets one with no Version: some state must exist.
type Seen struct {
	State   StateRef         `json:"state"`
	Version job.StateVersion `json:"version,omitzero"`
	// Copy is where S3 has this version.
	Copy string `json:"copy,omitempty"`
	// Diverged means that this version never reached the backend, because
	// someone else wrote there during the run.
	Diverged bool `json:"diverged,omitempty"`
}

// Hold says that an apply ended without saving its final state, so that
// resources may exist outside it. The next apply needs approval.
type Hold struct {
	RunID string `json:"run,omitempty"`
	// Begun names the first of the resources that the apply is known to have
	// begun, and More counts the rest.
	Begun []string `json:"begun,omitempty"`
	More  int      `json:"more,omitempty"`
}

// Verdict is how a run ended.
type Verdict string

const (
	// Succeeded means that every step did.
	Succeeded Verdict = "succeeded"
	// Failed means that the runner reported a failure.
	Failed Verdict = "failed"
	// Abandoned means that the run never started and never will.
	Abandoned Verdict = "abandoned"
	// Died means that the runner was killed and left no result.
	Died Verdict = "died"
	// Expired means that nobody looked at the run before the bucket dropped it.
	Expired Verdict = "expired"
)

// Outcome is the end of a run.
type Outcome struct {
	Verdict Verdict `json:"verdict"`
	// Failure is set unless the run succeeded.
	Failure job.Failure `json:"failure,omitzero"`
	Changes job.Changes `json:"changes,omitzero"`
	// Unlocks means that the run was stopped by the lock of a dead run, which the next releases.
	Unlocks bool `json:"unlocks,omitempty"`
	// CancelledBy names who asked the run to stop. It may have succeeded all the same.
	CancelledBy string `json:"cancelledBy,omitempty"`
}

// Applied reports whether a settled run made all of its plan's changes, even if
// it then failed to print its outputs.
func (r *Run) Applied() bool {
	return r.Action == job.Apply && (r.Outcome.Verdict == Succeeded || r.Outcome.Failure.Step == job.StepOutput)
}
