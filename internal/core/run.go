package core

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// Reconciler works on the records of one kind.
//
// Reconcile may be cut short at any instruction and is then called again, so it records an
// intent (State.Save) before anything that must not happen twice. It never waits: it returns
// when to call it next. Its context ends before its lease can. Its error is logged and
// stored, so it must hold no secret.
type Reconciler interface {
	Reconcile(ctx context.Context, run *Run) (Next, error)
}

// ReconcilerFunc adapts a function to Reconciler.
type ReconcilerFunc func(ctx context.Context, run *Run) (Next, error)

// Reconcile implements Reconciler.
func (f ReconcilerFunc) Reconcile(ctx context.Context, run *Run) (Next, error) { return f(ctx, run) }

// Run is one leased record in the hands of its reconciler.
type Run struct {
	Key     Key
	Cluster Cluster
	// Attempts counts the failures since the last success.
	Attempts int
	// Recovered is set when an earlier holder was cut short, or the stored interests are in doubt.
	Recovered bool
	// Halted is set in a run that must start nothing new. See Settler.
	Halted bool
	// Due is when the record became due, or was last marked or released. A shared read that began later is fresh enough.
	Due time.Time
	Log *slog.Logger

	inv    *invocation
	record Record
	// encodeState is set once the reconciler has opened its state.
	encodeState func() (StoredState, error)
	saves       atomic.Int64
	// straggles is set once a write of interests has left an attempt that may yet land.
	straggles atomic.Bool
	// leaseOver is closed once the record may have passed to another holder.
	leaseOver <-chan struct{}
	// marked is closed when the record is known to have been marked during this lease.
	marked     chan struct{}
	markedOnce sync.Once

	mu            sync.Mutex
	interests     map[Subject]Interest
	keepInterests bool
	declaredAt    map[Subject]time.Time
	heard         map[heardKey]Change
	finished      bool
	report        *Report
	alarms        map[Alarm]alarmChange
}

func newRun(inv *invocation, record Record) *Run {
	record.beginRecheck(time.Now())
	run := &Run{
		Key:        record.Key,
		Cluster:    inv.clusters[record.Key.Cluster],
		Attempts:   record.Attempts,
		Recovered:  record.Unsettled > 1,
		Due:        latest(record.Due, record.Touched),
		Log:        inv.Log.With("key", record.Key.String()),
		inv:        inv,
		record:     record,
		marked:     make(chan struct{}),
		interests:  map[Subject]Interest{},
		declaredAt: map[Subject]time.Time{},
		heard:      map[heardKey]Change{},
	}
	run.record.Interests = map[Subject]string{}
	maps.Copy(run.record.Interests, record.Interests)
	if _, repair := record.Causes[repairCause]; repair {
		run.Recovered = true
	}
	// The last holder may have acted on something newer than the record shows, and marks for
	// different causes may have landed out of order, leaving the earlier time. Parking keeps none.
	if run.Recovered || len(record.Causes) > 1 || record.Parked() {
		run.Due = time.Now()
	}
	return run
}

// Causes says why the record was woken. It is empty when only its time had come. Causes are
// kept until a run succeeds, so one may be seen twice. One from a cluster that has no note
// is only a hint: it may be missing from a Recovered run.
func (r *Run) Causes() Causes { return r.record.Causes }

// Requested reports whether a person or a program asked for this run by key.
func (r *Run) Requested() bool {
	_, requested := r.record.Causes[requestCause]
	return requested
}

// Backlog counts the records that wait for a worker in this invocation.
func (r *Run) Backlog() int {
	backlog, _ := r.inv.agenda.progress()
	return backlog
}

// Count adds one to a counter in the invocation's summary.
func (r *Run) Count(name string) { r.inv.summary.count(name) }

// Warn puts a message for the operator in the invocation's summary, once.
func (r *Run) Warn(message string) { r.inv.summary.warn(message) }

func (r *Run) leaseForSave() Lease {
	lease := r.record.Lease
	lease.Saves = r.saves.Add(1)
	return lease
}

func (r *Run) signalMarked() { r.markedOnce.Do(func() { close(r.marked) }) }

// RequestCause is the cause that makes a run Requested.
func RequestCause() Subject { return requestCause }

// Causes that name no object.
var (
	requestCause = Subject{Topic: Topic{Name: "request"}}
	repairCause  = Subject{Topic: Topic{Name: "repair"}}
)
