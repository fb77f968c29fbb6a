package storetest

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

var state = core.StoredState{Owner: "uid", Data: []byte(`{"step":1}`)}

func onlyDueIsLeased(t *testing.T, s store) {
	assert.Zero(t, s.refused("absent", epoch).Due)
	record, err := s.Acquire(t.Context(), key, core.Claim{Token: "idle", Now: epoch, Until: epoch.Add(lease), EvenIfIdle: true})
	require.NoError(t, err)
	record.Due = epoch.Add(time.Hour)
	assert.False(t, s.release(record, epoch))

	assert.Equal(t, record.Due, s.refused("early", epoch).Due)
	_, err = s.Acquire(t.Context(), key, core.Claim{Token: "early", Now: epoch, Until: epoch.Add(lease), EvenIfIdle: true})
	require.ErrorAs(t, err, new(*core.UnavailableError))
	assert.Greater(t, s.acquire("on time", record.Due).Lease.Fence, record.Lease.Fence)
}

func createdAsMarked(t *testing.T, s store) {
	causes, marks := core.Causes{subject("x"): "note"}, map[core.Key]core.Causes{}
	other := key
	for i := range core.MaxCreate {
		other.Name = fmt.Sprint(i)
		marks[other] = causes
	}
	require.NoError(t, s.Create(t.Context(), marks, epoch))
	assert.Len(t, s.due(epoch), core.MaxCreate)
	created, err := s.Get(t.Context(), other)
	require.NoError(t, err)
	s.mark(key, epoch, causes)
	created.Key = key
	assert.Equal(t, s.get(), created)

	leased := s.acquire("holder", epoch)
	require.Error(t, s.Create(t.Context(), map[core.Key]core.Causes{key: nil}, epoch.Add(time.Second)))
	assert.Equal(t, leased, s.get(), "a record that exists is left as it is")
}

func oneClaimWins(t *testing.T, s store) {
	s.mark(key, epoch, nil)
	var winners atomic.Int32
	var claims sync.WaitGroup
	for i := range 8 {
		claims.Go(func() {
			if _, err := s.claim(fmt.Sprint(i), epoch); err == nil {
				winners.Add(1)
			} else {
				assert.ErrorAs(t, err, new(*core.UnavailableError))
			}
		})
	}
	claims.Wait()
	assert.EqualValues(t, 1, winners.Load())
}

func leaseExpires(t *testing.T, s store) {
	s.mark(key, epoch, nil)
	first := s.acquire("first", epoch)
	assert.Equal(t, first, s.acquire("first", epoch), "a repeated claim is the same claim")
	require.NoError(t, s.Save(t.Context(), key, first.Lease, state))
	first.Lease.Until = epoch.Add(2 * lease)
	require.NoError(t, s.Renew(t.Context(), key, first.Lease))
	assert.Equal(t, first.Lease, s.refused("second", first.Lease.Until).Lease)
	assert.Equal(t, []core.Candidate{{Key: key, Due: epoch, LeasedUntil: first.Lease.Until}}, s.due(epoch))

	second := s.acquire("second", first.Lease.Until.Add(time.Millisecond))
	assert.Equal(t, first.Lease.Fence+1, second.Lease.Fence)
	assert.Equal(t, 2, second.Unsettled)
	assert.Equal(t, state, second.State)
}

func staleHolderIsRefused(t *testing.T, s store) {
	s.mark(key, epoch, nil)
	stale := s.acquire("stale", epoch)
	current := s.acquire("current", epoch.Add(2*lease))
	refuseAll := func() {
		before := s.get()
		require.ErrorIs(t, s.Renew(t.Context(), key, stale.Lease), core.ErrLeaseLost)
		require.ErrorIs(t, s.Save(t.Context(), key, stale.Lease, state), core.ErrLeaseLost)
		_, err := s.Release(t.Context(), stale, epoch)
		require.ErrorIs(t, err, core.ErrLeaseLost)
		_, err = s.Retire(t.Context(), stale)
		require.ErrorIs(t, err, core.ErrLeaseLost)
		assert.Equal(t, before, s.get())
	}
	refuseAll()
	s.release(current, epoch)
	refuseAll()
}

