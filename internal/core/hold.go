package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

var (
	errLeaseExpiring = errors.New("the lease could not be renewed in time")
	errOutOfTime     = errors.New("the invocation is near its deadline")
)

// outcome is how a run ended, and when this invocation should try the record again.
type outcome struct {
	next   *slot
	marked bool
	err    error
	// stored is the standing that the record was released with.
	stored Standing
}

// hold calls a reconciler under its lease and writes back the answer.
func (inv *invocation) hold(ctx context.Context, run *Run, reconciler Reconciler) outcome {
	leased, stopRenewing := inv.keepLease(ctx, run.Key, run.record.Lease)
	defer stopRenewing()
	run.leaseOver = leased.Done()

	inv.mu.Lock()
	inv.running[run.Key] = run
	inv.mu.Unlock()
	defer func() {
		inv.mu.Lock()
		delete(inv.running, run.Key)
		inv.mu.Unlock()
	}()

	working, cancel := context.WithDeadlineCause(leased, inv.times.cancel, errOutOfTime)
	defer cancel()

	next, runErr := reconcile(working, run, reconciler)
	if runErr != nil {
		run.KeepInterests()
		if working.Err() != nil { // It was cut short, which is no verdict on the object.
			next, runErr = NextTick(), fmt.Errorf("%w: %w", context.Cause(working), runErr)
		}
	}
	result, err := inv.release(leased, run, next, runErr)
	if err != nil {
		inv.summary.problem(fmt.Errorf("release %s: %w", run.Key, err))
	}
	inv.tell(ctx, run.Key, result.stored)
	return result
}

// reconcile keeps one object's panic from ending the runs of all the others.
func reconcile(ctx context.Context, run *Run, reconciler Reconciler) (next Next, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			// The panic's value is left out: it could quote a secret.
			run.Log.Error("reconciler panicked", "stack", string(debug.Stack()))
			next, err = Next{}, fmt.Errorf("the reconciler panicked with a %T: this is a bug in lull", cause)
		}
	}()
	return reconciler.Reconcile(ctx, run)
}

// keepLease renews a lease until stop is called. The context ends one request timeout before an
// unrenewed lease does.
func (inv *invocation) keepLease(ctx context.Context, key Key, lease Lease) (leased context.Context, stop func()) {
	leased, cancel := context.WithCancelCause(ctx)
	timeout := RequestTimeout(inv.Lease)
	expiry := time.AfterFunc(time.Until(lease.Until)-timeout, func() { cancel(errLeaseExpiring) })
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for pause := timeout; Sleep(leased, pause); {
			lease.Until = time.Now().Add(inv.Lease)
			switch err := inv.Store.Renew(leased, key, lease); {
			case err == nil:
				expiry.Reset(time.Until(lease.Until) - timeout)
				pause = timeout
			case errors.Is(err, ErrLeaseLost):
				cancel(err)
			default:
				pause = timeout / 4
			}
		}
	})
	return leased, func() {
		cancel(nil)
		renewer.Wait()
		expiry.Stop()
	}
}

// release stores the run's interests and then its record. A kill in between leaves the record
// due, and its next holder rewrites them.
func (inv *invocation) release(leased context.Context, run *Run, next Next, runErr error) (outcome, error) {
	missed := run.finish()
	retiring := next.kind == nextRetire && runErr == nil
	put, drop, digests := run.interestChanges(retiring)
	err := run.writeInterests(leased, put, drop)

	// The writes that follow are fenced, so they are worth trying even if the lease has run out.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(leased), RequestTimeout(inv.Lease))
	defer cancel()
	if err != nil {
		missed[repairCause] = ""
		maps.Copy(digests, run.record.Interests)
		runErr = errors.Join(runErr, fmt.Errorf("store interests: %w", err))
	}
	record, runErr := run.nextRecord(next, runErr, missed)
	record.Interests = digests
	result := outcome{err: runErr}

	// A record outlasts its writes in doubt, which could hit the interests of a recreated object.
	if retiring && runErr == nil && len(missed) == 0 && record.Recheck.IsZero() {
		if result.marked, err = inv.Store.Retire(ctx, record); err != nil || !result.marked {
			return result, inv.repairIfLost(ctx, run.Key, err)
		}
	}
	if result.marked, err = inv.Store.Release(ctx, record, time.Now()); err != nil {
		return result, inv.repairIfLost(ctx, run.Key, err)
	}
	result.stored = record.Standing
	switch {
	case result.marked:
		result.next = &slot{}
	case record.Prompt || record.Due.After(time.Now()) && record.Due.Before(inv.times.lastStart):
		result.next = &slot{at: record.Due, stay: record.Prompt}
	}
	return result, nil
}

// repairIfLost has the record worked on afresh. Interests are not fenced, so a holder that has
// lost its lease may have overwritten its successor's, and it may have kept changes from it.
// The successor's Recheck would do the same, but much later.
func (inv *invocation) repairIfLost(ctx context.Context, key Key, err error) error {
	if !errors.Is(err, ErrLeaseLost) || key.isFeed() {
		return err
	}
	return errors.Join(err, inv.Store.Mark(ctx, key, time.Now(), Causes{repairCause: ""}))
}

const maxLastError = 512

// nextRecord is the record as the run leaves it.
func (r *Run) nextRecord(next Next, runErr error, missed Causes) (Record, error) {
	record := r.record
	if r.encodeState != nil {
		if state, err := r.encodeState(); err == nil {
			record.State = state
		} else {
			next, runErr = Next{}, errors.Join(runErr, err)
		}
	}
	if r.Halted {
		record.Causes = r.owedCauses()
	} else if runErr == nil {
		record.Attempts, record.LastError, record.Causes = 0, "", nil
	}
	if runErr != nil {
		record.Attempts++
		message := runErr.Error()
		record.LastError = strings.ToValidUTF8(message[:min(len(message), maxLastError)], "")
	}
	record.Standing = r.nextStanding(runErr, record.Attempts)
	if _, repair := missed[repairCause]; repair {
		next = Next{}
	} else if len(missed) > 0 {
		next = After(0)
	}
	maps.Copy(missed, record.Causes)
	record.Causes = missed
	failures := record.Attempts
	if runErr == nil {
		failures = 0 // Those that a halted record keeps are no reason to retry.
	}
	if record.Due, record.Prompt = next.schedule(time.Now(), failures); r.Halted && record.Due.IsZero() {
		record.Due = parked
	}
	record.planRecheck(time.Now(), r.hasWritesInDoubt())
	return record, runErr
}

// Sleep reports whether the whole delay passed before the context ended. It is for feeds and
// clients: a reconciler returns its delay.
func Sleep(ctx context.Context, delay time.Duration) bool {
	timer := time.NewTimer(delay)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
