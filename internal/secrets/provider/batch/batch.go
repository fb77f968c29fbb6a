// Package batch merges the reads of concurrent runs into few calls.
//
// A batch is sent when it is full, when no run is left that could add to it, or after a bounded
// wait. One of the runs that wait for it sends it, so the package starts no goroutine.
package batch

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	// A batch is sent after maxPause in which it has not grown and no run has come or gone, and
	// after maxWait however busy the crowd is.
	maxPause = time.Second
	maxWait  = 5 * time.Second
	// maxFedWait takes the place of both while a backlog feeds the batch.
	maxFedWait = 10 * time.Second
	// maxKept bounds the results that a Group holds on to.
	maxKept = 2048
)

// Result is the outcome for one key.
type Result[V any] struct {
	Value V
	Err   error
}

// Group batches and shares the reads that are made with one set of credentials.
type Group[V any] struct {
	crowd *Crowd
	size  int
	fetch func(ctx context.Context, keys []string) []Result[V]

	open   *call[V]
	latest map[string]*call[V]
}

// call is one batch.
type call[V any] struct {
	keys         []string
	opened, grew time.Time
	parked       int
	// sealed is closed when the batch takes no more keys, and done when results is set.
	sealed, done chan struct{}
	// began is zero until the batch is sent.
	began time.Time
	// results stays nil if the sender was cut short, which says nothing to the others.
	results []Result[V]
}

// NewGroup returns a group whose fetch is given up to size keys, and answers each in their order.
func NewGroup[V any](crowd *Crowd, size int, fetch func(ctx context.Context, keys []string) []Result[V]) *Group[V] {
	return &Group[V]{crowd: crowd, size: size, fetch: fetch, latest: map[string]*call[V]{}}
}

// Get returns for each key the outcome, error included, of a read that began no earlier than since.
func (g *Group[V]) Get(ctx context.Context, since time.Time, keys ...string) map[string]Result[V] {
	if now := time.Now(); since.After(now) { // Another machine's clock.
		since = now
	}
	results := make(map[string]Result[V], len(keys))
	for len(keys) > 0 {
		var again []string
		for i, c := range g.enlist(since, keys) {
			switch key := keys[i]; {
			case !g.await(ctx, c):
				results[key] = Result[V]{Err: context.Cause(ctx)}
			case c.results == nil:
				again = append(again, key)
			default:
				results[key] = c.results[slices.Index(c.keys, key)]
			}
		}
		keys = again
	}
	return results
}

// enlist finds or makes the call that answers each key.
func (g *Group[V]) enlist(since time.Time, keys []string) []*call[V] {
	g.crowd.mu.Lock()
	defer g.crowd.mu.Unlock()
	if len(g.latest) >= maxKept {
		maps.DeleteFunc(g.latest, func(_ string, c *call[V]) bool { return isClosed(c.done) })
	}
	calls := make([]*call[V], len(keys))
	for i, key := range keys {
		if c := g.latest[key]; c == nil || !c.serves(since) {
			g.add(key)
		}
		calls[i] = g.latest[key]
	}
	return calls
}

func (c *call[V]) serves(since time.Time) bool {
	abandoned := isClosed(c.done) && c.results == nil
	return c.began.IsZero() || !abandoned && !c.began.Before(since)
}

func (g *Group[V]) add(key string) {
	if g.open == nil {
		g.open = &call[V]{opened: time.Now(), sealed: make(chan struct{}), done: make(chan struct{})}
	}
	g.open.keys, g.open.grew = append(g.open.keys, key), time.Now()
	g.latest[key] = g.open
	if len(g.open.keys) == g.size {
		g.seal()
	}
}

// seal closes the open batch. Its runs count as moving again at once, before they wake, lest the
// next batch take the crowd for stalled.
func (g *Group[V]) seal() {
	g.crowd.park(-g.open.parked)
	close(g.open.sealed)
	g.open = nil
}

// await sees a call through, and reports false if the context ends first.
func (g *Group[V]) await(ctx context.Context, c *call[V]) bool {
	if g.claim(ctx, c) {
		g.send(ctx, c)
	}
	select {
	case <-c.done:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (g *Group[V]) send(ctx context.Context, c *call[V]) {
	defer close(c.done)
	if results := g.fetch(ctx, c.keys); ctx.Err() == nil {
		c.results = results
	}
}

// claim waits for a call to fill, and reports whether it falls to this run to send it.
func (g *Group[V]) claim(ctx context.Context, c *call[V]) bool {
	g.crowd.mu.Lock()
	defer g.crowd.mu.Unlock()
	if g.open == c {
		g.fill(ctx, c)
	}
	if ctx.Err() != nil || !c.began.IsZero() {
		return false
	}
	c.began = time.Now()
	return true
}

// fill parks a run until the open call is sealed. It releases the lock while it waits.
func (g *Group[V]) fill(ctx context.Context, c *call[V]) {
	c.parked++
	g.crowd.park(1)
	for g.open == c {
		wait := g.patience(c)
		if ctx.Err() != nil {
			c.parked--
			g.crowd.park(-1)
			return
		}
		if wait <= 0 {
			g.seal()
			return
		}
		stall := g.crowd.nextStall()
		g.crowd.mu.Unlock()
		select {
		case <-c.sealed:
		case <-stall:
		case <-time.After(wait):
		case <-ctx.Done():
		}
		g.crowd.mu.Lock()
	}
}

// patience says how long the open call may wait before it is looked at again. With none, it is sent.
func (g *Group[V]) patience(c *call[V]) time.Duration {
	if g.crowd.feeds(c.parked) {
		return min(maxPause, maxFedWait-time.Since(c.opened))
	}
	quiet := min(time.Since(c.grew), time.Since(g.crowd.moved))
	return min(maxPause-quiet, maxWait-time.Since(c.opened), g.crowd.patience(c.opened))
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
