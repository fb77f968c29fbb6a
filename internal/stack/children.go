package stack

import (
	"context"
	"sync"
	"time"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/program"
	"github.com/lullops/lull/internal/stack/provider"
)

// children implements provider.Observer. It has a change to any object that the pass has read
// wake the Stack. The feed follows only the metadata of those, but see expiry.go.
type children struct {
	visit *cluster.Visit

	mu sync.Mutex
	// seen has the objects whose version is on record.
	seen map[engine.Identity]bool
	// deeds lists the objects that were changed.
	deeds  map[engine.Action][]string
	expiry expiry
}

func newChildren(visit *cluster.Visit) *children {
	return &children{visit: visit, seen: map[engine.Identity]bool{}, deeds: map[engine.Action][]string{}}
}

// watchChildren declares, in one write, all the objects that the pass is known to read.
func (p *pass) watchChildren(ctx context.Context) error {
	if err := p.recallExpiry(ctx); err != nil {
		return err
	}
	ids := journalled(p.engine.Entries)
	for _, target := range p.program.Targets() {
		if target.Identity.Name != "" && !p.deleting() {
			ids = append(ids, target.Identity)
		}
	}
	var refs []cluster.Ref
	for _, id := range ids {
		refs = append(refs, p.children.refs(id)...)
	}
	return p.Declare(ctx, refs...)
}

func (c *children) refs(id engine.Identity) []cluster.Ref {
	if c.expiry.follows(id) {
		return []cluster.Ref{provider.Ref(id), watchedWhole(id)}
	}
	return []cluster.Ref{provider.Ref(id)}
}

func (c *children) WillRead(ctx context.Context, id engine.Identity) error {
	return c.visit.Declare(ctx, c.refs(id)...)
}

func (c *children) WillChange(ctx context.Context) error { return c.visit.ConfirmLease(ctx) }

// DidRead keeps the first version that it hears of. The engine may have acted on that one, so a
// later one must still wake the Stack.
func (c *children) DidRead(id engine.Identity, found program.Manifest) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.seen[id] {
		c.know(id, found)
	}
	if found == nil {
		return c.expiry.missed(id, time.Now())
	}
	c.expiry.found(id, string(found.GetUID()))
	return nil
}

func (c *children) DidWrite(action engine.Action, id engine.Identity, stored program.Manifest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if action != engine.Keep {
		c.deeds[action] = append(c.deeds[action], id.String())
	}
	if action != engine.Delete {
		c.know(id, stored)
	}
}

func (c *children) mayRepeat(uid string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.expiry.mayRepeat(uid, time.Now())
}

func (c *children) know(id engine.Identity, object program.Manifest) {
	c.seen[id] = true
	for _, ref := range c.refs(id) {
		if object == nil {
			c.visit.KnowsAbsent(ref)
		} else {
			c.visit.Knows(ref.Kind, object)
		}
	}
}
