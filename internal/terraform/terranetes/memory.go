package terranetes

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/gate"
)

// maxToken bounds what the record keeps of an annotation.
const maxToken = 256

// memory is a Configuration's record. The status is derived from it, so a kill
// or a conflict cannot lose a run's outcome.
type memory struct {
	// Format is zero until the record has been rebuilt.
	Format  int           `json:"format"`
	Ledger  engine.Ledger `json:"ledger"`
	Attempt attempt       `json:"attempt,omitzero"`

	// Drift and Retry are the last values of their annotations.
	Drift string `json:"drift,omitempty"`
	Retry string `json:"retry,omitempty"`
	// Requested means that the Attempt is void, and a new one has not started.
	Requested bool `json:"requested,omitempty"`
	// Logs names, by key of the log Secret, the runs whose output is not there yet.
	Logs map[string]string `json:"logs,omitempty"`
	// Inherited means that the object may have been applied before this record began.
	Inherited bool `json:"inherited,omitempty"`
	// Followed is the state in a templated backend that the object last went on from.
	Followed *stateMark `json:"followed,omitempty"`
	// FailedDestroys chooses what the next destroy is made from.
	FailedDestroys int `json:"failedDestroys,omitempty"`
	// Destroyed means that nothing is left to destroy, so the state may be gone.
	Destroyed bool `json:"destroyed,omitempty"`
	// Noticed holds the notices that last became events.
	Noticed string `json:"noticed,omitempty"`
	// Unverified is the warning of the module's server that last became an event.
	Unverified string `json:"unverified,omitempty"`
	// Untold holds the events that have yet to be emitted.
	Untold []event `json:"untold,omitempty"`
}

// attempt is one plan, its checks and its apply.
type attempt struct {
	Origin  engine.Origin `json:"origin"`
	Destroy bool          `json:"destroy,omitempty"`
	Phase   phase         `json:"phase"`
	// Changes means that the plan found some.
	Changes bool `json:"changes,omitempty"`
	// Found is the state that the plan found in a templated backend, once it is
	// trusted. Astray means that it has been refused.
	Found  *stateMark `json:"found,omitempty"`
	Astray bool       `json:"astray,omitempty"`
	// Retries counts the runs that failed and were made again.
	Retries int `json:"retries,omitempty"`
	// Costs and Policy are set once the plan has been priced and has passed.
	Costs  *api.CostStatus `json:"costs,omitempty"`
	Policy string          `json:"policy,omitempty"`
	// Monthly is the estimate, if there is one, and otherwise Unpriced may say why not.
	Monthly  *gate.Amount `json:"monthly,omitempty"`
	Unpriced string       `json:"unpriced,omitempty"`
	// Rescan is when a scan that left no report is made again.
	Rescan time.Time `json:"rescan,omitzero"`
	// Armed means that lull wrote "false" before this plan, and that no other was
	// waiting: a removal of the annotation can only be meant for this one.
	Armed bool `json:"armed,omitempty"`
	// Approved means that a person has approved this plan.
	Approved bool `json:"approved,omitempty"`
	// Failure is set in the phase failed.
	Failure verdict   `json:"failure,omitzero"`
	Began   time.Time `json:"began,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
}

// phase is how far an attempt has come.
type phase string

const (
	planning phase = "planning"
	// checking is a plan that is being priced and scanned.
	checking phase = "checking"
	// passed is a plan with changes that only needs its approval and its apply.
	passed phase = "passed"
	// done means that the resources match the module.
	done   phase = "done"
	failed phase = "failed"
)

func (a *attempt) in(phases ...phase) bool { return slices.Contains(phases, a.Phase) }

// void drops the saved plan, and any approval with it.
func (m *memory) void() {
	m.Requested, m.Ledger.Plan, m.Ledger.Proposal, m.Attempt.Approved = true, nil, nil, false
}

// noteRequests takes in new values of the drift and retry annotations. The
// removal of either asks for nothing.
func (m *memory) noteRequests(object *api.Configuration) {
	drift := cluster.Truncate(object.Annotations[api.AnnotationDrift], maxToken)
	if drift != "" && drift != m.Drift {
		m.Drift = drift
		m.Requested = m.Requested || object.Spec.EnableDriftDetection && object.DeletionTimestamp == nil
	}
	if retry := object.Annotations[api.AnnotationRetry]; isInteger(retry) && retry != m.Retry {
		m.noteRetry(retry, object)
	}
}

// noteRetry acts on a time that is later than the status's lastReconcile. That
// time may move between a person's look at the clock and their write, so an
// earlier one counts too, unless an attempt has begun since and so answered it.
// A destroy is repeated for any value.
func (m *memory) noteRetry(retry string, object *api.Configuration) {
	m.Retry = retry
	asked, _ := strconv.ParseInt(retry, 10, 64) // It is an integer.
	began, last := m.Attempt.Began, object.Status.LastReconcile
	if last == nil || asked > last.Time.Unix() || asked >= began.Unix() || object.DeletionTimestamp != nil {
		m.Requested = true
		return
	}
	m.note(event{true, EventRetryIgnored, fmt.Sprintf("%s is %d, and the last plan began later, at %d. To plan again, set it to the present time in Unix seconds.",
		api.AnnotationRetry, asked, began.Unix())})
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil && len(text) <= maxToken
}
