package simulation

import (
	"context"
	"slices"
	"strconv"

	"github.com/lullops/lull/internal/core"
)

// cursor is the model feed's state.
type cursor struct{ Version int }

// Follow is package feed in small: it resumes from a cursor, and compares a list if that has
// expired. It lacks the hourly list, which would hide a lost mark.
func (p *process) Follow(ctx context.Context, pass *core.Pass) error {
	c := p.world.clusters[pass.Key.Cluster]
	state, err := core.OpenState[cursor](pass.Run, c.name)
	if err == nil {
		err = p.reach(ctx, c, func() {})
	}
	if err != nil {
		return err
	}
	if pass.Recovered {
		p.count("feed taken over")
	}
	pass.Following(ctx, []string{things, sources})
	for {
		more, err := p.catchUp(ctx, pass, c, &state.Value)
		if err != nil || !pass.Lingers {
			return err
		}
		if err := state.Save(ctx); err != nil {
			return err
		}
		select {
		case <-more:
		case <-pass.Over():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *process) catchUp(ctx context.Context, pass *core.Pass, c *cluster, at *cursor) (more <-chan struct{}, err error) {
	var found []object
	var head int
	var expired bool
	err = p.reach(ctx, c, func() {
		head, more, expired = len(c.log), c.changed, at.Version < c.compacted
		if found = c.log[at.Version:]; expired {
			found = slices.Concat(c.list(things), c.list(sources))
		}
	})
	if err != nil {
		return nil, err
	}
	for _, kind := range []string{things, sources} {
		if changes := c.changes(kind, found); expired {
			p.count("list after a 410")
			err = compare(ctx, pass, kind, changes, head)
		} else {
			err = pass.Notify(ctx, kind, changes)
		}
		if err != nil {
			return nil, err
		}
	}
	p.note(pass.Key, "passes from %d to %d, by a list: %t", at.Version, head, expired)
	at.Version = head
	return more, nil
}

func compare(ctx context.Context, pass *core.Pass, kind string, listed []core.Change, head int) error {
	readers, err := pass.Readers(ctx, kind)
	if err != nil {
		return err
	}
	present := map[core.Object]bool{}
	for _, change := range listed {
		present[change.Object] = true
	}
	for _, expected := range readers.Expected() {
		if !present[expected] {
			listed = append(listed, core.Change{Object: expected, Version: strconv.Itoa(head), Deleted: true})
		}
	}
	return pass.Wake(ctx, readers, listed)
}

func (c *cluster) changes(kind string, objects []object) (changes []core.Change) {
	for _, o := range objects {
		if o.kind != kind {
			continue
		}
		change := core.Change{
			Object: core.Object{Name: o.name}, Version: strconv.Itoa(o.version), Deleted: o.deleted,
			Selects: func(string) bool { return o.chosen },
		}
		if kind == things {
			change.Owner = c.key(o.name)
		}
		changes = append(changes, change)
	}
	return changes
}
