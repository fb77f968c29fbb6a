package terranetes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
)

const auto = "enableAutoApproval: true"

// untilWaiting waits for the prompt of a plan other than the last, and returns it.
func (h *harness) untilWaiting(last string) (prompt string) {
	h.t.Helper()
	h.invokeUntil("a new plan waits", func() bool {
		apply := h.condition(api.ConditionTerraformApply)
		prompt = apply.Message
		return apply.Reason == api.ReasonActionRequired && prompt != last
	})
	return prompt
}

func (h *harness) approve() { h.annotate(api.AnnotationApply, "true") }

func (h *harness) setWord(word string) { h.edit(fmt.Sprintf("{variables: {word: %s}}", word)) }

// holdResults keeps runs from ending until the gate is opened.
func (h *harness) holdResults() *proxy.Gate {
	running := proxy.NewGate()
	h.Hook(proxy.Match{Service: proxy.S3, Writes: true}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if strings.HasSuffix(call.Name, "/"+job.ResultKey) {
			return running.HoldCall(call, forward)
		}
		return forward()
	})
	return running
}

// history gives the records of the runs of a stage that have ended.
func (h *harness) history(stage string) (runs []engine.Run) {
	for _, run := range stored[engine.Run](h, "history/", ".json") {
		if run.Labels[api.LabelStage] == stage {
			runs = append(runs, run)
		}
	}
	return runs
}

func TestAConfigurationFromItsFirstPlanToItsDestroy(t *testing.T) {
	h := newHarness(t)
	h.publish(counted)
	h.create()
	h.annotate(api.AnnotationApply, "true")
	h.annotate(api.AnnotationDrift, "true")

	h.step("a new object is planned, and an approval that it came with is taken back", func(t *testing.T) {
		defer h.holdResults().Open()
		h.until(api.ConditionTerraformPlan, api.ReasonInProgress)
		var shown []string
		for _, c := range h.conditions() {
			shown = append(shown, fmt.Sprintf("%s/%s/%s/%s", c.Type, c.Name, c.Status, c.Reason))
		}
		require.Equal(t, []string{
			"ProviderReady/Provider ready/True/Ready", "TerraformPlan/Terraform Plan/False/InProgress", "SecurityPolicy/Security Policy/False/NotDetermined",
			"TerraformApply/Terraform Apply/False/NotDetermined", "Ready/Ready/False/InProgress",
		}, shown)
		require.Equal(t, "false", h.annotation(api.AnnotationApply))
		require.Equal(t, "OutOfSync", h.status("resourceStatus"))
		require.Empty(t, h.status("terraformVersion"))
		require.Contains(t, h.object().GetFinalizers(), api.Finalizer)
	})
	h.step("a plan with changes waits with one event, and its log can be read", func(t *testing.T) {
		prompt := h.untilWaiting("")
		require.Contains(t, prompt, api.AnnotationApply)
		version := h.object().GetResourceVersion()
		h.Run("plan")
		require.Equal(t, version, h.object().GetResourceVersion())
		require.Equal(t, []string{"Warning: " + prompt}, h.events(api.EventActionRequired))
		require.Equal(t, api.ReasonReady, h.condition(api.ConditionTerraformPlan).Reason)
		require.Equal(t, api.ReasonInProgress, h.condition(api.ConditionReady).Reason)
		require.Equal(t, api.CostsNotEnabled, h.status("costs", "monthly"))
		require.Contains(t, h.SecretData("logs-" + h.uid)["plan.log"], "terraform_data.counted")
	})
	h.step("only true approves, and a drift token asks for nothing without drift detection", func(t *testing.T) {
		h.annotate(api.AnnotationDrift, "other")
		for _, value := range []string{"no", "False", "True"} {
			h.annotate(api.AnnotationApply, value)
			h.Run("plan")
		}
		require.Len(t, h.jobs(job.Plan), 1)
		require.Empty(t, h.jobs(job.Apply))
		require.Empty(t, h.status("driftTimestamp"))
	})
	h.step("a paused object applies nothing", func(t *testing.T) {
		h.annotate(api.AnnotationReconcile, "false")
		h.approve()
		h.until(api.ConditionReady, api.ReasonWarning)
		require.Empty(t, h.jobs(job.Apply))
	})
	h.step("the saved plan is applied once, whatever its address has by now", func(t *testing.T) {
		h.publish("this is no module")
		h.annotate(api.AnnotationReconcile, "true")
		h.untilReady()
		require.Equal(t, []string{"one"}, h.applies())
		require.Equal(t, api.ReasonReady, h.condition(api.ConditionTerraformApply).Reason)
		require.Equal(t, []string{"InSync", "1", "1", "1"},
			[]string{h.status("resourceStatus"), h.status("resources"), h.status("lastReconcile", "generation"), h.status("lastSuccess", "generation")})
		require.NotEmpty(t, h.status("lastSuccess", "time"))
		require.NotEmpty(t, h.status("lastReconcile", "time"))
		require.Contains(t, h.state(), `"terraform_version":"`+h.status("terraformVersion")+`"`)
		require.Equal(t, map[string]string{"WORD": "one", "LIST": `[1000000,"b"]`}, h.SecretData("outputs"))
		require.Contains(t, h.SecretData("logs-" + h.uid)["apply.log"], "Apply complete")
	})
	h.step("each run is on record with its labels", func(t *testing.T) {
		plans, applies := h.history(api.StagePlan), h.history(api.StageApply)
		require.Len(t, plans, 1)
		require.Len(t, applies, 1)
		whose := map[string]string{api.LabelConfiguration: name, api.LabelNamespace: h.Name, api.LabelGeneration: "1", api.LabelConfigurationUID: h.uid}
		require.Subset(t, plans[0].Labels, whose)
		require.Subset(t, applies[0].Labels, whose)
		require.Equal(t, "true", plans[0].Labels[api.LabelDrift])
		require.Equal(t, plans[0].ID, applies[0].Labels[api.LabelPlanID])
	})
	h.step("an approval is spent once, and removing the annotation approves too", func(t *testing.T) {
		h.publish(counted)
		h.setWord("two")
		h.untilWaiting("")
		require.Equal(t, "false", h.annotation(api.AnnotationApply))
		require.Equal(t, "OutOfSync", h.status("resourceStatus"))
		require.Equal(t, []string{"one"}, h.applies())
		h.Patch(configurations, name, fmt.Sprintf("metadata: {annotations: {%s: null}}", api.AnnotationApply))
		h.untilReady()
		require.Equal(t, []string{"one", "two"}, h.applies())
	})
	h.step("a destroy needs neither approval nor the module's address, and trusts no count", func(t *testing.T) {
		h.archives.Clear()
		h.home.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: config-%s}}", h.uid))
		h.Delete(configurations, name)
		h.PatchStatus(configurations, name, "status: {resources: 0}")
		h.untilGone()
		require.Equal(t, "one\ntwo", h.scratchFile("destroys"))
		require.Len(t, h.history(api.StageDestroy), 2)
		require.Nil(t, h.home.Find("Secret", h.stateSecret()))
		require.Empty(t, h.home.List("Lease"))
		require.Nil(t, h.home.Find("Secret", "config-"+h.uid))
		require.Len(t, h.events(api.EventConfigurationDeleted), 1)
	})
}

