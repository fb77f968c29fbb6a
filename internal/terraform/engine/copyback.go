package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/lullops/lull/internal/runner/job"
)

var errLockLost = errors.New("its lock was released by someone else meanwhile, so lull will compare it again")

// copyBack writes a run's last snapshot to the state of record, but only over
// the content that the run started from. Otherwise both are kept. With an
// external state, a snapshot is one that tofu failed to save, and is only kept.
func (s *Session) copyBack(ctx context.Context, run *Run) error {
	prefix := s.Owner.Prefix(run.ID)
	snapshot, version, err := s.lastSnapshot(ctx, prefix)
	if err != nil || snapshot == nil {
		return err
	}
	started, err := job.Read[job.Job](ctx, s.Store, prefix+job.JobKey)
	if err != nil {
		return err
	}
	seen := &Seen{State: run.State, Version: version, Copy: s.Owner.archiveKey(run.ID)}
	if err := s.Store.Put(ctx, seen.Copy, snapshot); err != nil || run.State.External {
		return err
	}
	copied, err := s.copyOver(ctx, run, started.Inputs[job.InputState], snapshot, version)
	if err != nil && !errors.Is(err, ErrBackendGone) {
		return fmt.Errorf("copy the state from %s to %s: %w", seen.Copy, run.State, err)
	}
	seen.Diverged, s.Ledger.Seen = !copied, seen
	return nil
}

// copyOver reports whether the backend now has the snapshot. base is the digest that it may replace.
//
// Whoever forces the lock open may read the state before the copy and write it afterwards, and that
// would pass for a later apply. So a copy counts only if the run held the lock from the comparison
// to the end, and it waits for anyone else who holds it.
func (s *Session) copyOver(ctx context.Context, run *Run, base string, snapshot []byte, version job.StateVersion) (bool, error) {
	backend := s.Backend(run.State)
	err := checkHeld(ctx, backend, run)
	if errors.Is(err, errLockLost) {
		err = s.lockAgain(ctx, backend, run)
	}
	if locked, ok := errors.AsType[*LockedError](err); ok {
		return false, errors.New(locked.Error() + ", so the copy waits; if that holder is gone, use `lull state unlock`")
	}
	// A namespace that is being deleted loses its Lease, and may still have its Secret.
	lockless := errors.Is(err, ErrBackendGone)
	if err != nil && !lockless {
		return false, err
	}
	stillHeld := func(ctx context.Context) error {
		if lockless {
			return nil
		}
		return checkHeld(ctx, backend, run)
	}

	stored, current, err := identify(ctx, backend)
	unreadable := errors.Is(err, ErrUnreadable)
	switch {
	case err != nil && !unreadable:
		return false, err
	case current == version && run.Overwrites == "":
		return true, nil
	case current == version: // The parts of a larger state may be left.
	case !unreadable && current.Digest == base, unreadable && stored.Version == run.Overwrites:
	default:
		return false, nil
	}
	err = backend.Write(ctx, snapshot, stored.Version, func(ctx context.Context) error {
		run.Overwrites = stored.Version
		if err := s.Save(ctx); err != nil {
			return err
		}
		return stillHeld(ctx)
	})
	if err == nil {
		err = stillHeld(ctx)
	}
	return err == nil, err
}

// lockAgain first proves the lease. To a holder that was frozen, the lock of a run that its successor
// has settled looks forced open, and taking it would have that run opened and settled once more.
func (s *Session) lockAgain(ctx context.Context, backend Backend, run *Run) error {
	if err := s.Save(ctx); err != nil {
		return err
	}
	return backend.Lock(ctx, s.lockOf(run))
}

func checkHeld(ctx context.Context, backend Backend, run *Run) error {
	holder, err := backend.Holder(ctx)
	if err == nil && (holder == nil || holder.ID != run.ID) {
		return errLockLost
	}
	return err
}

// lastSnapshot returns the newest state that a run uploaded, or nil.
func (s *Session) lastSnapshot(ctx context.Context, prefix string) ([]byte, job.StateVersion, error) {
	keys, err := s.Store.List(ctx, prefix+job.SnapshotDir)
	if err != nil || len(keys) == 0 {
		return nil, job.StateVersion{}, err
	}
	key := keys[len(keys)-1]
	object, err := s.Store.Get(ctx, key, job.MaxState)
	if err != nil {
		return nil, job.StateVersion{}, err
	}
	version, err := job.IdentifyState(object.Data)
	if err != nil {
		return nil, version, fmt.Errorf("snapshot %s: %w; delete it to use the one before", key, err)
	}
	return object.Data, version, nil
}
