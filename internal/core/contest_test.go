package core_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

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
