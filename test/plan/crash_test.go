package plan_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/terraform/engine/executor"
)

// waiting adds a resource that is applied until the test creates the file "go".
const waiting = counted + `
resource "terraform_data" "waiting" {
  depends_on = [terraform_data.counted]
  provisioner "local-exec" {
    command = "cd ${var.scratch}; echo $PPID > tofu; while [ -e tofu ] && [ ! -e go ]; do sleep 0.1; done"
  }
}`

func (h *harness) startWaitingApply() {
	h.publish(waiting)
	h.create()
	h.invokeUntil("the apply is under way", func() bool { return h.scratchFile("tofu") != "" })
}

func (h *harness) letApplyFinish() {
	require.NoError(h.t, os.WriteFile(filepath.Join(h.scratch, "go"), nil, 0o600))
}

func (h *harness) killRunner(run string) {
	var runner int
	stacktest.Eventually(h.t, "the runner's pid is written", func() bool {
		pid, _ := os.ReadFile(filepath.Join(executor.Process{Getenv: h.Getenv}.RunDir(run), executor.PIDFile))
		runner, _ = strconv.Atoi(string(pid))
		return runner > 0
	})
	require.NoError(h.t, syscall.Kill(runner, syscall.SIGKILL))
}

// token finds the value that a message asks to put in an annotation.
func token(t *testing.T, message, annotation string) string {
	found := regexp.MustCompile(regexp.QuoteMeta(annotation) + `=(\S+)`).FindStringSubmatch(message)
	require.NotNil(t, found, message)
	return found[1]
}

// nth applies a hook to the nth write of some kind.
func nth(n int, is func(proxy.Call) bool, hook proxy.Hook) proxy.Hook {
	var seen atomic.Int64
	return func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if (call.Writes || call.Service == proxy.Lambda) && is(call) && seen.Add(1) == int64(n) {
			return hook(call, forward)
		}
		return forward()
	}
}

func TestKilledPlanFunctionAppliesOnceAndLosesNothing(t *testing.T) {
	secrets := func(secret string) func(proxy.Call) bool {
		return func(c proxy.Call) bool {
			return c.Resource == "secrets" && strings.Contains(string(c.Body), `"name":"`+secret+`"`)
		}
	}
	for moment, tc := range map[string]struct {
		is  func(proxy.Call) bool
		nth int
	}{
		"having locked for the apply":    {func(c proxy.Call) bool { return c.Resource == "leases" }, 3},
		"having started the apply":       {func(c proxy.Call) bool { return c.Service == proxy.Lambda }, 2},
		"having copied the state":        {secrets(stateSecret), 1},
		"having unlocked after applying": {func(c proxy.Call) bool { return c.Resource == "leases" }, 4},
		"having written the outputs":     {secrets("outputs"), 1},
	} {
		t.Run(moment, func(t *testing.T) {
			h := onLambda(t)
			gate := proxy.NewGate()
			h.Proxy.Hook(nth(tc.nth, tc.is, gate.HoldReply))
			h.publish(counted)
			h.create()
			h.RunUntilHeld("plan", gate)
			h.Crash("plan")
			gate.Open()
			h.EndLeases()

			h.until(applied)
			require.Equal(t, []string{"one"}, h.applies())
			require.Contains(t, h.state(), "counted")
			require.Equal(t, "one", h.SecretData("outputs")["word"])
			require.NotEmpty(t, h.status("lastAppliedRevision"))
			require.Empty(t, h.lockHolder())
		})
	}
}

func (h *harness) untilStateAlarm(raised bool) {
	key := core.Key{Cluster: h.Cluster.Name, Namespace: h.Name, Kind: "Terraform", Name: name}
	h.invokeUntil("the alarm of an unsaved state is raised: "+strconv.FormatBool(raised), func() bool {
		standings, err := dynamo.New(h.DynamoDB, h.Table).Function("plan").Attention(h.t.Context())
		require.NoError(h.t, err)
		return !standings[key].Alarms[core.StateNotSaved].IsZero() == raised
	})
}

