package terranetes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine"
)

func TestThePhaseFollowsTheConditions(t *testing.T) {
	ledger := &engine.Ledger{Plan: &engine.SavedPlan{RunID: "run"}, Hold: &engine.Hold{}}
	for name, tc := range map[string]struct {
		shown verdict
		want  core.Phase
	}{
		"ready":                     {yes(api.ConditionReady, ""), core.Ready},
		"a run is work":             {no(api.ConditionTerraformPlan, api.ReasonInProgress, "running"), core.Working},
		"so is a wait for a lock":   {no(api.ConditionTerraformPlan, api.ReasonWarning, "locked"), core.Working},
		"an error fails":            {no(api.ConditionTerraformApply, api.ReasonError, "broken"), core.Failing},
		"so does a call for action": {no(api.ConditionSecurityPolicy, api.ReasonActionRequired, "violated"), core.Failing},
		"a held plan waits":         {no(api.ConditionTerraformApply, api.ReasonActionRequired, "%s", ledger.HoldPrompt()), core.Waiting},
	} {
		t.Run(name, func(t *testing.T) {
			p := &pass{object: &api.Configuration{}, status: withAllConditions(api.ConfigurationStatus{}, 0)}
			p.showProblem(tc.shown)
			assert.Equal(t, tc.want, reportOf(p.status, ledger).Phase)
		})
	}
}
