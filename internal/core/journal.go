package core

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lullops/lull/internal/format"
)

const (
	// MaxCommit is how many entries can change at once. DynamoDB's transaction takes one more
	// action, which checks the lease.
	MaxCommit = 99
	// maxEntry keeps the largest commit within a transaction's 4 MB.
	maxEntry = 32 << 10
)

// Journal is a record's child items: named entries, stored as JSON, for a reconciler whose
// memory is too large to rewrite whole before each effect. It must hold no secret.
type Journal[E any] struct {
	run   *Run
	owner string

	// flight is held during a write, and guards failure.
	flight  sync.Mutex
	failure error

	mu    sync.Mutex
	queue []*commit
}

// commit is one caller's change. An entry without data is dropped.
type commit struct {
	entries map[string]json.RawMessage
	done    bool
}

// OpenJournal reads the entries of the object with the given UID. It deletes those of any other
// object, so a recreated object inherits nothing. One entry of a newer format refuses them all.
func OpenJournal[E any](ctx context.Context, run *Run, uid string) (*Journal[E], map[string]E, error) {
	stored, err := run.inv.Store.Entries(ctx, run.Key)
	if err != nil {
		return nil, nil, fmt.Errorf("read the journal of %s: %w", run.Key, err)
	}
	entries := map[string]E{}
	var foreign []Entry
	for _, entry := range stored {
		if entry.Owner != uid {
			foreign = append(foreign, Entry{Owner: entry.Owner, Name: entry.Name})
			continue
		}
		what := "entry " + entry.Name + " of the journal of " + run.Key.String()
		if entries[entry.Name], err = format.Decode[E](format.Entry, what, entry.Data); err != nil {
			return nil, nil, err
		}
	}
	for some := range slices.Chunk(foreign, MaxCommit) {
		if err := run.commit(ctx, some); err != nil {
			return nil, nil, err
		}
	}
	return &Journal[E]{run: run, owner: uid}, entries, nil
}

// EraseJournal deletes all of a record's entries. A reconciler that keeps a journal calls it
// before it returns Retire.
func EraseJournal(ctx context.Context, run *Run) error {
	_, _, err := OpenJournal[json.RawMessage](ctx, run, "")
	return err
}

// Commit stores some entries and drops others, all or none. It fails with ErrLeaseLost if the
// record has another holder, so success is the licence for the effect that an entry announces.
//
// Commits made while another is in flight share the next write. After a failed write, whose
// outcome is unknown, every commit fails: the next run reads what is there.
func (j *Journal[E]) Commit(ctx context.Context, put map[string]E, drop ...string) error {
	c, err := j.encode(put, drop)
	if err != nil || len(c.entries) == 0 {
		return err
	}
	j.mu.Lock()
	j.queue = append(j.queue, c)
	j.mu.Unlock()

	j.flight.Lock()
	defer j.flight.Unlock()
	for !c.done && j.failure == nil {
		j.failure = j.writeNext(ctx)
	}
	if c.done {
		return nil
	}
	return j.failure
}

func (j *Journal[E]) encode(put map[string]E, drop []string) (*commit, error) {
	c := &commit{entries: map[string]json.RawMessage{}}
	for _, name := range drop {
		c.entries[name] = nil
	}
	for name, value := range put {
		data, err := format.Encode(format.Entry, value)
		if err != nil {
			return nil, fmt.Errorf("encode entry %s of the journal of %s: %w", name, j.run.Key, err)
		}
		if len(data) > maxEntry {
			return nil, fmt.Errorf("entry %s of the journal of %s has %d bytes, over the limit of %d", name, j.run.Key, len(data), maxEntry)
		}
		c.entries[name] = data
	}
	if len(c.entries) > MaxCommit {
		return nil, fmt.Errorf("a change to the journal of %s has %d entries, over the limit of %d", j.run.Key, len(c.entries), MaxCommit)
	}
	return c, nil
}

// writeNext writes as many of the waiting commits as fit in one transaction.
func (j *Journal[E]) writeNext(ctx context.Context) error {
	merged := map[string]json.RawMessage{}
	var taken []*commit
	j.mu.Lock()
	for len(j.queue) > 0 && len(merged)+len(j.queue[0].entries) <= MaxCommit {
		maps.Copy(merged, j.queue[0].entries)
		taken, j.queue = append(taken, j.queue[0]), j.queue[1:]
	}
	j.mu.Unlock()

	entries := make([]Entry, 0, len(merged))
	for name, data := range merged {
		entries = append(entries, Entry{Owner: j.owner, Name: name, Data: data})
	}
	if err := j.run.commit(ctx, entries); err != nil {
		return err
	}
	for _, c := range taken {
		c.done = true
	}
	return nil
}

func (r *Run) commit(ctx context.Context, entries []Entry) error {
	if err := r.inv.Store.Commit(ctx, r.Key, r.record.Lease, entries); err != nil {
		return fmt.Errorf("write the journal of %s: %w", r.Key, err)
	}
	return nil
}
