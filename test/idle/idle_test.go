// Package idle_test holds each job to what it may cost while nothing changes.
package idle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/cost"
	"github.com/lullops/lull/internal/devstack/capacity"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/secrets"
	"github.com/lullops/lull/internal/stamp"
	"github.com/lullops/lull/internal/terraform"
)

// No test here is parallel: another's changes would pass through its feed, and be looked up.
func TestMain(m *testing.M) { stacktest.Main(m) }

const (
	template = `{apiVersion: carto.run/v1alpha1, kind: ClusterRunTemplate, metadata: {name: $NAMESPACE},
  spec: {template: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: run-}}}}`
	runnable  = `{apiVersion: carto.run/v1alpha1, kind: Runnable, metadata: {name: o%d}, spec: {runTemplateRef: {name: $NAMESPACE}}}`
	suspended = `{apiVersion: infra.contrib.fluxcd.io/v1alpha2, kind: Terraform, metadata: {name: o%d},
  spec: {suspend: true, interval: 1h, sourceRef: {kind: GitRepository, name: module}}}`
	store = `{apiVersion: external-secrets.io/v1, kind: SecretStore, metadata: {name: store},
  spec: {refreshInterval: 3600, provider: {fake: {data: [{key: k, value: v}]}}}}`
	externalSecret = `{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: o%d},
  spec: {secretStoreRef: {name: store}, data: [{secretKey: a, remoteRef: {key: k}}]}}`
)

// world is one job with some objects of one kind.
type world struct {
	*stacktest.Env
	t     *testing.T
	lull  *apptest.Function
	table *dynamo.Store
}

func newWorld(t *testing.T, j job.Job, furniture string) *world {
	env := stacktest.New(t, stacktest.WithSetting("LULL_LEASE", "15m")) // No lease is renewed, however slow the machine.
	env.Apply(furniture)
	if furniture == template {
		env.Empower("default")
	}
	return &world{Env: env, t: t, lull: apptest.New(t, env, j), table: dynamo.New(env.DynamoDB, env.Table).Function(j.Name)}
}

// grow ticks until so many objects have been worked on without an error.
func (w *world) grow(manifest string, objects int) {
	for i := range objects {
		w.Apply(fmt.Sprintf(manifest, i))
	}
	w.lull.TickUntil("every object has been worked on", func() bool {
		records, err := w.table.Records(w.t.Context(), w.Cluster.Name)
		require.NoError(w.t, err)
		return objects == len(slices.DeleteFunc(records, func(r core.Record) bool {
			return !strings.HasPrefix(r.Key.Name, "o") || r.Lease.Fence == 0 || r.Attempts > 0 || r.Prompt
		}))
	})
}

// idleTick ticks until the feed has no change left to look up, not even one of lull's own.
func (w *world) idleTick() {
	stacktest.Eventually(w.t, "a tick finds no change", func() bool {
		w.ResetCalls()
		return w.lull.Tick().Worked == 0 && !slices.ContainsFunc(w.Calls(proxy.Match{Operation: "Query"}), func(call proxy.Call) bool {
			return strings.Contains(string(call.Body), `"interests/`)
		})
	})
}

// tally leaves out the calls whose number is not fixed: watches, and the saves of a feed whose pass is slow.
func tally(calls []proxy.Call) map[string]int {
	counts := map[string]int{}
	for _, call := range calls {
		if call.Operation != "watch" && !isSave(call) {
			counts[string(call.Service)+" "+call.Operation]++
		}
	}
	return counts
}

func isSave(call proxy.Call) bool { return strings.Contains(string(call.Body), "#saves = :saves") }

func TestAnIdleTickMakesTheSameFewCallsWithMoreObjects(t *testing.T) {
	for _, tc := range []struct {
		job                 job.Job
		furniture, manifest string
		// The feed may watch each kind, and asks twice after each that the cluster lacks.
		kinds, missing int
	}{
		{stamp.Job, template, runnable, 5, 0},
		{terraform.Job, "", suspended, 3, 3},
		{secrets.Job, store, externalSecret, 5, 0},
	} {
		t.Run(tc.job.Name, func(t *testing.T) {
			w := newWorld(t, tc.job, tc.furniture)
			want := map[string]int{"dynamodb Query": 3, "dynamodb UpdateItem": 1, "dynamodb PutItem": 1, "kubernetes list": 1}
			if tc.missing > 0 {
				want["kubernetes get"] = 2 * tc.missing
			}
			for _, objects := range []int{1, 10} {
				w.grow(tc.manifest, objects)
				w.idleTick()
				assert.Equal(t, want, tally(w.Calls(proxy.Match{})), "with %d objects", objects)
				saves := slices.DeleteFunc(w.Calls(proxy.Match{}), func(call proxy.Call) bool { return !isSave(call) })
				assert.LessOrEqual(t, len(saves), 1, "with %d objects", objects)
				assert.LessOrEqual(t, len(w.Calls(proxy.Match{Operation: "watch"})), tc.kinds, "with %d objects", objects)
			}
		})
	}
}

// The estimate of `lull check` counts on this.
func TestARefreshTakesTheWriteUnitsThatTheEstimateCounts(t *testing.T) {
	w := newWorld(t, secrets.Job, store)
	w.Apply(strings.Replace(fmt.Sprintf(externalSecret, 0), "spec: {", "spec: {refreshInterval: 1s, ", 1))
	w.lull.TickUntil("the Secret exists", func() bool { return w.SecretData("o0") != nil })
	meter, err := capacity.NewMeter(t.Context(), w.DynamoDB, w.Table)
	require.NoError(t, err)
	w.Proxy.Hook(meter.Count)
	var units capacity.Units
	stacktest.Eventually(t, "a tick makes one refresh, which the last run had planned", func() bool {
		w.ResetCalls()
		meter.Take()
		summary := w.lull.Tick()
		units = meter.Take()
		return summary.Worked == 1 && summary.Marked+summary.Failed == 0 &&
			len(w.Calls(proxy.Match{Resource: "externalsecrets/status"})) == 1 && len(w.Calls(proxy.Match{Operation: "UpdateItem"})) == 2
	})
	assert.InDelta(t, cost.WriteUnitsPerTick+cost.WriteUnitsPerRefresh, units.Writes+units.IndexWrites, 0)
}
