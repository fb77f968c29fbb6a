package engine

import (
	"context"
	"errors"

	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
)

// Caution is why changes need a person even under automatic approval. It ends with a plan that
// is empty, or an apply that is not cancelled.
type Caution string

const (
	// Adopted follows the first sight of a state that lull did not write.
	Adopted Caution = "adopted"
	// Restored follows `lull state restore`.
	Restored Caution = "restored"
	// Rewound follows the sight of an object that is older than lull last saw it.
	Rewound Caution = "rewound"
	// Cancelled follows `lull cancel`.
	Cancelled Caution = "cancelled"
	// DestroyCancelled is Cancelled for a destroy, and alone holds up a deletion.
	DestroyCancelled Caution = "destroyCancelled"
)

// Explain says in a sentence why a plan needs a person, or nothing if it does not.
func (c Caution) Explain(deleting bool) string {
	switch {
	case c == "", deleting && c != DestroyCancelled:
		return ""
	case c == Adopted:
		return "This is the first plan from a state that lull did not write"
	case c == Restored:
		return "The state was restored from an earlier version"
	case c == Rewound:
		return "The object has gone back to an earlier version, as when etcd is restored"
	}
	return "A run was cancelled"
}

// beware sets a caution, unless a person has already asked for one.
func (l *Ledger) beware(caution Caution) {
	if l.Caution == "" || l.Caution == Adopted {
		l.Caution = caution
	}
}

// NoteProgress takes in the object as it has just been read or written.
func (l *Ledger) NoteProgress(object rewind.Object) {
	now := rewind.Of(object)
	l.WentBack, l.Reached = l.WentBack || now.Before(l.Reached), now
}

// TakeWentBack reports, once, that the object has gone back in time, and sets a caution: its spec
// may undo what was applied since. Call it while no run is open, since a run's end lifts a caution.
func (l *Ledger) TakeWentBack() bool {
	wentBack := l.WentBack
	if l.WentBack = false; wentBack {
		l.beware(Rewound)
	}
	return wentBack
}

// noteForeignState takes in a version that someone else wrote. seen is the one before, if any.
func (s *Session) noteForeignState(ctx context.Context, seen *Seen, data []byte, version job.StateVersion) error {
	if (seen == nil || !seen.Version.Exists()) && !holdsNothing(data) {
		s.Ledger.beware(Adopted)
	}
	_, err := s.Store.Get(ctx, s.Owner.keptKey(keptRestores+version.Digest), job.MaxDocument)
	if errors.Is(err, blob.ErrNotFound) {
		return nil
	}
	if err == nil {
		s.Ledger.beware(Restored)
	}
	return err
}

// reviseCaution takes in a run that has ended, once its plan is in the ledger.
func (l *Ledger) reviseCaution(run *Run) {
	outcome := run.Outcome
	inStep := run.Action == job.Plan && outcome.Verdict == Succeeded && l.Plan == nil
	switch {
	case inStep, run.Applied():
		l.Caution, l.Proposal = "", nil
	case outcome.CancelledBy != "":
		// No approval that was given so far may start it again.
		l.Caution, l.Proposal, l.Offer = Cancelled, nil, nil
		if run.Destroy {
			l.Caution = DestroyCancelled
		}
		if run.Action == job.Apply {
			l.Plan = nil
		}
	case run.Action == job.Apply && outcome.Verdict != Abandoned:
		l.Caution, l.Proposal = "", nil
	}
}
