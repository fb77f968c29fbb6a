package flux

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/inputs"
)

func specWith(t *testing.T, fields string) *tofu.TerraformSpec {
	spec := &tofu.TerraformSpec{Interval: "1m"}
	require.NoError(t, yaml.UnmarshalStrict([]byte(fields), spec))
	return spec
}

func TestScheduleRefusesBadDurations(t *testing.T) {
	for fields, want := range map[string]string{
		"interval: soon":     `spec.interval is "soon"`,
		"interval: 0s":       "above zero",
		"retryInterval: -1s": "spec.retryInterval",
		"{retryStrategy: ExponentialBackoff, maxRetryInterval: x}": "spec.maxRetryInterval",
	} {
		s, err := parseSchedule(specWith(t, fields), 0)
		require.ErrorContains(t, err, want)
		require.Positive(t, s.retry)
	}
}

func TestOutputsSecretMustBeANameAndNotTheState(t *testing.T) {
	state := engine.StateRef{Workspace: "default", Suffix: "db"}
	require.ErrorContains(t, checkOutputsSecret(&tofu.OutputsSecret{Name: "a/b"}, state), "cannot name a Secret")
	require.ErrorContains(t, checkOutputsSecret(&tofu.OutputsSecret{Name: "tfstate-default-db"}, state), "holds the state")
}

func TestThePauseAfterAnAttemptFollowsItsResult(t *testing.T) {
	const exponential = "{retryInterval: 10s, retryStrategy: ExponentialBackoff, maxRetryInterval: 1h}"
	for name, tc := range map[string]struct {
		fields   string
		floor    time.Duration
		result   result
		failures int64
		want     time.Duration
	}{
		"a success waits for the interval":         {"{}", 0, succeeded, 0, time.Minute},
		"and so does a plan that waits":            {"{}", 0, waiting, 0, time.Minute},
		"the operator's floor lengthens it":        {"{}", time.Hour, succeeded, 0, time.Hour},
		"but never shortens it":                    {"{}", time.Second, succeeded, 0, time.Minute},
		"a failure is retried after 15s":           {"{}", 0, failed, 9, 15 * time.Second},
		"or after a shorter interval":              {"interval: 5s", 0, failed, 1, 5 * time.Second},
		"an exponential delay doubles":             {exponential, 0, failed, 3, 80 * time.Second},
		"up to its maximum, and does not overflow": {exponential, 0, refused, 500, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := parseSchedule(specWith(t, tc.fields), tc.floor)
			require.NoError(t, err)
			require.Equal(t, tc.want, s.due(&attempt{Result: tc.result}, tc.failures).Sub(time.Time{}))
		})
	}
}

func TestEmptyRemediationStillAllowsOneAttempt(t *testing.T) {
	for fields, want := range map[string]int64{"{}": 0, "remediation: {}": 1, "remediation: {retries: 3}": 3, "remediation: {retries: -1}": 0} {
		s, err := parseSchedule(specWith(t, fields), 0)
		require.NoError(t, err)
		require.Equal(t, want, s.maxFailures, fields)
		require.Equal(t, plan, decide(&memory{}, desired{schedule: s}, time.Now()))
	}
}

func TestTheSpecChoosesWhatBecomesOfAPlan(t *testing.T) {
	for fields, want := range map[string]mode{
		"{}":                                  manual,
		"approvePlan: replan-main-1":          manual,
		"approvePlan: auto":                   auto,
		"force: true":                         auto,
		"{force: true, planOnly: true}":       planOnly,
		"{approvePlan: auto, planOnly: true}": planOnly,
		"{approvePlan: disable, force: true}": driftOnly,
		"{approvePlan: disable, force: true, destroy: true}": manual,
	} {
		require.Equal(t, want, modeOf(specWith(t, fields)), fields)
	}
}

func TestOnlyAnApprovalLeavesTheInputsAsTheyWere(t *testing.T) {
	digest := func(fields, artifact, versions string) string {
		sum, err := digestInputs(*specWith(t, fields), artifact, inputs.Resolved{Versions: versions})
		require.NoError(t, err)
		return sum
	}
	base := digest("{}", "a", "1")
	require.Equal(t, base, digest("approvePlan: plan-a", "a", "1"))
	require.NotContains(t, []string{digest("destroy: true", "a", "1"), digest("{}", "b", "1"), digest("{}", "a", "2")}, base)
}

