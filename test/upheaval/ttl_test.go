package upheaval_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// bystanders is how many Pods that are nobody's runs exist at any time.
const bystanders = 30

// churn keeps replacing Pods, and counts them.
func (h *harness) churn() *atomic.Int64 {
	pods, made := h.Resource("Pod"), &atomic.Int64{}
	var pod unstructured.Unstructured
	require.NoError(h.t, yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: v1, kind: Pod, metadata: {labels: {churn: it}}, spec: "+podSpec+"}", "x"), &pod.Object))
	replace := func(ctx context.Context) {
		n := made.Add(1)
		pod.SetName(fmt.Sprint("churn-", n))
		_, _ = pods.Create(ctx, &pod, metav1.CreateOptions{})
		_ = pods.Delete(ctx, fmt.Sprint("churn-", n-bystanders), metav1.DeleteOptions{})
	}
	for range bystanders {
		replace(h.t.Context())
	}
	inBackground(h.t, 40*time.Millisecond, replace)
	return made
}

// witness watches for runs as the administrator, past the proxy.
func (h *harness) witness(kinds ...string) (seen func() []string) {
	var mu sync.Mutex
	var runs []string
	for _, kind := range kinds {
		w, err := h.Resource(kind).Watch(h.t.Context(), metav1.ListOptions{LabelSelector: "!churn", ResourceVersion: "0"})
		require.NoError(h.t, err)
		go func() {
			for event := range w.ResultChan() {
				if object, ok := event.Object.(*unstructured.Unstructured); ok && event.Type == watch.Added && object.GetAnnotations()[annotationRun] != "" {
					mu.Lock()
					runs = append(runs, object.GetAnnotations()[annotationRun])
					mu.Unlock()
				}
			}
		}()
	}
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(runs)
	}
}

// measureLists notes the most items of the test's namespace that a list of Pods or Jobs has held.
func (h *harness) measureLists() (largest func() int) {
	var mu sync.Mutex
	most := 0
	h.Hook(proxy.Match{Operation: "list"}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if call.Resource != "pods" && call.Resource != "jobs" {
			return forward()
		}
		call.Request.Header.Del("Accept-Encoding")
		response, err := forward()
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
		var list metav1.PartialObjectMetadataList
		_ = json.Unmarshal(body, &list)
		mu.Lock()
		defer mu.Unlock()
		most = max(most, len(slices.DeleteFunc(list.Items, func(item metav1.PartialObjectMetadata) bool { return item.Namespace != h.Name })))
		return response, err
	})
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		return most
	}
}

func TestJobsWithATTLOfZeroRunOnceAmidChurnAndLateTicks(t *testing.T) {
	t.Parallel()
	soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
		h := newHarness(t, nil)
		h.template("job", "batch/v1", "Job", jobSpec(ttlZero, "x"))
		h.template("pod", "v1", "Pod", fmt.Sprintf("spec: "+podSpec, "x"))
		seen, churned, largest := h.witness("Job", "Pod"), h.churn(), h.measureLists()
		var expired atomic.Int64
		var expiring atomic.Bool
		h.Hook(kubernetes, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
			if isFeeds(call) && expiring.Load() {
				expired.Add(1)
				return proxy.ExpireWatch(call, forward)
			}
			return forward()
		})

		const rounds = 3
		templates := map[string]string{"a": "job", "b": "job", "c": "job", "d": "pod"}
		var asked []string
		ticks, runs, blindRound := 0, 0, random.IntN(rounds)
		tick := func() {
			ticks++
			runs += h.functions[0].Tick().Worked
		}
		for round := range rounds {
			word := fmt.Sprint("round", round)
			ready := []showing{{"Stack", "s", "Ready", "Ready"}}
			for name, template := range templates {
				h.runnable(name, template, word)
				asked, ready = append(asked, name+" "+word), append(ready, showing{"Runnable", name, "Ready", "Ready"})
			}
			h.stack("s", word)
			asked = append(asked, "s "+word)
			stacktest.Eventually(t, "all have a run", func() bool { tick(); return len(seen()) >= len(asked) })

			h.awaitJobs()
			expiring.Store(round == blindRound || random.IntN(2) == 0)
			stacktest.Eventually(t, "all know that their run succeeded", func() bool {
				h.finishPods()
				h.EndLeases()
				tick()
				return !slices.ContainsFunc(ready, func(s showing) bool { return h.condition(s).Status != metav1.ConditionTrue })
			})
		}

		assert.ElementsMatch(t, asked, seen())
		assert.Positive(t, expired.Load())
		assert.Greater(t, churned.Load(), int64(bystanders))
		assert.Positive(t, largest())
		assert.LessOrEqual(t, largest(), len(templates), "no list holds a Pod that is not a run")
		// Up to four topics, each listed at most once in each of a tick's two passes; and two lists in a Stack's run.
		lists := len(h.Calls(proxy.Match{Operation: "list", Resource: "pods"})) + len(h.Calls(proxy.Match{Operation: "list", Resource: "jobs"}))
		assert.LessOrEqual(t, lists, 4*2*ticks+2*runs)
		assert.LessOrEqual(t, runs, 6*len(asked), "churn wakes nobody")
		t.Logf("%d ticks, %d reconciliations, %d lists, %d expired watches, %d Pods", ticks, runs, lists, expired.Load(), churned.Load())
	})
}