func TestTheConnectionSecretHoldsOnlyThisObjectsPresentOutputs(t *testing.T) {
	h := newHarness(t)
	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: outputs}, stringData: {theirs: kept}}")
	h.publish(`output "word" { value = "one" }`)
	h.create(auto)
	require.Contains(t, h.until(api.ConditionReady, api.ReasonActionRequired).Message, "does not belong")
	require.Equal(t, map[string]string{"theirs": "kept"}, h.SecretData("outputs"))

	h.Delete("Secret", "outputs")
	h.untilReady()
	require.Equal(t, map[string]string{"WORD": "one"}, h.SecretData("outputs"))
	require.True(t, *h.Get("Secret", "outputs").GetOwnerReferences()[0].Controller)
	require.Equal(t, "0", h.status("resources"))

	h.publish("# No outputs.")
	h.retry()
	h.invokeUntil("the stale key is gone", func() bool { return len(h.SecretData("outputs")) == 0 })

	h.Delete(configurations, name)
	h.untilGone()
	require.Len(t, h.events(api.EventDeletionSkipped), 1)
}

func TestKindsThatLullDoesNotServeAreReported(t *testing.T) {
	h := alone(t)
	require.NotContains(t, string(h.Run("plan")), "CloudResource", "a missing CRD is no fault")
	h.Apply(stacktest.StandIn("terraform.appvia.io", "v1alpha1", "CloudResource", "Namespaced"))
	stacktest.Eventually(t, "the kind exists", func() bool {
		_, err := h.TryApply("{apiVersion: terraform.appvia.io/v1alpha1, kind: CloudResource, metadata: {name: db}}")
		return err == nil
	})
	h.invokeUntil("it is reported", func() bool { return len(h.events("NotServed")) > 0 })
	require.Contains(t, h.events("NotServed")[0], "CloudResource")
}
