package core

import (
	"context"
	"sync"
)

// interestWriter joins the writes of concurrent runs: whatever arrives while one write is in
// flight goes out together in the next. A lone run never waits, and a busy invocation fills
// the store's batches. It waits on channels, since a wait for a mutex stops a test's fake clock.
type interestWriter struct {
	store Store

	mu sync.Mutex
	// open is the batch that can still be joined, and last the newest, which may be in flight.
	open, last *interestBatch
}

type interestBatch struct {
	put, drop []Interest
	done      chan struct{}
	straggles bool
	err       error
}

// write also reports whether some of it may land later, as any write that failed may.
func (w *interestWriter) write(ctx context.Context, put, drop []Interest) (straggles bool, err error) {
	if len(put)+len(drop) == 0 {
		return false, nil
	}
	if err := context.Cause(ctx); err != nil {
		return false, err
	}
	w.mu.Lock()
	previous, sends := w.last, w.open == nil
	if sends {
		w.open = &interestBatch{done: make(chan struct{})}
		w.last = w.open
	}
	batch := w.open
	batch.put, batch.drop = append(batch.put, put...), append(batch.drop, drop...)
	w.mu.Unlock()

	if sends {
		w.send(ctx, batch, previous)
	}
	<-batch.done
	return batch.straggles || batch.err != nil, batch.err
}

func (w *interestWriter) send(ctx context.Context, batch, previous *interestBatch) {
	defer close(batch.done)
	if previous != nil {
		<-previous.done
	}
	w.mu.Lock()
	w.open = nil
	w.mu.Unlock()
	// The batch is everybody's, so one sender's lost lease must not cancel it.
	batch.straggles, batch.err = w.store.WriteInterests(context.WithoutCancel(ctx), batch.put, batch.drop)
}
