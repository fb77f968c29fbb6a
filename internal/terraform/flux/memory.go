package flux

import (
	"slices"
	"time"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/terraform/engine"
)

// memory is an object's record.
type memory struct {
	// Format is zero until the record has been rebuilt.
	Format int           `json:"format"`
	Ledger engine.Ledger `json:"ledger"`
	// Status is saved together with the ledger and only copied to the object, so
	// that a kill or a conflict cannot lose a run's outcome. It has no inventory,
	// which may be larger than a record.
	Status tofu.TerraformStatus `json:"status"`

	// Requested means that a person asked for a run that has not started.
	Requested bool `json:"requested,omitempty"`
	// Current describes the latest attempt from its start.
	Current purpose `json:"current,omitzero"`
	// Unreviewed is a plan run that has ended, and that nothing may apply yet.
	Unreviewed *planRun `json:"unreviewed,omitempty"`
	// Guard is the version of the checks and the ceiling that the last plan on offer passed.
	Guard string `json:"guard,omitempty"`
	// OverCeiling says why that plan needs a person even under automatic approval.
	OverCeiling string `json:"overCeiling,omitempty"`
	// Last is how the latest attempt ended, and nil while one is under way.
	Last *attempt `json:"last,omitempty"`
	// InStep is what the resources were last known to match. Changes that a plan
	// of the same revision and generation finds are drift.
	InStep *engine.Origin `json:"inStep,omitempty"`
	// Counted is what the status counts failures of.
	Counted engine.Origin `json:"counted,omitzero"`
	// HealthDue means that the health checks have not passed since the last change.
	HealthDue bool `json:"healthDue,omitempty"`
	// OutputsDue means that the outputs of the last apply have not been written.
	OutputsDue bool `json:"outputsDue,omitempty"`
	// Warned is the last generation whose ignored fields an event named.
	Warned int64 `json:"warned,omitempty"`
}

// purpose is why an attempt is made.
type purpose struct {
	DriftCheck bool `json:"driftCheck,omitempty"`
	// Routine means that only the interval called for it, so Ready stays as it is.
	Routine bool `json:"routine,omitempty"`
}

type planRun struct {
	ID     string        `json:"id"`
	Origin engine.Origin `json:"origin"`
}

// attempt is a plan and, if that had changes and was approved, its apply.
type attempt struct {
	Origin engine.Origin `json:"origin"`
	Ended  time.Time     `json:"ended"`
	Result result        `json:"result"`
	Ready  verdict       `json:"ready"`
}

type result string

const (
	// succeeded means that the resources match the module.
	succeeded result = "succeeded"
	// waiting means that they do not, and that it is up to a person.
	waiting result = "waiting"
	failed  result = "failed"
	// refused is a failure before any run, which costs little to try again.
	refused result = "refused"
)

func (a *attempt) is(results ...result) bool { return a != nil && slices.Contains(results, a.Result) }

// dropPlan forgets the saved plan. The same changes, planned again, keep their id.
func (m *memory) dropPlan() { m.Ledger.Plan, m.Unreviewed, m.Status.Plan.Pending = nil, nil, "" }