func TestKilledRunnerTakesTofuWithItAndHoldsTheNextApply(t *testing.T) {
	h := byHand(t)
	h.startWaitingApply()
	h.untilApplyHasBegun()
	output, err := h.tofu(waiting, "apply", "-auto-approve")
	require.Error(t, err)
	require.Contains(t, output, h.lockHolder(), "a person is locked out during a run")

	h.killRunner(h.lockHolder())

	// The run counts as dead only once tofu and its provisioner have exited too.
	require.Contains(t, h.until("TFExecApplyFailed").Message, "terraform_data.waiting")
	require.Empty(t, h.lockHolder())

	h.letApplyFinish()
	h.annotate("reconcile.fluxcd.io/requestedAt", "retry")
	held := h.until("ApplyOutcomeUnknown")
	require.Contains(t, held.Message, "terraform_data.counted")
	h.annotate("lull.dev/approve-plan", "another")
	h.Run("plan")
	require.Equal(t, held.Message, h.condition("Ready").Message)
	require.Equal(t, []string{"one"}, h.applies())
	h.untilStateAlarm(true)

	h.annotate("lull.dev/approve-plan", token(t, held.Message, "lull.dev/approve-plan"))
	h.until(applied)
	h.untilStateAlarm(false)
}

func TestObjectDeletedDuringItsApplyStillGetsItsState(t *testing.T) {
	h := byHand(t)
	h.startWaitingApply()
	h.Delete("Terraform", name)
	h.Run("plan")
	require.NotNil(t, h.Find("Terraform", name), "the finalizer waits for the run")
	h.Patch("Terraform", name, "metadata: {finalizers: null}")
	h.Run("plan")
	h.letApplyFinish()
	h.invokeUntil("the lock is released", func() bool { return h.lockHolder() == "" })
	require.Contains(t, h.state(), "waiting")
}

func TestObjectDeletedDuringItsApplyWaitsForItEvenIfTheRecordIsLost(t *testing.T) {
	h := byHand(t)
	h.startWaitingApply()
	h.loseRecord()
	h.Delete("Terraform", name)
	h.until("Progressing")
	h.letApplyFinish()
	h.untilGone()
	require.Contains(t, h.state(), "waiting")
	require.Empty(t, h.lockHolder())
}

func TestObjectRecreatedDuringItsApplyWaitsForThatRun(t *testing.T) {
	h := byHand(t)
	h.startWaitingApply()
	h.Patch("Terraform", name, "metadata: {finalizers: null}")
	h.Delete("Terraform", name)
	h.create()
	h.Run("plan")
	require.Equal(t, 2, h.runs())
	h.letApplyFinish()
	h.until(applied)
	require.Equal(t, []string{"one"}, h.applies())
}

func TestMissingStateStallsUntilAPersonAcceptsIt(t *testing.T) {
	h := byHand(t)
	h.publish(counted)
	h.create()
	h.until(applied)
	h.Delete("Secret", stateSecret)
	h.annotate("reconcile.fluxcd.io/requestedAt", "again")
	stall := h.until("StateUntrusted")
	require.Contains(t, stall.Message, "is missing")
	require.Contains(t, stall.Message, "s3://"+h.Bucket+"/states/")
	require.Equal(t, []string{"one"}, h.applies())

	h.annotate("lull.dev/accept-state", token(t, stall.Message, "lull.dev/accept-state"))
	h.until(applied)
	require.Equal(t, []string{"one", "one"}, h.applies())
}

func TestObjectWithEarlierWorkAndNoStateIsNotAFreshStart(t *testing.T) {
	h := byHand(t)
	h.publish(counted)
	h.create()
	h.PatchStatus("Terraform", name, "status: {lastAppliedRevision: main@sha1:0123456789abcdef}")
	h.until("StateUntrusted")
	require.Zero(t, h.runs())
}

func TestStoppingAManualStackEndsItsDetachedRunners(t *testing.T) {
	h := byHand(t)
	h.startWaitingApply()
	tofu, err := strconv.Atoi(strings.TrimSpace(h.scratchFile("tofu")))
	require.NoError(t, err)
	dir := executor.Process{Getenv: h.Getenv}.RunDir(h.lockHolder())
	require.DirExists(t, dir)

	h.Stop()
	require.NoDirExists(t, dir)
	stacktest.Eventually(t, "tofu has ended", func() bool { return syscall.Kill(tofu, 0) != nil })
}
