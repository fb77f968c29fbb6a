package engine

import (
	"context"
	"time"
)

// Engine drives one Stack for one run: call Seed if need be, then one of Apply, Destroy and
// Preview. M is the provider's form of a manifest or an object.
//
// Those three always return a Result that is fit for the status. Their error asks for a retry
// with back-off: it wraps the store's, or those of the calls that are worth making again.
type Engine[M any] struct {
	Provider Provider[M]
	// Program is asked only DiesWith by Destroy.
	Program Program[M]
	// Store is not used by Preview.
	Store Store
	// Entries is what the store held when the run began. The map is not changed.
	Entries map[string]Entry
	// MayRepeat, if set, is asked before an object that has vanished is created again from the same
	// inputs. Its error holds the node back, and is classified like a Provider's.
	MayRepeat func(id string) error
	// Position, if set, is asked before each create. Its answer is kept as the Since of the operation
	// and of the record, for finding out later what became of the object.
	Position func(ctx context.Context, id Identity) (string, error)
	// Concurrency is how many nodes may move at once. Up to 1, they move in the spec's order.
	Concurrency int
	// Now is the clock. It defaults to time.Now.
	Now func() time.Time
	// Deadline, unless zero, is when to start nothing more. Leave time for a few calls after it.
	Deadline time.Time
}

// Apply moves the objects towards the spec as far as it can without waiting.
func (e *Engine[M]) Apply(ctx context.Context, spec Spec) (Result, error) {
	r := e.newRun(e.Store)
	return r.perform(ctx, spec, r.resume, r.validate, r.lookAhead, r.takeOverRecords, r.recordFlags, r.converge, r.prune)
}

// Destroy removes every recorded object, dependents first. The spec may be broken or empty: all
// that is taken from it is the protect, retain and timeout of the nodes that it names, so that
// protection can still be lifted from a Stack that is being deleted.
func (e *Engine[M]) Destroy(ctx context.Context, spec Spec) (Result, error) {
	r := e.newRun(e.Store)
	return r.perform(ctx, spec, r.resume, r.recordFlags, r.prune)
}

// Preview says in each node's Action and Why what Apply would do. It writes nothing and calls
// only Read, Check and Diff. The State is Ready if nothing would change, Stalled if something
// would be refused, and otherwise Reconciling with ReasonPreview.
func (e *Engine[M]) Preview(ctx context.Context, spec Spec) (Result, error) {
	r := e.newRun(nil)
	r.preview = true
	return r.perform(ctx, spec, r.resume, r.validate, r.takeOverRecords, r.converge, r.prune)
}
