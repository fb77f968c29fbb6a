package stack

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/stack/engine"
)

func TestAJobThatIsNotThereRunsAgainOnlyIfItDidNotComplete(t *testing.T) {
	id := engine.Identity{Group: "batch", Kind: "Job", Name: "j"}
	recorded := engine.Entry{Record: &engine.Record{Identity: id, ID: "uid"}}
	unanswered := engine.Entry{Open: &engine.Operation{Action: engine.Create, Identity: id, Token: "token"}}
	for name, tc := range map[string]struct {
		entry engine.Entry
		// note comes at the first pass. The second is after the feed has had its time.
		note          note
		first, second string
	}{
		"it completed":                {recorded, note{UID: "uid", Spent: true}, "done", "done"},
		"it did not complete":         {recorded, note{UID: "uid"}, "create", "create"},
		"the feed cannot say":         {recorded, note{}, "wait", "stall"},
		"the note is of another":      {recorded, note{UID: "other", Spent: true}, "wait", "stall"},
		"a lost create completed":     {unanswered, note{UID: "uid", Token: "token", Spent: true}, "done", "done"},
		"a lost create was deleted":   {unanswered, note{UID: "uid", Token: "token"}, "create", "create"},
		"a lost create never arrived": {unanswered, note{Token: "token"}, "create", "create"},
		"a lost create left no trace": {unanswered, note{UID: "old", Token: "older", Spent: true}, "wait", "stall"},
	} {
		entry, remembered := tc.entry, map[string]time.Time{}
		pass := func(n note, now time.Time) string {
			e := expiry{unfinished: map[string]bool{}, unanswered: map[engine.Identity]string{}, memory: &memory{AwaitUntil: map[string]time.Time{}}}
			if record := e.recall(entry, remembered, func(awaited) note { return n }); record != nil {
				entry = engine.Entry{Record: record}
			}
			remembered = e.memory.AwaitUntil
			refusal, refused := errors.AsType[*engine.Refusal](errors.Join(e.missed(id, now), e.mayRepeat("uid", now)))
			switch {
			case entry.Record != nil && entry.Record.Expires:
				return "done"
			case !refused:
				return "create"
			case refusal.Cure == engine.CureRetry:
				return "wait"
			}
			return "stall"
		}
		now := time.Now()
		assert.Equal(t, []string{tc.first, tc.second}, []string{pass(tc.note, now), pass(note{}, now.Add(noteDelay))}, name)
	}
}

func TestAfterOneFailedTraceAPassAsksNoMoreAndEveryJobWaits(t *testing.T) {
	p := pass{children: &children{}} // It has no client to ask.
	e := &p.children.expiry
	e.untraced, e.unfinished = true, map[string]bool{"uid": true}
	e.memory = &memory{AwaitUntil: map[string]time.Time{"uid": time.Now().Add(-time.Hour)}}
	n, err := p.trace(t.Context(), awaited{uid: "uid", since: "1"})
	assert.NoError(t, err)
	assert.Zero(t, n)
	assert.Equal(t, awaitingNote(), e.mayRepeat("uid", time.Now()))
}
