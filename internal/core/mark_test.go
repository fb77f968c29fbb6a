package core_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

var errRefused = errors.New("throttled")

// refusing fails the marks, renewals and releases that refuses picks.
type refusing struct {
	core.Store
	refuses func(call string, key core.Key, lease core.Lease) bool
}

func (s refusing) Mark(ctx context.Context, key core.Key, now time.Time, causes core.Causes) error {
	if s.refuses("Mark", key, core.Lease{}) {
		return errRefused
	}
	return s.Store.Mark(ctx, key, now, causes)
}

func (s refusing) Renew(ctx context.Context, key core.Key, lease core.Lease) error {
	if s.refuses("Renew", key, lease) {
		return errRefused
	}
	return s.Store.Renew(ctx, key, lease)
}

func (s refusing) Release(ctx context.Context, record core.Record, now time.Time) (bool, error) {
	if s.refuses("Release", record.Key, record.Lease) {
		return false, errRefused
	}
	return s.Store.Release(ctx, record, now)
}

func TestABurstOfMarksOutlastsThrottlingButNotAnOutage(t *testing.T) {
	var keys []core.Key
	for i := range 500 {
		keys = append(keys, thing(fmt.Sprint(i)))
	}
	for name, tc := range map[string]struct {
		refuses          func(call int64, key core.Key) bool
		marked, maxCalls int
	}{
		"every third mark is throttled": {func(call int64, _ core.Key) bool { return call%3 == 0 }, 500, 750},
		"one record cannot be marked":   {func(_ int64, key core.Key) bool { return key == keys[0] }, 499, 505},
		"the store is down":             {func(int64, core.Key) bool { return true }, 0, 50},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				var calls atomic.Int64
				r.Store = refusing{r.Store, func(call string, key core.Key, _ core.Lease) bool {
					return call == "Mark" && tc.refuses(calls.Add(1), key)
				}}
				summary, err := r.Invoke(t.Context(), core.Event{Wake: keys})
				assert.Equal(t, tc.marked < len(keys), errors.Is(err, errRefused), err)
				assert.Equal(t, tc.marked, summary.Marked)
				assert.LessOrEqual(t, int(calls.Load()), tc.maxCalls)
			})
		})
	}
}

func TestAMarkThatLandsAfterARunAllowsNoReadFromBeforeIt(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		var due time.Time
		r.reconcile = func(_ context.Context, run *core.Run) (core.Next, error) {
			due = run.Due
			return core.Next{}, nil
		}
		time.Sleep(time.Minute)
		r.wake(thing("a"))
		released := time.Now()
		require.NoError(t, r.Store.Mark(t.Context(), thing("a"), r.start, nil))
		r.invoke(tick)
		require.Len(t, r.runsOf(thing("a")), 2)
		assert.Equal(t, released, due)
	})
}

func TestAChangeIsNotEntrustedToARunWhoseLeaseHasRunOut(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		key := thing("a")
		r.Store = refusing{r.Store, func(_ string, of core.Key, held core.Lease) bool { return of == key && held.Fence == 1 }}
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			err := read(ctx, run, "x", "1")
			if len(r.runsOf(key)) == 1 {
				time.Sleep(3 * lease) // It waits in a call that its context does not end.
			}
			return core.Next{}, err
		}
		var told atomic.Bool
		r.Feed = feedFunc(func(ctx context.Context, pass *core.Pass) error {
			if pass.Key.Cluster != key.Cluster || told.Swap(true) {
				return nil
			}
			time.Sleep(2 * lease)
			return pass.Notify(ctx, secrets.Name, changed("x", "2").Changes[secrets])
		})
		r.mark(key)
		r.background.Go(func() { r.invoke(tick) })
		time.Sleep(lease + lease/2)
		r.invoke(core.Event{Work: []core.Key{key}})
		require.Len(t, r.runsOf(key), 2, "a successor has come and gone")

		r.background.Wait()
		r.invoke(tick)
		assert.Len(t, r.runsOf(key), 3)
	})
}

func TestNewObjectsGetTheirRecordsInBulk(t *testing.T) {
	for name, tc := range map[string]struct {
		objects     int
		existing    []core.Key
		singleMarks int
	}{
		"a few are not worth it":      {objects: 10, singleMarks: 10},
		"many":                        {objects: 250},
		"one of them has been marked": {objects: 250, existing: []core.Key{thing("100")}, singleMarks: 150},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.mark(tc.existing...)
				var singleMarks atomic.Int64
				r.Store = refusing{r.Store, func(call string, _ core.Key, _ core.Lease) bool {
					if call == "Mark" {
						singleMarks.Add(1)
					}
					return false
				}}
				var changes []core.Change
				for i := range tc.objects {
					key := thing(fmt.Sprint(i))
					changes = append(changes, core.Change{Object: core.Object{Name: key.Name}, Version: "1", Owner: key})
				}
				summary := r.invoke(core.Event{Changes: map[core.Topic][]core.Change{{Cluster: "east", Name: "Thing"}: changes}})
				assert.Equal(t, tc.objects, summary.Marked)
				assert.Equal(t, tc.objects, summary.Worked)
				assert.EqualValues(t, tc.singleMarks, singleMarks.Load())
			})
		})
	}
}
