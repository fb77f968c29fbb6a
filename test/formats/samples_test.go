package formats_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
)

// The values that each items.yaml was written from.
var (
	noon      = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
	east      = core.Cluster{Name: "east", Mode: core.ModeSchedule, KubeconfigSecret: "lull/clusters/east", Namespaces: []string{"team"}}
	freeze    = core.Pause{Scope: core.Scope{Cluster: "east", Namespace: "team"}, By: "ada", Reason: "freeze", Since: noon}
	shop      = core.Key{Cluster: "east", Namespace: "team", Kind: "Stack", Name: "shop"}
	leased    = core.Key{Cluster: "east", Namespace: "team", Kind: "Stack", Name: "leased"}
	rechecked = core.Key{Cluster: "east", Namespace: "team", Kind: "Stack", Name: "rechecked"}
	marked    = core.Key{Cluster: "east", Kind: "Provider", Name: "marked"}
	jobs      = core.Topic{Cluster: "east", Name: "Job.batch?lull.dev/stack-uid"}
	oneJob    = core.Subject{Topic: jobs, Object: core.Object{Namespace: "team", Name: "a|b%c"}}
	webJobs   = core.Subject{Topic: jobs, Object: core.Object{Namespace: "team"}, Selector: "tier=web"}
	memory    = core.StoredState{Owner: "uid-1", Data: []byte(`{"format":1}`)}
	entry     = core.Entry{Owner: "uid-1", Name: "db", Data: []byte(`{"version":1}`)}

	interests = []core.Interest{
		{Reader: shop, Subject: webJobs},
		{Reader: shop, Subject: oneJob, SpecOnly: true, Seen: map[string]string{"team/a|b%c": "7"}},
	}
	standing = core.Standing{
		Report: core.Report{Phase: core.Waiting, Reason: "Approval", Message: "1 to add", Plan: "plan-1"},
		Since:  noon, LastSuccess: noon.Add(-time.Hour),
		Episode: core.Episode{Topic: "waiting/plan-1", Since: noon},
		Alarms:  map[core.Alarm]time.Time{"sample": noon},
		Untold:  []core.Announcement{{Report: core.Report{Phase: core.Failing}, ID: "id-1", Since: noon}},
	}
)

// writeItems stores an item of each kind, and a record at each stage of its life.
func writeItems(t *testing.T, store *dynamo.Store) {
	ctx, claim := t.Context(), core.Claim{Token: "token-1", Now: noon, Until: noon.Add(time.Minute), EvenIfIdle: true}
	require.NoError(t, store.PutCluster(ctx, east))
	require.NoError(t, store.Pause(ctx, freeze))
	must(store.WriteInterests(ctx, interests, nil))
	require.NoError(t, store.Mark(ctx, marked, noon, core.Causes{core.RequestCause(): ""}))

	record, err := store.Acquire(ctx, leased, claim)
	require.NoError(t, err)
	require.NoError(t, store.Save(ctx, leased, record.Lease, memory))

	require.NoError(t, store.Mark(ctx, shop, noon, core.Causes{oneJob: "a note"}))
	record, err = store.Acquire(ctx, shop, claim)
	require.NoError(t, err)
	require.NoError(t, store.Commit(ctx, shop, record.Lease, []core.Entry{entry}))
	record.Due, record.Prompt, record.Attempts, record.LastError = noon.Add(time.Second), true, 2, "it failed"
	record.State, record.Standing, record.Interests = memory, standing, map[core.Subject]string{oneJob: "digest"}
	_, err = store.Release(ctx, record, noon)
	require.NoError(t, err)
}

// writeAddedItems stores a record with the attributes that came after the first release.
func writeAddedItems(t *testing.T, store *dynamo.Store) {
	ctx, later := t.Context(), noon.Add(2*time.Second)
	record := must(store.Acquire(ctx, rechecked, core.Claim{Token: "token-1", Now: noon, Until: noon.Add(time.Minute), EvenIfIdle: true}))
	record.Recheck = noon.Add(16 * time.Minute)
	must(store.Release(ctx, record, noon.Add(time.Second)))
	require.NoError(t, store.Mark(ctx, rechecked, later, nil))
	record = must(store.Acquire(ctx, rechecked, core.Claim{Token: "token-2", Now: later, Until: later.Add(time.Minute)}))
	record.Lease.Saves = 3
	require.NoError(t, store.Save(ctx, rechecked, record.Lease, memory))
}