func TestAWatchThatHangsIsNoProofThatAJobNeverRan(t *testing.T) {
	t.Parallel()
	h := newHarness(t, nil)
	h.template("job", "batch/v1", "Job", jobSpec(ttlZero, "x"))
	// The two Jobs are created, and lull hears no more of any Job until they have run and gone.
	var cutOff sync.Map
	reconnect := h.Hook(proxy.Match{Resource: "jobs"}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		owner := map[bool]string{true: "runnable", false: "stack"}[strings.Contains(call.Request.URL.RawQuery+string(call.Body), "carto.run")]
		if _, cut := cutOff.Load(owner); cut || isFeeds(call) {
			return proxy.Fail(http.StatusServiceUnavailable, "ServiceUnavailable")(call, forward)
		}
		if call.Operation != "create" || call.Request.URL.Query().Has("dryRun") {
			return forward()
		}
		cutOff.Store(owner, true)
		response, err := forward()
		if err == nil {
			_ = response.Body.Close()
		}
		return proxy.Fail(http.StatusGatewayTimeout, "Timeout")(call, forward)
	})
	h.countRuns()
	h.runnable("r", "job", "one")
	h.stack("s", "one")
	stacktest.Eventually(t, "both Jobs are created", func() bool { h.tick(); return len(h.runs()) == 2 })
	h.awaitJobs()

	var hung sync.Map
	answer := h.Hook(proxy.Match{Operation: "watch", Resource: "jobs"}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if !isFeeds(call) {
			hung.Store(call.Request.URL.Query().Get("fieldSelector") == "metadata.name=s", true)
		}
		return hang(call, forward)
	})
	reconnect()
	stacktest.Eventually(t, "both have met a watch that hangs", func() bool {
		h.tick()
		_, stack := hung.Load(true)
		_, runnable := hung.Load(false)
		return stack && runnable
	})
	require.Len(t, h.runs(), 2)

	// The feed stays blind, so only a replay can tell.
	h.Hook(proxy.Match{Operation: "watch", Resource: "jobs"}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if isFeeds(call) {
			return proxy.ExpireWatch(call, forward)
		}
		return forward()
	})
	answer()
	h.until(showing{"Runnable", "r", "Ready", "Ready"}, showing{"Stack", "s", "Ready", "Ready"})
	assert.ElementsMatch(t, []string{"r one", "s one"}, h.runs())
}

func TestAStacksJobWhoseCreateNeverArrivedIsCreatedOnceThatIsProved(t *testing.T) {
	t.Parallel()
	h := newHarness(t, nil)
	var lost atomic.Bool
	h.Hook(proxy.Match{Operation: "create", Resource: "jobs"}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if call.Request.URL.Query().Has("dryRun") || lost.Swap(true) {
			return forward()
		}
		return proxy.Fail(http.StatusGatewayTimeout, "Timeout")(call, forward)
	})
	h.countRuns()
	h.stack("s", "one")
	h.until(showing{"Stack", "s", "Ready", "Ready"})
	assert.Equal(t, []string{"s one"}, h.runs())
	assert.NotEmpty(t, h.Calls(proxy.Match{Operation: "watch", Resource: "jobs", Namespace: h.Name}))
}
