package stamp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/stamp"
)

// It is not parallel: the other tests' changes would pass through its feed, and be looked up.
func TestABatchOfNewRunnablesStaysWithinItsBudget(t *testing.T) {
	const batch = 32
	h := deploy(t, stacktest.WithSetting("LULL_LEASE", "15m")) // No lease is renewed and no call times out.
	h.stamp("first")
	h.Settle()
	for i := range batch {
		h.runnable = fmt.Sprint("r", i)
		h.ask("a")
	}
	h.ResetCalls()
	invocations := 0
	h.TickUntil("all are stamped", func() bool {
		invocations++
		return len(h.List(taskKind)) == batch+1
	})
	// How many calls carry the interests depends on timing, so they are counted as DynamoDB bills them.
	interests, others := 0, 0
	for _, call := range h.Calls(proxy.Match{Service: proxy.DynamoDB}) {
		if call.Operation == "BatchWriteItem" {
			interests += strings.Count(string(call.Body), `Request":`)
		} else {
			others++
		}
	}
	firstReaders := min(batch, stamp.Job.Workers*invocations)
	assert.GreaterOrEqual(t, interests, 5*batch, "the Runnable, its account and its template once, and its run twice")
	assert.LessOrEqual(t, interests, 5*batch+2*firstReaders, "only the first to read a shared source write their interest twice")
	assert.LessOrEqual(t, others, (4+2)*batch+6*invocations, "four writes and two lookups each, and the feed")
	assert.LessOrEqual(t, len(h.Calls(proxy.Match{Resource: "serviceaccounts/token"})), invocations)
	h.Settle()
	assert.LessOrEqual(t, len(h.Calls(proxy.Match{Service: proxy.Kubernetes, Writes: true})), 3*batch)
	assert.Len(t, h.Calls(createTask), batch)
	assert.Len(t, h.Calls(proxy.Match{Operation: "get", Resource: "runnables"}), batch, "its own writes wake no Runnable")

	h.ResetCalls()
	assert.Zero(t, h.Tick().Worked)
	assert.Empty(t, h.Calls(proxy.Match{Namespace: h.Name}), "pending runs are not polled")
}

func TestACrowdOfNewRunnablesSharesAListAndStillFindsItsRuns(t *testing.T) {
	crowd := stamp.Job.Workers + 4
	h := newHarness(t)
	var keys []string
	for i := range crowd {
		if i > 0 { // The first keeps the name that the harness knows.
			h.runnable = fmt.Sprint("r", i)
		}
		h.ask("a")
		keys = append(keys, fmt.Sprintf("local/%s/Runnable/%s", h.Name, h.runnable))
	}
	h.leftByCartographer("task-a", "a", "True")
	wake, err := json.Marshal(map[string][]string{"wake": keys})
	require.NoError(t, err)
	h.Invoke(string(wake))

	assert.Len(t, h.Calls(createTask), crowd-1)
	assert.Len(t, h.runs(), 1, "Cartographer's run is adopted")
	// A Runnable may have a second pass, once it has a run. So only the lists before its create count.
	stamped := map[string]bool{}
	for _, call := range h.Calls(proxy.Match{Resource: "tasks", Namespace: h.Name}) {
		_, name, _ := strings.Cut(call.Request.URL.Query().Get("labelSelector"), "=")
		if call.Operation == "create" {
			var run struct {
				Metadata struct{ Labels map[string]string }
			}
			require.NoError(t, json.Unmarshal(call.Body, &run))
			stamped[run.Metadata.Labels["carto.run/runnable-name"]] = true
		} else if name != "" && name != "r" {
			assert.True(t, stamped[name], "%s listed its own runs, though it had none", name)
		}
	}
}
