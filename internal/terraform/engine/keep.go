package engine

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
)

// memo is the part of a ledger whose loss could do harm.
type memo struct {
	job.Format
	Seen    *Seen        `json:"seen,omitempty"`
	Hold    *Hold        `json:"hold,omitempty"`
	Caution Caution      `json:"caution,omitempty"`
	Reached rewind.Point `json:"reached,omitzero"`
}

// preserve copies what outlives a run out of its prefix.
func (s *Session) preserve(ctx context.Context, run *Run, result job.Result) error {
	verdict, ledger := run.Outcome.Verdict, s.Ledger
	if verdict == Abandoned && !run.Started && run.Outcome.CancelledBy == "" {
		return nil
	}
	inStep := verdict == Succeeded && result.Saved == nil
	// Even a failed apply may have made resources, which only its source can destroy.
	applied := run.Action == job.Apply && verdict != Abandoned && verdict != Expired
	// A destroy keeps what is there, so that its retries can use it.
	keepsRequest := (inStep || applied) && (ledger.Kept == nil || !run.Destroy && (run.Remote || !ledger.Kept.SameInputs(run.Origin)))
	entry := PastRun{Format: job.Current(), Run: *run, UID: s.Owner.UID, Settled: s.Now().UTC()}

	group, inGroup := errgroup.WithContext(ctx)
	keep := func(from, to string) {
		group.Go(func() error {
			// No retry would bring the file back, and the run's lock waits for this.
			if err := s.Store.Copy(inGroup, s.Owner.Prefix(run.ID)+from, s.Owner.keptKey(to)); !errors.Is(err, blob.ErrNotFound) {
				return err
			}
			return nil
		})
	}
	group.Go(func() error { return job.Write(inGroup, s.Store, s.Owner.historyKey(run.ID), entry) })
	if inStep || run.Action == job.Apply {
		group.Go(func() error {
			guards := memo{Format: job.Current(), Seen: ledger.Seen, Hold: ledger.Hold, Caution: ledger.Caution, Reached: ledger.Reached}
			return job.Write(inGroup, s.Store, s.Owner.keptKey(keptMemo), guards)
		})
	}
	for from, to := range filesToKeep(run, inStep, keepsRequest) {
		keep(from, to)
	}
	if keepsRequest && run.downloads() {
		group.Go(func() error { return s.keepDownloadedRequest(inGroup, run.ID, result.Planned.Source) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if ledger.HasOutputs = ledger.HasOutputs || inStep; keepsRequest {
		ledger.Kept = &run.Origin
	}
	return nil
}

// filesToKeep maps a run's files to the names under which they are kept.
func filesToKeep(run *Run, inStep, keepsRequest bool) map[string]string {
	files := map[string]string{}
	if inStep {
		files[job.OutputsKey] = keptOutputs
	}
	if inStep && run.State.External {
		files[job.PulledKey] = keptState
	}
	if keepsRequest && run.downloads() {
		files[job.SourceKey] = keptSource
	} else if keepsRequest {
		files[requestKey], files[job.InputSource] = keptRequest, keptSource
	}
	return files
}

// Discard removes the inputs, source and outputs that were kept for an object
// that is gone. Its states, history and guards stay, in case it is restored.
func (s *Session) Discard(ctx context.Context) error {
	for _, name := range []string{keptRequest, keptSource, keptOutputs} {
		if err := s.Store.Delete(ctx, s.Owner.keptKey(name)); err != nil {
			return err
		}
	}
	return nil
}

// Recover restores an empty ledger's guards from the store, and reports whether
// it had any. A front end calls it for each object that it has no record of.
func (s *Session) Recover(ctx context.Context) (bool, error) {
	kept, err := job.Read[memo](ctx, s.Store, s.Owner.keptKey(keptMemo))
	if errors.Is(err, blob.ErrNotFound) {
		return false, nil
	}
	s.Ledger.Seen, s.Ledger.Hold, s.Ledger.Caution = kept.Seen, kept.Hold, kept.Caution
	s.Ledger.WentBack = s.Ledger.WentBack || s.Ledger.Reached != rewind.Point{} && s.Ledger.Reached.Before(kept.Reached)
	return err == nil, err
}

// Outputs describes the state as the last apply or empty plan left it. It is
// nil if there has been neither.
func (s *Session) Outputs(ctx context.Context) (*job.Outputs, error) {
	if !s.Ledger.HasOutputs {
		return nil, nil
	}
	outputs, err := job.Read[job.Outputs](ctx, s.Store, s.Owner.keptKey(keptOutputs))
	if errors.Is(err, blob.ErrNotFound) {
		return nil, nil
	}
	return &outputs, err
}

// LastApplied returns the request that was last applied, or found to need no
// apply, with its own source. It is nil if there has been none.
func (s *Session) LastApplied(ctx context.Context) (*Request, error) {
	kept, err := job.Read[storedRequest](ctx, s.Store, s.Owner.keptKey(keptRequest))
	if errors.Is(err, blob.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	kept.Source = func(ctx context.Context) ([]byte, error) {
		key := s.Owner.keptKey(keptSource)
		source, err := s.Store.Get(ctx, key, job.MaxSource)
		if err == nil && job.Digest(source.Data) != kept.Inputs[job.InputSource] {
			err = fmt.Errorf("%s is not the source that was last applied", key)
		}
		return source.Data, err
	}
	return &kept.Request, nil
}
