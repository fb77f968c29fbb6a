package stack

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/program"
	"github.com/lullops/lull/internal/stack/provider"
	"github.com/lullops/lull/internal/stack/rules"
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

// memory is what a Stack keeps besides its journal.
type memory struct {
	// AwaitUntil says, by UID or request, when to stop waiting for the note on a Job that is not
	// there. It is zero once a note has said that the Job did not complete.
	AwaitUntil map[string]time.Time `json:"awaitUntil,omitempty"`
	Reached    progress             `json:"reached,omitzero"`
}

// note is how a Job ended.
type note struct {
	UID   string `json:"uid"`
	Spent bool   `json:"spent,omitempty"`
	// Token and Hash are the tag's, for a Job whose UID never reached the journal.
	Token string `json:"token,omitempty"`
	Hash  string `json:"hash,omitempty"`
}

// remains implements feed.Remains.
func remains(_ context.Context, _ *cluster.Client, job *unstructured.Unstructured) (string, error) {
	encoded, err := format.Encode(format.Note, noteOf(job))
	return string(encoded), err
}

func noteOf(job *unstructured.Unstructured) note {
	tag := provider.ClaimedTag(job)
	return note{
		UID: string(job.GetUID()), Spent: rules.IsSpent(job), Token: cluster.Truncate(tag.Token, 64), Hash: cluster.Truncate(tag.Hash, 64),
	}
}

// awaited is a Job whose end is not on record.
type awaited struct {
	id engine.Identity
	// uid is empty if the create got no answer, and then the Job is known by its token.
	uid, token string
	// since is a resourceVersion from before the create, if one is known.
	since string
}

func (a awaited) isMetBy(n note) bool {
	if a.uid == "" {
		return n.Token == a.token
	}
	return n.UID == a.uid
}

func watchedWhole(id engine.Identity) cluster.Ref {
	ref := provider.Ref(id)
	ref.Kind.Label = provider.LabelStack
	return ref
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

// noteOn says how a Job ended, as the feed has just seen it or the API server remembers. Otherwise it is zero.
func (p *pass) noteOn(ctx context.Context, job awaited) note {
	text, _ := p.Cause(watchedWhole(job.id))
	if n, err := format.Decode[note](format.Note, "the note", []byte(text)); err == nil && job.isMetBy(n) {
		return n
	}
	n, err := p.trace(ctx, job)
	if err != nil {
		p.Log.Warn("Job not traced", "job", job.id.Name, "error", err)
		p.children.expiry.untraced = true
	}
	return n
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