func releaseStores(t *testing.T, s store) {
	s.mark(key, epoch, core.Causes{subject("old"): ""})
	record := s.acquire("first", epoch)
	record.Due, record.Prompt, record.Attempts, record.LastError = epoch.Add(time.Second), true, 3, "it broke"
	record.State, record.Causes = state, core.Causes{subject("a|b%"): "note"}
	record.Interests, record.Recheck = map[core.Subject]string{subject("a|b%"): "digest"}, epoch.Add(time.Hour)
	assert.False(t, s.release(record, epoch))
	record.Lease, record.Unsettled, record.Touched = core.Lease{Fence: record.Lease.Fence}, 0, epoch
	assert.Equal(t, record, s.get())

	record = s.acquire("second", record.Due)
	record.Due = time.Time{}
	s.release(record, epoch)
	assert.Empty(t, s.due(epoch.Add(time.Hour)))
}

func markSurvives(t *testing.T, s store) {
	s.mark(key, epoch, core.Causes{subject("a"): "older"})
	record := s.acquire("first", epoch)
	s.mark(key, epoch, core.Causes{subject("a"): "newer"})
	s.refused("second", epoch)

	now := epoch.Add(time.Second)
	record.Due, record.State, record.Causes[subject("b")] = time.Time{}, state, "heard"
	record.Recheck = epoch.Add(time.Hour)
	assert.True(t, s.release(record, now))
	next := s.acquire("second", now)
	assert.Equal(t, core.Causes{subject("a"): "newer", subject("b"): "heard"}, next.Causes)
	assert.Equal(t, state, next.State)
	assert.Equal(t, 1, next.Unsettled)
	assert.Equal(t, record.Recheck, next.Recheck)
}

func retire(t *testing.T, s store) {
	s.mark(key, epoch, nil)
	record := s.acquire("first", epoch)
	s.mark(key, epoch, nil)
	marked, err := s.Retire(t.Context(), record)
	require.NoError(t, err)
	assert.True(t, marked)
	assert.True(t, s.release(record, epoch))

	marked, err = s.Retire(t.Context(), s.acquire("second", epoch))
	require.NoError(t, err)
	assert.False(t, marked)
	assert.Equal(t, core.Record{Key: key, Causes: core.Causes{}}, s.get())
}

func dueInOrder(t *testing.T, s store) {
	first := core.Key{Cluster: key.Cluster, Kind: "ClusterThing", Name: "z"}
	s.mark(key, epoch, nil)
	s.mark(first, epoch.Add(-time.Second), nil)
	s.mark(core.Key{Cluster: key.Cluster, Kind: "Thing", Name: "later"}, epoch.Add(time.Second), nil)
	s.mark(core.Key{Cluster: "west", Kind: "Thing", Name: "elsewhere"}, epoch, nil)
	assert.Equal(t, []core.Candidate{{Key: first, Due: epoch.Add(-time.Second)}, {Key: key, Due: epoch}}, s.due(epoch))
}

func manyCauses(t *testing.T, s store) {
	causes := core.Causes{}
	for i := range 120 {
		causes[subject(fmt.Sprint(i))] = fmt.Sprint("note ", i)
	}
	s.mark(key, epoch, causes)
	assert.Equal(t, causes, s.get().Causes)
}

func lateWritesUndoNothing(t *testing.T, s store) {
	s.mark(key, epoch, nil)
	record := s.acquire("first", epoch)
	older, newer := record.Lease, record.Lease
	older.Saves, newer.Saves, newer.Until = 1, 2, older.Until.Add(lease)
	require.NoError(t, s.Save(t.Context(), key, newer, state))
	require.NoError(t, s.Renew(t.Context(), key, newer))
	require.NoError(t, s.Save(t.Context(), key, older, core.StoredState{Owner: "uid", Data: []byte("0")}))
	require.NoError(t, s.Renew(t.Context(), key, older))
	assert.Equal(t, state, s.get().State)
	assert.Equal(t, newer, s.get().Lease)

	now := newer.Until.Add(time.Second)
	record = s.acquire("second", now)
	record.Lease.Saves, record.State.Data = 1, []byte("2")
	require.NoError(t, s.Save(t.Context(), key, record.Lease, record.State))
	assert.Equal(t, record.State, s.get().State, "each lease numbers its own saves")

	s.mark(key, now.Add(time.Second), nil)
	s.mark(key, epoch, core.Causes{subject("late"): ""})
	assert.True(t, s.release(record, now))
	assert.Equal(t, now.Add(time.Second), s.get().Touched)
	assert.Contains(t, s.get().Causes, subject("late"))

	now = now.Add(time.Minute)
	assert.False(t, s.release(s.acquire("third", now), now))
	s.mark(key, epoch, nil)
	assert.Equal(t, now, s.get().Touched)
}
