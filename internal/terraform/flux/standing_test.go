package flux

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine"
)

func TestThePhaseFollowsReadyAndTheLedger(t *testing.T) {
	offered, running := engine.Ledger{Plan: &engine.SavedPlan{}}, engine.Ledger{Open: &engine.Run{}}
	prompt, drift := unknown(tofu.ReasonTerraformPlannedWithChanges, "approve it"), no(tofu.ReasonDriftDetected, "approve it\nplan text")
	var manual tofu.TerraformSpec
	for name, tc := range map[string]struct {
		ledger engine.Ledger
		last   result
		ready  verdict
		spec   tofu.TerraformSpec
		want   core.Phase
	}{
		"a prompt waits":                     {offered, waiting, prompt, manual, core.Waiting},
		"so does drift that can be approved": {offered, waiting, drift, manual, core.Waiting},
		"so does a held plan":                {offered, waiting, no(ReasonApplyOutcomeUnknown, ""), manual, core.Waiting},
		"nobody can approve under planOnly":  {offered, waiting, prompt, tofu.TerraformSpec{PlanOnly: true}, core.Ready},
		"nor while approval is disabled":     {offered, waiting, prompt, tofu.TerraformSpec{ApprovePlan: tofu.ApprovePlanDisable}, core.Ready},
		"drift that is only detected fails":  {engine.Ledger{}, waiting, no(tofu.ReasonDriftDetected, "plan text"), manual, core.Failing},
		"a violated policy fails":            {engine.Ledger{}, waiting, no(ReasonPolicyViolated, ""), manual, core.Failing},
		"a routine plan is no new failure":   {running, waiting, drift, manual, core.Working},
		"an error beside a run is":           {running, succeeded, no(tofu.ReasonReconciliationFailed, ""), manual, core.Failing},
		"a dependency is only waited for":    {engine.Ledger{}, succeeded, no(tofu.ReasonDependencyNotReady, ""), manual, core.Working},
	} {
		t.Run(name, func(t *testing.T) {
			m := &memory{Ledger: tc.ledger, Last: &attempt{Result: tc.last, Ready: tc.ready}}
			report := reportOf(m, metav1.Condition{Status: tc.ready.Status, Reason: tc.ready.Reason, Message: tc.ready.Message}, &tc.spec)
			assert.Equal(t, tc.want, report.Phase)
			assert.NotContains(t, report.Message, "plan text")
		})
	}
}
