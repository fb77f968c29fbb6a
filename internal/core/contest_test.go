package core_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

type countedLeases struct {
	core.Store
	refused *atomic.Int64
}

func (s countedLeases) Acquire(ctx context.Context, key core.Key, claim core.Claim) (core.Record, error) {
	record, err := s.Store.Acquire(ctx, key, claim)
	if err != nil {
		s.refused.Add(1)
	}
	return record, err
}

func TestTicksThatShareABacklogContestFewOfItsRecords(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		const records, ticks = 5000, 4
		var worked, refused atomic.Int64
		r.Store = countedLeases{r.Store, &refused}
		r.reconcile = func(context.Context, *core.Run) (core.Next, error) {
			time.Sleep(time.Second / 2)
			worked.Add(1)
			return core.Next{}, nil
		}
		r.markMany("east", records)
		for range ticks {
			r.background.Go(func() { r.invoke(tick) })
			time.Sleep(core.Tick)
		}
		r.background.Wait()
		assert.EqualValues(t, records, worked.Load())
		assert.Less(t, refused.Load(), int64(records))
	})
}

func TestATickThatJoinsCopiesAtABacklogStartsNoMore(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.reconcile = func(context.Context, *core.Run) (core.Next, error) {
			time.Sleep(1100 * time.Millisecond)
			return core.Next{}, nil
		}
		r.Copies = 2
		r.StartCopy = func(_ context.Context, keys []core.Key) error {
			r.background.Go(func() { r.invoke(core.Event{Work: keys}) })
			return nil
		}
		r.markMany("east", 1500)
		r.background.Go(func() { assert.Equal(t, 2, r.invoke(tick).Copies) })
		time.Sleep(core.Tick)
		second := r.invoke(tick)
		assert.Zero(t, second.Copies)
		assert.Positive(t, second.Worked)
	})
}

func TestARunsOwnWriteEarnsNoSecondRunInACopy(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		const records = 600
		// They have run before, so no copy announces a topic, which would end the pass and its wait.
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			return core.Next{}, read(ctx, run, run.Key.Name, "0")
		}
		r.markMany("east", records)
		r.invoke(tick)

		written := make(chan core.Change, 2*records)
		var worked atomic.Int64
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			worked.Add(1)
			err := read(ctx, run, run.Key.Name, "1")
			if len(run.Causes()) == 0 {
				written <- core.Change{Object: secret(run.Key.Name).Object, Version: "1"}
			}
			time.Sleep(time.Second)
			return core.Next{}, err
		}
		r.Feed = feedFunc(func(ctx context.Context, pass *core.Pass) error {
			pass.Following(ctx, []string{secrets.Name})
			for pass.Lingers {
				select {
				case <-pass.Over():
					return nil
				case change := <-written:
					batch := []core.Change{change}
					for len(written) > 0 {
						batch = append(batch, <-written)
					}
					pass.AwaitOthers(ctx)
					assert.NoError(t, pass.Notify(ctx, secrets.Name, batch))
				}
			}
			return nil
		})
		r.MayLinger, r.Copies = true, 2
		r.StartCopy = func(_ context.Context, keys []core.Key) error {
			r.background.Go(func() { r.invoke(core.Event{Work: keys}) })
			return nil
		}
		r.markMany("east", records)
		assert.Equal(t, 2, r.invoke(tick).Copies)
		r.background.Wait()
		assert.EqualValues(t, records, worked.Load())
	})
}

func TestAFeedStopsWaitingForOthersOnceTheyHaveGone(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		var waits []time.Duration
		r.Feed = feedFunc(func(ctx context.Context, pass *core.Pass) error {
			for pass.Lingers && len(waits) < 2 {
				began := time.Now()
				pass.AwaitOthers(ctx)
				waits = append(waits, time.Since(began))
				time.Sleep(20 * time.Second)
			}
			return nil
		})
		r.MayLinger = true
		r.leaseElsewhere(thing("a"), thing("b"), thing("c"))
		r.invoke(tick)
		assert.Equal(t, []time.Duration{3 * time.Second, 0}, waits)
	})
}

// leaseElsewhere leases records for ten seconds, as another invocation would.
func (r *rig) leaseElsewhere(keys ...core.Key) {
	r.mark(keys...)
	for _, key := range keys {
		record, err := r.Store.Acquire(r.t.Context(), key, core.Claim{Token: "other", Now: time.Now(), Until: time.Now().Add(lease)})
		require.NoError(r.t, err)
		record.Due = time.Time{}
		r.background.Go(func() {
			time.Sleep(10 * time.Second)
			_, err := r.Store.Release(r.t.Context(), record, time.Now())
			assert.NoError(r.t, err)
		})
	}
}

func TestARingDoesNotWaitForCopiesThatHaveEnded(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.reconcile = func(context.Context, *core.Run) (core.Next, error) {
			time.Sleep(200 * time.Millisecond)
			return core.Next{}, nil
		}
		r.Copies = 2
		r.StartCopy = func(context.Context, []core.Key) error { return nil }
		var waits []time.Duration
		r.Feed = feedFunc(func(ctx context.Context, pass *core.Pass) error {
			if pass.Key.Cluster != "east" {
				return nil
			}
			pass.Following(ctx, nil)
			for _, pause := range []time.Duration{15 * time.Second, 15 * time.Second} {
				time.Sleep(pause)
				began := time.Now()
				pass.AwaitOthers(ctx)
				waits = append(waits, time.Since(began))
			}
			return nil
		})
		r.markMany("east", 1000)
		assert.Equal(t, 2, r.invoke(tick).Copies)
		assert.Equal(t, []time.Duration{3 * time.Second, 0}, waits, "an invocation that does not linger never looks again")
	})
}
