package stamp_test

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/stamp"
)

func killable(t *testing.T) *harness {
	return newHarness(t, stacktest.WithFunctions("stamp"))
}

// killAt starts the function as a process, and kills it before a call takes effect or just after.
func (h *harness) killAt(call proxy.Match, takesEffect bool) {
	gate := proxy.NewGate()
	defer gate.Open()
	hook := gate.HoldReply
	if !takesEffect {
		hook = func(call proxy.Call, _ proxy.Forward) (*http.Response, error) {
			return gate.HoldCall(call, func() (*http.Response, error) { return nil, http.ErrAbortHandler })
		}
	}
	defer h.Hook(call, hook)()
	h.RunUntilHeld("stamp", gate)
	h.Crash("stamp")
	h.EndLeases()
}

func TestAKilledFunctionLeavesOneRun(t *testing.T) {
	for moment, tc := range map[string]struct {
		call        proxy.Match
		takesEffect bool
	}{
		"before the create": {createTask, false},
		"after the create":  {createTask, true},
		"after the status":  {proxy.Match{Resource: "runnables/status"}, true},
	} {
		t.Run(moment, func(t *testing.T) {
			h := killable(t)
			h.ask("a")
			h.killAt(tc.call, tc.takesEffect)
			h.TickUntil("there is a run", func() bool { return len(h.runs()) > 0 })
			h.finish(h.runs()[0].GetName(), "True", "done")
			h.until("Ready", "True", "Ready")
			assert.Equal(t, []string{"a"}, h.words())
		})
	}
}

func TestARunThatCameAndWentWhileTheFunctionWasDeadIsNotRepeated(t *testing.T) {
	h := killable(t)
	h.ask("a")
	h.killAt(createTask, true)
	run := h.runs()[0].GetName()
	h.finish(run, "True", "done")
	h.Delete(taskKind, run)
	h.until("Ready", "True", "Ready")
	assert.Equal(t, "done", h.output())
	assert.Len(t, h.Calls(createTask), 1)
}

func TestAStampThatCannotBeSettledIsReportedAndNotRepeated(t *testing.T) {
	h := killable(t)
	h.ask("a")
	h.killAt(createTask, false)
	h.Hook(proxy.Match{Operation: "watch", Resource: "tasks", Namespace: h.Name}, proxy.ExpireWatch)
	assert.Contains(t, h.until("Ready", "Unknown", "OutcomeUnknown"), "lull.dev/rerun")
	assert.Empty(t, h.runs())

	h.edit("metadata: {annotations: {lull.dev/rerun: now}}")
	h.until("Ready", "Unknown", "Unknown")
	assert.Equal(t, []string{"a"}, h.words())
}

func TestALostReplyToTheCreateLeavesOneRun(t *testing.T) {
	h := newHarness(t)
	h.Hook(createTask, proxy.Once(proxy.DropReply))
	h.stamp("a")
	h.again()
	assert.Len(t, h.Calls(createTask), 1)
}

func TestALostRecordIsRebuiltFromTheRuns(t *testing.T) {
	h := newHarness(t)
	h.stamp("a")
	current := h.stamp("b")
	h.forget()
	h.finish(current, "True", "done")
	h.until("Ready", "True", "Ready")
	assert.Len(t, h.Calls(createTask), 2)

	h.forget()
	h.stamp("a")
	assert.Equal(t, []string{"a", "b", "a"}, h.words())
}

func TestALostRecordWhoseRunIsGoneTooStampsNothing(t *testing.T) {
	h := newHarness(t)
	h.stamp("a")
	h.Delete(taskKind, h.stamp("b"))
	h.forget()
	h.until("Ready", "Unknown", "OutcomeUnknown")
	assert.Len(t, h.Calls(createTask), 2)
}

func TestALostRecordKeepsTheOutcomeOfARunThatIsGone(t *testing.T) {
	h := newHarness(t)
	run := h.stamp("a")
	h.finish(run, "True", "done")
	h.until("Ready", "True", "Ready")
	h.Delete(taskKind, run)
	h.forget()
	h.again()
	h.until("Ready", "True", "Ready")
	assert.Equal(t, "done", h.output())
	assert.Len(t, h.Calls(createTask), 1)
}

func TestOverlappingInvocationsLeaveOneRunForEachChange(t *testing.T) {
	h := newHarness(t)
	for _, word := range []string{"a", "b"} {
		h.ask(word)
		var invocations sync.WaitGroup
		for _, event := range []string{app.ScheduledEvent, app.ScheduledEvent, h.wake(), h.wake()} {
			other := apptest.New(t, h.Env, stamp.Job)
			invocations.Go(func() {
				_, err := other.Handle(t.Context(), []byte(event))
				assert.NoError(t, err)
			})
		}
		invocations.Wait()
		h.until("RunTemplateReady", "True", "Ready")
	}
	assert.Equal(t, []string{"a", "b"}, h.words())
	assert.Len(t, h.Calls(createTask), 2)
}

func TestACreateThatArrivesAfterItsSenderWasReplacedMakesNoSecondRun(t *testing.T) {
	h := killable(t)
	h.ask("a")
	gate, answer := proxy.NewGate(), make(chan int, 1)
	defer gate.Open()
	h.Hook(createTask, proxy.Once(func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		*call.Request = *call.Request.WithContext(t.Context()) // It outlives its sender.
		call.Request.Body = io.NopCloser(bytes.NewReader(call.Body))
		response, err := gate.HoldCall(call, forward)
		if assert.NoError(t, err) {
			answer <- response.StatusCode
		}
		return response, err
	}))
	h.RunUntilHeld("stamp", gate)
	h.Crash("stamp")
	h.EndLeases()
	h.until("RunTemplateReady", "True", "Ready")
	gate.Open()
	assert.Equal(t, http.StatusConflict, stacktest.Receive(t, "the late create is answered", answer))
	assert.Equal(t, []string{"a"}, h.words())
}
