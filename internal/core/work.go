package core

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"
)

// work tries the records on the agenda until none is worth waiting for or time is up.
func (inv *invocation) work(ctx context.Context) {
	var tries sync.WaitGroup
	defer tries.Wait()
	fanOut := fanOut{inv: inv}
	gauge := time.NewTicker(time.Second)
	defer gauge.Stop()
	alarm := time.NewTimer(0)
	defer alarm.Stop()

	for ctx.Err() == nil && time.Now().Before(inv.times.lastStart) {
		keys, next := inv.agenda.take(time.Now(), inv.times.stay)
		for _, key := range keys {
			tries.Go(func() { inv.agenda.finish(key, inv.try(ctx, key)) })
		}
		if inv.agenda.idle(inv.times.stay, inv.times.lingerEnd) {
			return
		}
		if !next.IsZero() {
			alarm.Reset(time.Until(next))
		}
		select {
		case <-inv.agenda.changed:
		case <-alarm.C:
		case <-gauge.C:
			fanOut.consider(ctx)
		case <-ctx.Done():
		}
	}
}

// try works on one record if it can be leased, and says when to try it again.
func (inv *invocation) try(ctx context.Context, key Key) *slot {
	if key.isFeed() {
		return inv.tryFeed(ctx, key)
	}
	if _, err := inv.roster.read(ctx, inv.Store); err != nil {
		inv.summary.problem(err)
		return nil
	}
	served, halted := inv.roster.judge(key)
	if !served {
		return nil
	}
	record, err := inv.acquire(ctx, key, false)
	var unavailable *UnavailableError
	switch {
	case errors.As(err, &unavailable):
		inv.giveWay(ctx, key.Cluster)
		r := unavailable.Record
		if r.Due.IsZero() {
			return nil
		}
		return new(retrySlot(time.Now(), Candidate{Due: r.Due, Prompt: r.Prompt, LeasedUntil: r.Lease.Until}))
	case err != nil:
		inv.summary.problem(fmt.Errorf("lease a record of cluster %s: %w", key.Cluster, err))
		return nil
	}
	return inv.perform(ctx, newRun(inv, record), halted)
}

// perform is the part of a try that holds the lease.
func (inv *invocation) perform(ctx context.Context, run *Run, halted bool) *slot {
	key, reconciler, works := run.Key, inv.Reconcilers[run.Key.Kind], true
	if halted {
		reconciler, works = run.halt(reconciler)
	}
	result := inv.hold(ctx, run, reconciler)
	if works {
		inv.summary.update(func(s *Summary) { s.Worked++ })
	}
	if result.err != nil {
		inv.summary.update(func(s *Summary) { s.Failed++ })
		run.Log.Warn("run failed", "attempt", run.Attempts+1, "error", result.err)
	}
	if errors.Is(result.err, ErrUnreachable) {
		inv.agenda.unreachable(key.Cluster, false)
		if result.next != nil {
			result.next.stay = false
		}
	} else {
		inv.agenda.answered(key.Cluster)
	}
	return result.next
}

func (inv *invocation) acquire(ctx context.Context, key Key, evenIfIdle bool) (Record, error) {
	now := time.Now()
	return inv.Store.Acquire(ctx, key, Claim{Token: rand.Text(), Now: now, Until: now.Add(inv.Lease), EvenIfIdle: evenIfIdle})
}

const (
	// clockSkew is how far ahead another machine may have dated a mark.
	clockSkew = 250 * time.Millisecond
	// contestedRetry is how soon to ask again after a record with short delays: its holder may
	// be about to leave, and then somebody has to take it on.
	contestedRetry = 2 * time.Second
)

// retrySlot says when a record can be leased, going by what the store last said of it.
func retrySlot(now time.Time, c Candidate) slot {
	switch leased := !c.LeasedUntil.Before(now); {
	case leased && c.Prompt:
		return slot{at: earliest(now.Add(contestedRetry), c.LeasedUntil.Add(time.Millisecond)), stay: true}
	case leased:
		return slot{at: c.LeasedUntil.Add(time.Millisecond)}
	default:
		return slot{at: c.Due, stay: c.Prompt || c.Due.Before(now.Add(clockSkew))}
	}
}
