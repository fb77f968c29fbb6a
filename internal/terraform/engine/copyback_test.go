package engine

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAThawedHolderDoesNotLockForARunThatIsSettled(t *testing.T) {
	w := newWorld(t)
	w.openApply()
	w.runners(false)
	frozen, errFenced := w.session(), errors.New("the lease is lost")
	frozen.Save = func(context.Context) error { return errFenced }
	require.Equal(t, Succeeded, w.mustStep().Outcome.Verdict)

	_, err := frozen.Poll(t.Context())
	require.ErrorIs(t, err, errFenced)
	require.Nil(t, w.lock)
}

func TestACopyWaitsForAnotherHolderAndLeavesNoLock(t *testing.T) {
	w := newWorld(t)
	w.openApply()
	w.runners(false)
	w.lock = &Lock{ID: "theirs", Who: "someone"}
	s := w.session()
	s.Backend = func(StateRef) Backend { return contended{w} }
	_, err := s.Poll(t.Context())
	require.ErrorContains(t, err, "lull state unlock")
	require.Equal(t, stateAt(1), w.state)

	w.lock = nil
	require.Equal(t, Succeeded, w.mustStep().Outcome.Verdict)
	require.Equal(t, stateAt(2), w.state)
	require.Nil(t, w.lock)
	require.False(t, w.ledger().Unsaved())
}

// contended is a backend whose lock someone else holds.
type contended struct{ *world }

func (c contended) Lock(context.Context, Lock) error { return &LockedError{Holder: *c.lock} }
