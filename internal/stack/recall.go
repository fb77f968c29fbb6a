package stack

import (
	"context"
	"fmt"
	"time"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/program"
)

// memory is what a Stack keeps besides its journal.
type memory struct {
	// AwaitUntil says, by UID or request, when to stop waiting for the note on a Job that is not
	// there. It is zero once a note has said that the Job did not complete.
	AwaitUntil map[string]time.Time `json:"awaitUntil,omitempty"`
	Reached    progress             `json:"reached,omitzero"`
}

// recallExpiry finds the unfinished Jobs, and records those that a note shows to have completed.
func (p *pass) recallExpiry(ctx context.Context) error {
	state, err := core.OpenState[memory](p.Run, string(p.stack.UID))
	if err != nil {
		return err
	}
	// A pass that succeeds drops its notes, and with a newer one would go a Job's outcome.
	for subject, text := range p.Causes() {
		if err := format.Note.Check("the note on Job "+subject.Name, format.Note.VersionOf([]byte(text))); err != nil {
			return err
		}
	}
	earlier := state.Value.AwaitUntil
	state.Value = memory{AwaitUntil: map[string]time.Time{}, Reached: state.Value.Reached}
	e := &p.children.expiry
	e.memory, e.unfinished, e.unanswered = &state.Value, map[string]bool{}, map[engine.Identity]string{}

	for _, target := range p.program.Targets() {
		if !target.Expires || p.deleting() {
			continue
		}
		e.active = true
		node := p.entryFor(target)
		entry := p.engine.Entries[node]
		if record := e.recall(entry, earlier, func(job awaited) note { return p.noteOn(ctx, job) }); record != nil {
			entry.Record, entry.Open = record, nil
			if err := p.recordCompletion(ctx, node, entry); err != nil {
				return err
			}
		}
	}
	return state.Value.noteProgress(p.stack)
}

// entryFor names a node's entry, which has the former name if the node has just been renamed.
func (p *pass) entryFor(target program.Target) string {
	for name, entry := range p.engine.Entries {
		if entry.Record != nil && !entry.Record.PendingReplacement && entry.Record.Identity == target.Identity {
			return name
		}
	}
	return target.Node
}

// recall takes up the wait for an entry's Job, or returns its record if a note shows it to be spent.
func (e *expiry) recall(entry engine.Entry, earlier map[string]time.Time, noteOn func(awaited) note) *engine.Record {
	var (
		key string
		job awaited
	)
	switch op := entry.Open; {
	case op != nil && op.Action == engine.Create:
		key, job = op.Token+" "+op.Began.UTC().Format(time.RFC3339Nano), awaited{id: op.Identity, token: op.Token, since: op.Since}
		e.unanswered[op.Identity] = key
	case op != nil && op.Action == engine.Delete, entry.Record == nil, entry.Record.Expires, entry.Record.PendingReplacement:
		return nil
	default:
		key, job = entry.Record.ID, awaited{id: entry.Record.Identity, uid: entry.Record.ID, since: entry.Record.Since}
		e.unfinished[key] = true
	}
	n := noteOn(job)
	if !job.isMetBy(n) {
		if until, waiting := earlier[key]; waiting {
			e.memory.AwaitUntil[key] = until
		}
		return nil
	}
	e.memory.AwaitUntil[key] = time.Time{}
	if !n.Spent {
		return nil
	}
	record := engine.Record{Identity: job.id, ID: n.UID, Token: n.Token, Hash: n.Hash}
	if job.uid != "" {
		record = *entry.Record
	}
	record.Expires = true
	return &record
}

// recordCompletion writes even in a preview, as the note will not come again, unless there is no
// journal to add to.
func (p *pass) recordCompletion(ctx context.Context, node string, entry engine.Entry) error {
	p.engine.Entries[node] = entry
	if p.previewing() && p.rebuilt {
		return nil
	}
	if err := p.journal.Commit(ctx, map[string]engine.Entry{node: entry}); err != nil {
		return fmt.Errorf("record that node %s completed: %w", node, err)
	}
	return nil
}
