package stack

import (
	"time"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/stack/engine"
)

const (
	// noteDelay is how long the feed has to say how a Job ended.
	noteDelay = 3 * core.Tick

	reasonOutcomeUnknown = "OutcomeUnknown"
)

// expiry keeps a Job from running twice. One with a TTL can complete and be removed between two
// passes, and then the feed's copy of it is the only one. So such Jobs, and nothing else of a
// Stack's, are watched whole.
type expiry struct {
	// active says that the spec has a Job with a TTL.
	active bool
	// unfinished has the UIDs of those that were not seen to complete.
	unfinished map[string]bool
	// unanswered maps those whose create is open to a key for that very request.
	unanswered map[engine.Identity]string
	// untraced says that the API server could not be asked about one of them, and may yet answer.
	untraced bool
	memory   *memory
}

func (e *expiry) follows(id engine.Identity) bool {
	return e.active && id.Group == "batch" && id.Kind == "Job"
}

// await returns when the wait for a note ends, and starts it if need be.
func (e *expiry) await(key string, now time.Time) time.Time {
	if _, waiting := e.memory.AwaitUntil[key]; !waiting {
		e.memory.AwaitUntil[key] = now.Add(noteDelay)
	}
	return e.memory.AwaitUntil[key]
}

func awaitingNote() error {
	return &engine.Refusal{Reason: reasonOutcomeUnknown, Message: "the Job is not there, and the change feed has yet to say whether it completed", Cure: engine.CureRetry}
}

// found notes that an open create has its Job, which may yet vanish before the node's turn.
func (e *expiry) found(id engine.Identity, uid string) {
	if _, open := e.unanswered[id]; open {
		delete(e.unanswered, id)
		e.unfinished[uid] = true
	}
}

// missed keeps a create open if its Job is not there, unless that is known not to have completed:
// it may have come and gone.
func (e *expiry) missed(id engine.Identity, now time.Time) error {
	request, open := e.unanswered[id]
	if !open {
		return nil
	}
	return e.verdict(request, now, "the Job's create got no answer, and nothing shows whether it ran: "+
		"remove the node from the spec or, to run the Job, rename the node")
}

// mayRepeat lets a Job that has vanished be created again only if it is known not to have completed.
func (e *expiry) mayRepeat(uid string, now time.Time) error {
	if !e.unfinished[uid] {
		return nil
	}
	return e.verdict(uid, now, "the Job is gone, and nothing shows whether it completed: "+
		"remove the node from the spec or, to run the Job again, change its template, as by adding an annotation")
}

// verdict is nil if a Job is known not to have completed. Silence is no proof, so a wait ends in a stall.
func (e *expiry) verdict(key string, now time.Time, unknown string) error {
	switch until := e.await(key, now); {
	case until.IsZero():
		return nil
	case now.Before(until) || e.untraced:
		return awaitingNote()
	default:
		return &engine.Refusal{Reason: reasonOutcomeUnknown, Message: unknown}
	}
}
