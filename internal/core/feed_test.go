package core_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

type pass struct {
	began, ended time.Duration
	announced    []string
}

// linger gives the rig a feed that stays open, and returns where its lingering passes are noted.
func (r *rig) linger() *[]pass {
	passes := new([]pass)
	r.MayLinger, r.Stay = true, 65*time.Second
	r.Feed = feedFunc(func(_ context.Context, lease *core.Pass) error {
		if lease.Lingers {
			began := r.clock()
			<-lease.Over()
			r.mu.Lock()
			defer r.mu.Unlock()
			*passes = append(*passes, pass{began, r.clock(), lease.Announced()})
		}
		return nil
	})
	return passes
}

func TestALingeringFeedIsHandedFromTickToTick(t *testing.T) {
	for _, deliveries := range []int{1, 2} {
		simulate(t, func(t *testing.T, r *rig) {
			const ticks = 4
			passes := r.linger()
			for range ticks {
				for range deliveries {
					r.background.Go(func() { r.invoke(tick) })
				}
				time.Sleep(core.Tick + 70*time.Millisecond)
			}
			r.background.Wait()

			require.GreaterOrEqual(t, len(*passes), ticks)
			assert.LessOrEqual(t, len(*passes), ticks*(2*deliveries-1), "ticks do not fight over the feed")
			for i, next := range (*passes)[1:] {
				gap := next.began - (*passes)[i].ended
				assert.GreaterOrEqual(t, gap, time.Duration(0), "passes overlap")
				assert.LessOrEqual(t, gap, 200*time.Millisecond)
			}
			assert.Less(t, r.clock(), (ticks+1)*core.Tick+time.Second, "with no next tick, the last one leaves")
		})
	}
}

func TestALingeringFeedTakesOnANewTopicAtOnce(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		passes := r.linger()
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			time.Sleep(time.Second)
			return core.Next{}, read(ctx, run, "s", "1")
		}
		r.mark(thing("a"))
		r.invoke(tick)
		assert.Equal(t, []pass{{0, time.Second, nil}, {time.Second, 2 * core.Tick, []string{"Secret"}}}, *passes)
	})
}

func TestALingeringInvocationTakesUpWhatOthersLeave(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.linger()
		r.background.Go(func() { r.invoke(tick) })
		time.Sleep(72 * time.Second)
		r.mark(thing("a"))
		r.background.Wait()
		require.Len(t, r.runsOf(thing("a")), 1)
		assert.LessOrEqual(t, r.runsOf(thing("a"))[0], 77*time.Second)
	})
}

func TestATickThatFindsTheFeedInUseHasItReadAgain(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		var began []time.Duration
		r.Feed = feedFunc(func(_ context.Context, lease *core.Pass) error {
			if lease.Key.Cluster == "west" {
				began = append(began, r.clock())
				time.Sleep(time.Second)
			}
			return nil
		})
		r.background.Go(func() { r.invoke(tick) })
		time.Sleep(900 * time.Millisecond)
		r.invoke(tick)
		r.background.Wait()

		assert.Equal(t, []time.Duration{0, time.Second}, began)
	})
}

func TestAFeedWaitsForDemandOnlyBrieflyAndOnlyBehindABacklog(t *testing.T) {
	for name, tc := range map[string]struct {
		due         int
		least, most time.Duration
	}{
		"no backlog":      {due: 4},
		"a short backlog": {due: 16, least: time.Second, most: 2100 * time.Millisecond},
		"a long backlog":  {due: 90, least: 5 * time.Second, most: 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.reconcile = func(context.Context, *core.Run) (core.Next, error) {
					time.Sleep(time.Second)
					return core.Next{}, nil
				}
				var waited time.Duration
				r.Feed = feedFunc(func(ctx context.Context, pass *core.Pass) error {
					if pass.Key.Cluster == "east" {
						pass.Following(ctx, nil)
						pass.AwaitDemand(ctx)
						waited = r.clock()
					}
					return nil
				})
				for i := range tc.due {
					r.mark(thing(strconv.Itoa(i)))
				}
				r.invoke(tick)
				assert.GreaterOrEqual(t, waited, tc.least)
				assert.LessOrEqual(t, waited, tc.most)
			})
		})
	}
}
