package terranetes_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/runner/job"
)

func TestAChangedInputVoidsAWaitingPlanAndItsApproval(t *testing.T) {
	h := newHarness(t)
	setSecret := func(word string) {
		h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: input}, stringData: {word: " + word + "}}")
	}
	setContext := func(zone string) {
		h.applyShared(contexts, h.Name, "{variables: {zone: {description: where, value: "+zone+"}}}")
	}
	setPolicy := func(team string) {
		h.applyShared(policies, h.Name, "{defaults: [{selector: {namespace: "+ownNamespace+"}, variables: {team: "+team+"}}]}")
	}
	setSecret("first")
	setContext("east")
	setPolicy("red")
	h.publish(counted)
	h.create("valueFrom: [{secret: input, key: word}, {context: $NAMESPACE, key: zone}]")
	prompt := h.untilWaiting("")
	require.Equal(t, h.Name, h.annotation(api.AnnotationDefaults))

	for input, change := range map[string]func(){
		"a Secret":  func() { setSecret("second") },
		"a Context": func() { setContext("west") },
		"a Policy":  func() { setPolicy("blue") },
		"a Provider": func() {
			h.home.Apply("{apiVersion: v1, kind: Secret, metadata: {name: others}, stringData: {CLOUD_TOKEN: another-token}}")
			h.Patch(providers, h.Name, "spec: {secretRef: {name: others}}")
		},
	} {
		h.step(input, func(t *testing.T) {
			change()
			h.approve()
			prompt = h.untilWaiting(prompt)
			require.Equal(t, "false", h.annotation(api.AnnotationApply))
			require.Empty(t, h.jobs(job.Apply))
		})
	}
	h.approve()
	h.untilReady()
	require.Equal(t, []string{"second"}, h.applies())
}

func TestAnApprovalIsNotJudgedByANeighboursOlderReadOfAnInput(t *testing.T) {
	h := newHarness(t)
	h.Apply("{apiVersion: v1, kind: Secret, metadata: {name: input}, stringData: {word: first}}")
	h.Apply(`{apiVersion: terraform.appvia.io/v1alpha1, kind: Configuration, metadata: {name: neighbour},
  spec: {module: "` + h.server.URL + `/unused.tar.gz", valueFrom: [{secret: input, key: absent}]}}`)
	h.publish(counted)
	h.create("valueFrom: [{secret: input, key: word}]")
	prompt := h.untilWaiting("")

	// Both are woken, and the neighbour reads the Secret before this object is read.
	looking := proxy.NewGate()
	defer looking.Open()
	var read atomic.Bool
	h.Hook(proxy.Match{Resource: api.ResourceConfigurations, Operation: "get", Name: name}, proxy.Once(looking.HoldCall))
	h.Hook(proxy.Match{Resource: "secrets", Operation: "get", Name: "input"}, func(_ proxy.Call, forward proxy.Forward) (*http.Response, error) {
		defer read.Store(true)
		return forward()
	})
	h.Patch("Secret", "input", "stringData: {unused: value}")
	stacktest.Eventually(t, "the Secret has been read, and the object not yet", func() bool {
		select {
		case <-looking.Reached():
			if read.Load() {
				return true
			}
		default:
		}
		if h.Running("plan") == 0 {
			h.Tick()
		}
		return false
	})
	h.Patch("Secret", "input", "stringData: {word: second}")
	h.approve()
	looking.Open()

	h.untilWaiting(prompt)
	require.Empty(t, h.jobs(job.Apply))
}

func TestAnApprovalFromBeforeThePlanWasShownDoesNotCount(t *testing.T) {
	h := newHarness(t)
	// holdWrite stops the writes to the Configuration that have a text, also one that is tried again after a timeout.
	holdWrite := func(text string, hold proxy.Hook) {
		h.Proxy.Hook(func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
			if strings.HasPrefix(call.Resource, api.ResourceConfigurations) && strings.Contains(string(call.Body), text) {
				return hold(call, forward)
			}
			return forward()
		})
	}
	withdrawn, prompting := proxy.NewGate(), proxy.NewGate()
	holdWrite(`/apply":"false"`, withdrawn.HoldReply)
	holdWrite("waits for approval", prompting.HoldCall)
	h.publish(counted)
	h.create()

	h.RunUntilHeld("plan", withdrawn) // It has written false, and recorded no plan.
	h.Crash("plan")
	withdrawn.Open()
	h.approve()
	h.EndLeases()

	stacktest.Eventually(t, "lull is about to show the plan", func() bool {
		if h.Running("plan") == 0 {
			h.Tick()
		}
		return prompting.IsReached()
	})
	h.approve()
	prompting.Open()

	h.untilWaiting("")
	h.Run("plan")
	require.Equal(t, "false", h.annotation(api.AnnotationApply))
	require.Len(t, h.jobs(job.Plan), 1)
	require.Empty(t, h.jobs(job.Apply))
}
