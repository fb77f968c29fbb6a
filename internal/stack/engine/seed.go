package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
)

// seeding names an entry that exists while a Seed of several writes is under way. No node can
// have this name.
const seeding = "#seeding"

// NeedsSeed says that the journal is empty or that a Seed was cut short. The caller then looks
// for objects that bear the Stack's UID and passes them, if any, to Seed.
func (e *Engine[M]) NeedsSeed() bool {
	_, cutShort := e.Entries[seeding]
	return cutShort || len(e.Entries) == 0
}

// Found is an object that bears the Stack's UID and a tag.
type Found struct {
	Identity Identity
	ID       string
	Tag      Tag
}

// Seed rebuilds a lost journal from the objects' tags, and sets Entries. Edges that lead nowhere
// or close a cycle are left out. Tags that cannot be used, such as two for one node, are a
// *Refusal, and nothing is written. With a nil Store it only sets Entries, for a preview.
func (e *Engine[M]) Seed(ctx context.Context, found []Found) error {
	if !e.NeedsSeed() {
		return errors.New("the journal is not lost, so it cannot be seeded")
	}
	if err := checkVersions(e.Entries); err != nil {
		return err
	}
	entries, err := entriesOf(found)
	if err != nil {
		return err
	}
	j := newJournal(e.Store, e.Entries)
	if err := j.replaceAll(ctx, entries); err != nil {
		return err
	}
	e.Entries = j.entries
	return nil
}

// entriesOf turns tags into entries that keep the invariants.
func entriesOf(found []Found) (map[string]Entry, error) {
	entries := map[string]Entry{}
	seen := map[Identity]bool{}
	for _, f := range found {
		if err := f.check(); err != nil {
			return nil, err
		}
		if other, ok := entries[f.Tag.Node]; ok || seen[f.Identity] {
			rival := f.Identity
			if ok {
				rival = other.Record.Identity
			}
			return nil, refuse(ReasonOwnershipConflict, "%s and %s are both marked as node %s: remove lull's marks from the copy", rival, f.Identity, f.Tag.Node)
		}
		seen[f.Identity] = true
		entries[f.Tag.Node] = Entry{
			Dependencies: sortedSet(f.Tag.Dependencies), Protect: f.Tag.Protect, Retain: f.Tag.Retain,
			Record: recordOf(f.Identity, f.ID, f.Tag),
		}
	}
	rank := ranks(orderOf(entries))
	for name, entry := range entries {
		entry.Dependencies = slices.DeleteFunc(entry.Dependencies, func(dependency string) bool {
			position, recorded := rank[dependency]
			return !recorded || position >= rank[name]
		})
		entries[name] = entry
	}
	return entries, nil
}

func (f Found) check() error {
	const maxText = 256
	tag := f.Tag
	if err := checkTag(f.Identity, &tag); err != nil {
		return err
	}
	if f.ID == "" || tag.Token == "" || len(tag.Token)+len(tag.Hash) > maxText || !validName.MatchString(tag.Node) ||
		len(tag.Dependencies) > MaxDependencies || triggerBytes(tag.Triggers) > MaxTriggerBytes {
		return refuse(ReasonOwnershipConflict, "the marks on %s were not written by lull: remove them", f.Identity)
	}
	return nil
}

// replaceAll makes the journal hold exactly these entries. Dependencies are written first and
// dropped last, so that no edge dangles between two writes.
func (j *journal) replaceAll(ctx context.Context, entries map[string]Entry) error {
	if len(j.entries) == 0 && len(entries) <= maxCommit {
		return j.commit(ctx, entries)
	}
	stale := slices.DeleteFunc(orderOf(j.entries), func(name string) bool {
		_, kept := entries[name]
		return kept || name == seeding
	})
	slices.Reverse(stale)
	if err := j.put(ctx, seeding, Entry{}); err != nil {
		return err
	}
	if err := j.putAll(ctx, orderOf(entries), entries); err != nil {
		return err
	}
	for names := range slices.Chunk(append(stale, seeding), maxCommit) {
		if err := j.commit(ctx, nil, names...); err != nil {
			return err
		}
	}
	return nil
}

// orderOf lists entries with dependencies first.
func orderOf(entries map[string]Entry) []string {
	order, _ := dependenciesFirst(slices.Sorted(maps.Keys(entries)), func(name string) []string { return entries[name].Dependencies })
	return order
}
