package core_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

// lastLanding is the longest invocation and a margin.
const lastLanding = 16 * time.Minute

// doubtful ends its next write of interests as told.
type doubtful struct {
	core.Store
	straggles bool
	err       error
}

func (s *doubtful) WriteInterests(ctx context.Context, put, drop []core.Interest) (bool, error) {
	told := *s
	s.straggles, s.err = false, nil
	if _, err := s.Store.WriteInterests(ctx, put, drop); err != nil {
		return false, err
	}
	return told.straggles, told.err
}

// abandon leaves a record as a holder does that is frozen or killed.
func (r *rig) abandon(key core.Key) {
	r.mark(key)
	_, err := r.Store.Acquire(r.t.Context(), key, core.Claim{Token: "gone", Now: time.Now(), Until: time.Now().Add(-time.Second)})
	require.NoError(r.t, err)
}

func (r *rig) dropLate(key core.Key, name string) {
	_, err := r.Store.WriteInterests(r.t.Context(), nil, []core.Interest{{Reader: key, Subject: secret(name)}})
	require.NoError(r.t, err)
}

func readS(ctx context.Context, run *core.Run) (core.Next, error) {
	return core.Next{}, read(ctx, run, "s", "1")
}

func TestInterestsAreRewrittenOnceAfterTheLastWriteCanHaveLanded(t *testing.T) {
	key := thing("a")
	for name, fault := range map[string]func(*rig){
		"a holder was cut short": func(r *rig) { r.abandon(key) },
		"an attempt straggles":   func(r *rig) { r.Store = &doubtful{Store: r.Store, straggles: true} },
		"a write failed":         func(r *rig) { r.Store = &doubtful{Store: r.Store, err: assert.AnError} },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.reconcile = readS
				fault(r)
				r.wake(key)
				time.Sleep(lastLanding - time.Minute)
				r.wake(key) // A run before the time settles nothing.
				r.dropLate(key, "s")
				assert.True(t, r.record(key).AwaitsRecheck())

				time.Sleep(time.Minute)
				r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
					assert.False(t, run.Requested())
					assert.NotContains(t, run.Causes(), secret("s"))
					assert.Equal(t, time.Now(), run.Due, "no older read will do")
					return readS(ctx, run)
				}
				assert.Empty(t, r.troubles())
				assert.Len(t, r.runsOf(key), 3)
				assert.Equal(t, []string{"s"}, r.watched())
				assert.Zero(t, r.record(key).Due)
			})
		})
	}
}

func TestARecheckDelaysNothingAndOutlastsAPause(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		store, key := r.pausable(), thing("a")
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			return core.After(2 * time.Minute), read(ctx, run, "s", "1")
		}
		r.abandon(key)
		r.wake(key)
		assert.Equal(t, time.Now().Add(2*time.Minute), r.record(key).Due)

		store.paused.Store(true)
		r.wake(key)
		r.dropLate(key, "s")
		time.Sleep(2 * lastLanding)
		assert.Empty(t, r.troubles())
		assert.True(t, r.record(key).Parked())

		store.paused.Store(false)
		assert.Empty(t, r.troubles())
		assert.Equal(t, []string{"s"}, r.watched())
		assert.Zero(t, r.record(key).Recheck)
	})
}

func TestARecordIsRetiredOnlyAfterItsRecheck(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		retire := func(context.Context, *core.Run) (core.Next, error) { return core.Retire(), nil }
		gone, recreated := thing("gone"), thing("recreated")
		r.reconcile = retire
		r.abandon(gone)
		r.abandon(recreated)
		r.invoke(tick)

		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			if run.Key == gone {
				return retire(ctx, run)
			}
			return readS(ctx, run)
		}
		r.wake(recreated)
		r.dropLate(recreated, "s")
		time.Sleep(lastLanding)
		r.invoke(tick)
		assert.Equal(t, []string{"s"}, r.watched())
		assert.Zero(t, r.record(gone).Marks, "the record is gone")
	})
}
