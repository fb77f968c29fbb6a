package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lullops/lull/internal/runner/job"
)

// lockOwner is the Who of the engine's locks.
const lockOwner = "lull"

// TakenByLull reports whether the lock is that of one of lull's runs.
func (l Lock) TakenByLull() bool { return l.Who == lockOwner }

// inputs is a job with what it reads: new objects, and copies of stored ones.
type inputs struct {
	request Request
	job     job.Job
	put     map[string][]byte
	copied  map[string]string
	// base is the digest of the only state that the job may start from.
	base *string
	// build is set for a job on CodeBuild, whose first credentials are in renewal.
	build   *Build
	renewal job.Renewal
}

// pin adds an input that the store already has, if it has a digest.
func (in inputs) pin(name, from, digest string) {
	if digest != "" {
		in.job.Inputs[name], in.copied[name] = digest, from
	}
}

// admit reports whether a run can start, and writes nothing if it cannot. A
// lock that one of this owner's runs holds makes that run the open one: the
// ledger was lost, or the object recreated, while it ran.
func (s *Session) admit(ctx context.Context, ref StateRef, needsLock bool) (bool, error) {
	if open := s.Ledger.Open; open != nil {
		return false, fmt.Errorf("run %s is still open", open.ID)
	}
	holder, err := s.backend(ref).Holder(ctx)
	switch {
	case err != nil:
		return false, err
	case s.owns(holder):
		return false, s.reopen(ctx, ref, holder)
	case holder != nil && needsLock:
		return false, &LockedError{Holder: *holder}
	}
	_, _, err = s.trustedState(ctx, ref)
	return err == nil, err
}

// FindRun makes a run that holds a state's lock the open one, if it is this
// owner's. Plan and Apply do so themselves; call it when the ledger was lost.
func (s *Session) FindRun(ctx context.Context, ref StateRef) error {
	holder, err := s.backend(ref).Holder(ctx)
	if err != nil || !s.owns(holder) {
		return err
	}
	return s.reopen(ctx, ref, holder)
}

func (s *Session) owns(lock *Lock) bool {
	return lock != nil && lock.Path == s.Owner.Prefix(lock.ID) && !strings.ContainsAny(lock.ID, "/.")
}

func (s *Session) reopen(ctx context.Context, ref StateRef, lock *Lock) error {
	build, err := s.findBuild(ctx, lock.Path)
	if err != nil {
		return err
	}
	s.Ledger.Plan, s.Ledger.Review = nil, nil
	s.Ledger.Open = &Run{ID: lock.ID, Action: job.Action(lock.Operation), State: ref, Recorded: lock.Created, Build: build, Started: build != nil}
	return s.Save(ctx)
}

// start records a run, and only then takes the lock and starts the runner.
func (s *Session) start(ctx context.Context, run *Run, in inputs) error {
	s.christen(run)
	if run.Action == job.Plan {
		s.Ledger.Review = nil
	}
	run.Destroy, run.Build = in.job.Module.Options.Destroy, in.build
	if run.State.External {
		in.job.ForceUnlock, run.Unlock = s.Ledger.Unlock, s.Ledger.Unlock
	}
	s.Ledger.Open, s.Ledger.Plan, s.Ledger.Unlock = run, nil, ""
	return s.recordAndLaunch(ctx, run, in)
}

func (s *Session) christen(run *Run) {
	run.Recorded = s.Now().UTC()
	run.ID = run.Recorded.Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:10])
	if s.Labels != nil {
		run.Labels = s.Labels(run.Action)
	}
}

func (s *Session) recordAndLaunch(ctx context.Context, run *Run, in inputs) error {
	if err := s.Save(ctx); err != nil {
		return fmt.Errorf("record the run: %w", err)
	}
	if err := s.launch(ctx, run, in); err != nil {
		// Give the lock back now. If that fails too, the next Poll does it.
		_, cleanup := s.Poll(ctx)
		return errors.Join(err, cleanup)
	}
	run.Started = true
	return nil
}

func (s *Session) launch(ctx context.Context, run *Run, in inputs) error {
	prefix := s.Owner.Prefix(run.ID)
	if run.Action == job.Apply || !in.job.Module.Options.NoLock {
		if err := s.backend(run.State).Lock(ctx, s.lockOf(run)); err != nil {
			return err
		}
	}
	if err := s.handOverState(ctx, run, in); err != nil {
		return err
	}
	in.job.Format, in.job.Action, in.job.TimeoutSeconds = job.Current(), run.Action, int(s.limitsOf(run.Build).work.Seconds())
	in.job.Renews = run.Build != nil
	event, err := s.stage(ctx, prefix, in)
	if err != nil {
		return err
	}
	if run.Build != nil {
		return s.startBuild(ctx, run)
	}
	if err := s.Executor.Start(ctx, run.ID, s.Owner.tenantFor(run.Action), event); err != nil {
		return fmt.Errorf("start the runner: %w", err)
	}
	return nil
}

func (s *Session) lockOf(run *Run) Lock {
	return Lock{ID: run.ID, Operation: string(run.Action), Who: lockOwner, Created: run.Recorded, Path: s.Owner.Prefix(run.ID)}
}

// handOverState adds the state to a run's inputs, and keeps a copy of a version
// that someone else wrote.
func (s *Session) handOverState(ctx context.Context, run *Run, in inputs) error {
	state, version, err := s.trustedState(ctx, run.State)
	switch {
	case err != nil:
		return err
	case in.base != nil && *in.base != version.Digest:
		return ErrStalePlan
	case !version.Exists():
		return nil
	}
	in.put[job.InputState] = state
	if seen := s.Ledger.Seen; seen.Copy == "" {
		key := s.Owner.archiveKey(run.ID + SuffixFound)
		if err := s.Store.Put(ctx, key, state); err != nil {
			return err
		}
		seen.Copy = key
	}
	return nil
}

// stage writes a job and its inputs, and gets the runner's access to them. A
// build is handed that later.
func (s *Session) stage(ctx context.Context, prefix string, in inputs) (event job.Event, err error) {
	group, ctx := errgroup.WithContext(ctx)
	for name, data := range in.put {
		in.job.Inputs[name] = job.Digest(data)
		group.Go(func() error { return s.Store.Put(ctx, prefix+name, data) })
	}
	for name, from := range in.copied {
		group.Go(func() error { return s.Store.Copy(ctx, from, prefix+name) })
	}
	stored := storedRequest{Format: job.Current(), Request: in.request, Inputs: in.job.Inputs}
	group.Go(func() error { return job.Write(ctx, s.Store, prefix+requestKey, stored) })
	group.Go(func() error { return job.Write(ctx, s.Store, prefix+job.JobKey, in.job) })
	group.Go(func() error { return s.stageCancellation(ctx, prefix) })
	group.Go(func() (err error) {
		if in.build != nil {
			return job.Write(ctx, s.Store, prefix+job.InputRenewal, in.renewal)
		}
		event, err = s.Grant(ctx, prefix)
		return err
	})
	err = group.Wait()
	return event, err
}
