package batch

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// source answers each key with itself, and notes the batches. The tests' clock is synctest's.
type source struct {
	takes   time.Duration
	mu      sync.Mutex
	batches [][]string
}

func (s *source) fetch(ctx context.Context, keys []string) []Result[string] {
	s.mu.Lock()
	s.batches = append(s.batches, keys)
	s.mu.Unlock()
	select {
	case <-time.After(s.takes):
	case <-ctx.Done():
	}
	results := make([]Result[string], len(keys))
	for i, key := range keys {
		results[i] = Result[string]{Value: key, Err: ctx.Err()}
	}
	return results
}

// joinAll counts all the runs before any of them starts. One that started sooner could find itself alone.
func joinAll(crowd *Crowd, runs int) (leaves []func()) {
	for range runs {
		leaves = append(leaves, crowd.Join(nil))
	}
	return leaves
}

func TestALoneRunDoesNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, s, began := &Crowd{}, &source{}, time.Now()
		defer crowd.Join(nil)()
		results := NewGroup(crowd, 2, s.fetch).Get(t.Context(), began, "a", "b", "a", "c")
		assert.Equal(t, map[string]Result[string]{"a": {Value: "a"}, "b": {Value: "b"}, "c": {Value: "c"}}, results)
		assert.Equal(t, [][]string{{"a", "b"}, {"c"}}, s.batches)
		assert.Zero(t, time.Since(began))
	})
}

func TestRunsThatTrickleInFillTheBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, s := &Crowd{}, &source{takes: 50 * time.Millisecond}
		group := NewGroup(crowd, 20, s.fetch)
		var runs sync.WaitGroup
		for i, leave := range joinAll(crowd, 50) {
			runs.Go(func() {
				defer leave()
				time.Sleep(time.Duration(i) * 30 * time.Millisecond)
				key := fmt.Sprint(i)
				assert.Equal(t, key, group.Get(t.Context(), time.Now(), key)[key].Value)
			})
		}
		runs.Wait()
		assert.Len(t, s.batches, 3)
	})
}

func TestTheRestOfAWaveWaitsForTheNextWave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, s := &Crowd{}, &source{}
		group := NewGroup(crowd, 20, s.fetch)
		keys := make(chan int, 1000)
		for i := range cap(keys) {
			keys <- i
		}
		close(keys)
		var workers sync.WaitGroup
		for range 64 {
			workers.Go(func() {
				for i := range keys {
					leave := crowd.Join(nil)
					time.Sleep(700 * time.Millisecond)
					group.Get(t.Context(), time.Now(), fmt.Sprint(i))
					time.Sleep(700 * time.Millisecond)
					leave()
					time.Sleep(500 * time.Millisecond)
				}
			})
		}
		workers.Wait()
		assert.Len(t, s.batches, 50)
	})
}

func TestABacklogFillsTheBatchesHoweverSlowlyItMoves(t *testing.T) {
	for name, tc := range map[string]struct {
		groups, batches int
		within          time.Duration
	}{
		"one set of credentials":            {groups: 1, batches: 50, within: 16 * 15 * time.Second},
		"credentials that share no batches": {groups: 1000, batches: 1000, within: 16 * 9 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				crowd, s, began := &Crowd{}, &source{}, time.Now()
				groups := make([]*Group[string], tc.groups)
				for i := range groups {
					groups[i] = NewGroup(crowd, 20, s.fetch)
				}
				keys := make(chan int, 1000)
				for i := range cap(keys) {
					keys <- i
				}
				close(keys)
				var workers sync.WaitGroup
				for range 64 {
					workers.Go(func() {
						for i := range keys {
							leave := crowd.Join(func() int { return len(keys) })
							time.Sleep(900 * time.Millisecond)
							groups[i%len(groups)].Get(t.Context(), time.Now(), fmt.Sprint(i))
							leave()
							time.Sleep(7 * time.Second)
						}
					})
				}
				workers.Wait()
				assert.InDelta(t, tc.batches, len(s.batches), 1, "only the end of the backlog may go short")
				assert.Less(t, time.Since(began), tc.within)
			})
		})
	}
}

func TestASlowRunDelaysTheOthersOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, began := &Crowd{}, time.Now()
		defer crowd.Join(nil)()
		defer crowd.Join(nil)()
		NewGroup(crowd, 20, (&source{}).fetch).Get(t.Context(), began, "a")
		assert.Equal(t, maxPause, time.Since(began))
	})
}

func TestAStallSendsTheBatchesOfAllCredentials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, began := &Crowd{}, time.Now()
		var runs sync.WaitGroup
		for _, leave := range joinAll(crowd, 10) {
			defer leave()
			runs.Go(func() { NewGroup(crowd, 20, (&source{}).fetch).Get(t.Context(), began, "a") })
		}
		runs.Wait()
		assert.Less(t, time.Since(began), maxPause)
	})
}

func TestAReadServesOnlyThoseWhoWereDueBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, due := &source{takes: time.Second}, time.Now()
		group := NewGroup(&Crowd{}, 20, s.fetch)
		group.Get(t.Context(), due, "a")
		group.Get(t.Context(), due, "a")
		assert.Len(t, s.batches, 1)
		group.Get(t.Context(), time.Now(), "a")
		assert.Len(t, s.batches, 2)
	})
}

func TestOneRunsCancellationDoesNotFailTheOthers(t *testing.T) {
	for name, size := range map[string]int{"while it sends": 1, "while it is parked": 20} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				crowd, due := &Crowd{}, time.Now()
				for range 3 {
					defer crowd.Join(nil)()
				}
				group := NewGroup(crowd, size, (&source{takes: time.Second}).fetch)
				ctx, cancel := context.WithCancel(t.Context())
				var runs sync.WaitGroup
				runs.Go(func() { assert.ErrorIs(t, group.Get(ctx, due, "a")["a"].Err, context.Canceled) })
				synctest.Wait()
				runs.Go(func() { assert.Equal(t, Result[string]{Value: "a"}, group.Get(t.Context(), due, "a")["a"]) })
				synctest.Wait()
				cancel()
				runs.Wait()
				assert.Zero(t, crowd.parked)
			})
		})
	}
}
