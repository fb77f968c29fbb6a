package core

import "time"

// lastLanding is how long a write of interests can still be on its way. No invocation outlives its
// deadline, and the margin is for its last request and for the difference between clocks.
const lastLanding = longestInvocation + time.Minute

// AwaitsRecheck reports whether the record is due for nothing sooner than its Recheck.
func (r Record) AwaitsRecheck() bool { return !r.Recheck.IsZero() && r.Due.Equal(r.Recheck) }

// beginRecheck turns a Recheck that has come into a repair, which is owed until a run succeeds.
func (r *Record) beginRecheck(now time.Time) {
	if r.Recheck.IsZero() || now.Before(r.Recheck) {
		return
	}
	r.Recheck, r.Causes[repairCause] = time.Time{}, ""
}

// planRecheck keeps a record due until no write of its interests can land any more. They are not
// fenced, so a late one could otherwise hide changes for good. inDoubt says that one may be on its way.
func (r *Record) planRecheck(now time.Time, inDoubt bool) {
	if inDoubt && !r.Key.isFeed() {
		r.Recheck = now.Add(lastLanding)
	}
	if !r.Recheck.IsZero() && (r.Due.IsZero() || r.Due.After(r.Recheck)) {
		r.Due = r.Recheck
	}
}

// hasWritesInDoubt reports whether this run, or a holder that it took over from, may have a write of
// interests on its way.
func (r *Run) hasWritesInDoubt() bool { return r.record.Unsettled > 1 || r.straggles.Load() }