func TestAnObjectPlansWhenDueAndAppliesOnlyWhatIsApproved(t *testing.T) {
	now := time.Now()
	current, earlier := engine.Origin{Revision: "b", Generation: 2}, engine.Origin{Revision: "a", Generation: 2}
	unapproved := engine.Origin{Revision: "b", Generation: 1}
	want := desired{
		Request: engine.Request{Origin: current}, approval: engine.Approval{Name: "approved"},
		schedule: schedule{interval: time.Hour, retry: time.Minute, maxFailures: 3},
	}
	ended := func(origin engine.Origin, ago time.Duration, how result) *attempt {
		return &attempt{Origin: origin, Ended: now.Add(-ago), Result: how}
	}
	saved := func(origin engine.Origin, name string) engine.Ledger {
		return engine.Ledger{Plan: &engine.SavedPlan{Origin: origin, Name: name}, Offer: &engine.Offer{Name: name}}
	}
	usedUp := tofu.TerraformStatus{ReconciliationFailures: 3}
	for name, tc := range map[string]struct {
		memory memory
		want   action
	}{
		"a new object is planned":              {memory{}, plan},
		"an approved plan is applied":          {memory{Ledger: saved(current, "approved")}, apply},
		"though approval is a new generation":  {memory{Ledger: saved(unapproved, "approved"), Last: ended(unapproved, 0, waiting)}, apply},
		"a plan of older inputs is not":        {memory{Ledger: saved(earlier, "approved")}, plan},
		"another plan waits":                   {memory{Ledger: saved(current, "other"), Last: ended(current, 0, waiting)}, rest},
		"and is checked again each interval":   {memory{Ledger: saved(current, "other"), Last: ended(current, time.Hour, waiting)}, plan},
		"a success rests for the interval":     {memory{Last: ended(current, 59*time.Minute, succeeded)}, rest},
		"and is then checked for drift":        {memory{Last: ended(current, time.Hour, succeeded)}, plan},
		"a request does not wait":              {memory{Last: ended(current, 0, succeeded), Requested: true}, plan},
		"a failure is retried sooner":          {memory{Last: ended(current, time.Minute, failed)}, plan},
		"until the retries are used up":        {memory{Last: ended(current, time.Hour, failed), Status: usedUp}, rest},
		"a refusal is tried at any wake-up":    {memory{Last: ended(current, 0, refused)}, plan},
		"new inputs do not wait":               {memory{Last: ended(earlier, 0, failed)}, plan},
		"an apply that never started waits":    {memory{Last: ended(current, 0, failed), Ledger: saved(current, "approved")}, rest},
		"and then gets another go at its plan": {memory{Last: ended(current, time.Minute, failed), Ledger: saved(current, "approved")}, apply},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, tc.want, decide(&tc.memory, want, now)) })
	}
}

func TestInventoryIsMaskedAndBounded(t *testing.T) {
	inventory := inventoryOf(slices.Repeat([]job.Resource{{Name: "n", Type: "t", ID: "db-hunter2"}}, 100_000), []string{"hunter2"})
	require.Equal(t, tofu.InventoryEntry{Name: "n", Type: "t", ID: "db-***"}, inventory.Entries[0])
	encoded, err := json.Marshal(inventory.Entries)
	require.NoError(t, err)
	require.LessOrEqual(t, len(encoded), maxInventory+1)
}

func TestPlanIDMatchesTofuController(t *testing.T) {
	for revision, want := range map[string]string{
		"main@sha1:b8e362c206e3d0cb":     "plan-main-b8e362c206",
		"feature/x@sha256:6033f3b9fb64a": "plan-feature/x-6033f3b9fb",
		"master/b8e362c206e3d0cb":        "plan-master-b8e362c206",
		"sha256:c3ab8f":                  "plan-sha256:c3a",
		"short":                          "plan-short",
	} {
		require.Equal(t, want, planID(revision))
	}
}

func TestOutputsAreSelectedAndRenamed(t *testing.T) {
	outputs := map[string]job.Output{
		"a": {Type: json.RawMessage(`"string"`), Value: json.RawMessage(`"x\ny"`)},
		"b": {Type: json.RawMessage(`["list", "number"]`), Value: json.RawMessage(`[1, 2]`)},
		"c": {Type: json.RawMessage(`"bool"`), Value: json.RawMessage(`true`)},
	}
	data, err := secretData(outputs, []string{"a", "b:b.key"})
	require.NoError(t, err)
	require.Equal(t, map[string][]byte{"a": []byte("x\ny"), "b.key": []byte("[1,2]"), "b.key__type": []byte(`["list","number"]`)}, data)
	_, err = secretData(outputs, []string{"d"})
	require.EqualError(t, err, "output not found: d")
}
