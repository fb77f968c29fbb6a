package core

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// maxSeen bounds an interest's item. A larger selection wakes for every change in its scope.
const maxSeen = 500

// Watch declares interests. Call it before reading the subjects, so that no change can fall
// between the read and the declaration, and then report what was read with Saw. Subjects
// declared together cost one write; those declared by the last run usually cost none.
//
// When the run succeeds, the interests that it did not declare are dropped.
func (r *Run) Watch(ctx context.Context, subjects ...Subject) error {
	return r.WatchSpecs(ctx, nil, subjects...)
}

// WatchSpecs is Watch for specs, which will be reported with SawSpec, and for others in the same write.
func (r *Run) WatchSpecs(ctx context.Context, specs []Subject, others ...Subject) error {
	subjects := slices.Concat(others, specs)
	for _, subject := range subjects {
		if err := subject.checkSize(); err != nil {
			return err
		}
	}
	var put []Interest
	r.mu.Lock()
	for i, subject := range subjects {
		if _, declared := r.interests[subject]; declared {
			continue
		}
		r.interests[subject] = Interest{Reader: r.Key, Subject: subject}
		if r.needsDeclaring(subject) {
			put = append(put, r.inv.sightings.declaration(r.Key, subject, i >= len(others)))
		}
	}
	r.mu.Unlock()
	if len(put) == 0 {
		return nil
	}

	err := r.inv.announce(ctx, put)
	if err == nil {
		err = r.writeInterests(ctx, put, nil)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, interest := range put {
		r.record.Interests[interest.Subject], r.declaredAt[interest.Subject] = interest.digest(), time.Now()
		if err != nil {
			delete(r.interests, interest.Subject)
			r.record.Interests[interest.Subject] = digestAbsent // Perhaps stored: declare or drop it next time.
		}
	}
	if err != nil {
		return fmt.Errorf("declare interests: %w", err)
	}
	return nil
}

func (r *Run) writeInterests(ctx context.Context, put, drop []Interest) error {
	straggles, err := r.inv.interests.write(ctx, put, drop)
	if straggles {
		r.straggles.Store(true)
	}
	return err
}

// needsDeclaring reports whether the stored interest could hide a change during this run. A
// version never comes back, but an absence or a selection can return to what was last seen.
func (r *Run) needsDeclaring(subject Subject) bool {
	digest, stored := r.record.Interests[subject]
	if !stored || r.Recovered {
		return true
	}
	return digest == digestAbsent || subject.IsSelector() && digest != digestUnread
}

// Fresh is the time after which a read of a watched subject must have begun for this run to
// share it. An earlier read could miss a change that the feed has already passed.
func (r *Run) Fresh(subject Subject) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at, declaredNow := r.declaredAt[subject]; declaredNow {
		return at
	}
	return r.Due
}

// Saw records the versions that the run read or wrote, which will therefore not wake it.
// Only the record's own object may be reported without Watch: the feed always marks that.
func (r *Run) Saw(subject Subject, seen Versions) { r.saw(Interest{Subject: subject, Seen: seen}) }

// SawSpec is Saw for a reader that only cares for the spec, with spec versions.
func (r *Run) SawSpec(subject Subject, seen Versions) {
	r.saw(Interest{Subject: subject, Seen: seen, SpecOnly: true})
}

func (r *Run) saw(interest Interest) {
	interest.Reader = r.Key
	if len(interest.Seen) > maxSeen {
		interest.Seen = nil
	}
	r.inv.sightings.note(interest)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.interests[interest.Subject] = interest
}

// KeepInterests keeps the interests of earlier runs too. A run that finds nothing to do, and
// so does not read all its sources, calls it. A failed run always keeps them.
func (r *Run) KeepInterests() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keepInterests = true
}

// interestChanges compares what the run declared with what is stored.
func (r *Run) interestChanges(retiring bool) (put, drop []Interest, digests map[Subject]string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	digests = map[Subject]string{}
	if !retiring {
		for subject, interest := range r.interests {
			digests[subject] = interest.digest()
			if r.Recovered || digests[subject] != r.record.Interests[subject] {
				put = append(put, interest)
			}
		}
	}
	for subject, digest := range r.record.Interests {
		if _, declared := digests[subject]; declared {
			continue
		}
		if retiring || !r.keepInterests {
			drop = append(drop, Interest{Reader: r.Key, Subject: subject})
			continue
		}
		if r.Recovered { // The last holder may have dropped it.
			put, digest = append(put, Interest{Reader: r.Key, Subject: subject}), digestUnread
		}
		digests[subject] = digest
	}
	// A holder that was killed leaves interests that the record does not list. They show
	// themselves by waking it.
	for subject := range r.record.Causes {
		_, listed := r.record.Interests[subject]
		_, declared := digests[subject]
		if !listed && !declared && !r.Key.isFeed() && subject != requestCause && subject != repairCause {
			drop = append(drop, Interest{Reader: r.Key, Subject: subject})
		}
	}
	return put, drop, digests
}

type heardKey struct {
	subject Subject
	object  Object
}

// hear offers a change to a run in this process, and reports whether that settles it. Most such
// changes are the run's own writes, which it has not yet had the chance to put on record. The
// offer is as durable as a mark: if the process dies, the unreleased record is still due.
func (r *Run) hear(subject Subject, change Change) (settled bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return !r.isNews(subject, change)
	}
	select {
	case <-r.leaseOver: // A successor may have read the object and released the record already.
		return false
	default:
		r.heard[heardKey{subject, change.Object}] = change
		return true
	}
}

// finish ends the run's reading and returns what it heard but did not see.
func (r *Run) finish() Causes {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	missed := Causes{}
	for key, change := range r.heard {
		if r.isNews(key.subject, change) {
			missed[key.subject] = ""
		}
	}
	return missed
}

func (r *Run) isNews(subject Subject, change Change) bool {
	interest, declared := r.interests[subject]
	return !declared || interest.wokenBy(change) && !interest.outdates(change)
}
