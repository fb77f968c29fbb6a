package core

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Store keeps one function's records and interests. Package storetest holds its contract.
type Store interface {
	// Clusters lists the clusters that lull serves.
	Clusters(ctx context.Context) ([]Cluster, error)

	// Due lists a cluster's records that are due by the given time, earliest first. It may lag,
	// so it only gives candidates: Acquire decides.
	Due(ctx context.Context, cluster string, by time.Time) ([]Candidate, error)
	// Get reads a record. One that does not exist has only its key.
	Get(ctx context.Context, key Key) (Record, error)
	// Mark makes a record due, creating it if need be, and adds to its causes.
	Mark(ctx context.Context, key Key, now time.Time, causes Causes) error
	// Create is Mark for up to MaxCreate records that do not exist yet, in one call. It fails if one
	// does, and leaves that as it is. After a failure, any of the others may have been marked.
	Create(ctx context.Context, marks map[Key]Causes, now time.Time) error

	// Acquire leases a due record, or fails with an *UnavailableError.
	Acquire(ctx context.Context, key Key, claim Claim) (Record, error)
	// Renew extends a lease to lease.Until. It never shortens one, as a renewal that lands late would.
	Renew(ctx context.Context, key Key, lease Lease) error
	// Save stores the reconciler's state, unless a save with a higher lease.Saves has landed first.
	Save(ctx context.Context, key Key, lease Lease, state StoredState) error
	// Release ends record.Lease and stores the record. If it has been marked since it was
	// acquired, it stays due as of now, keeps its causes, and marked is true.
	Release(ctx context.Context, record Record, now time.Time) (marked bool, err error)
	// Retire deletes a record, unless it has been marked since it was acquired: then the
	// lease goes on and marked is true.
	Retire(ctx context.Context, record Record) (marked bool, err error)

	// Attention lists the standings that need it, in all clusters. It may lag.
	Attention(ctx context.Context) (map[Key]Standing, error)
	// SwapStanding replaces a record's standing if that is still old. It needs no lease.
	SwapStanding(ctx context.Context, key Key, old, standing Standing) error

	// Entries reads, consistently, a record's journal.
	Entries(ctx context.Context, key Key) ([]Entry, error)
	// Commit changes up to MaxCommit entries of the journal, all or none, under the lease.
	Commit(ctx context.Context, key Key, lease Lease, entries []Entry) error

	// WriteInterests stores some interests and removes others. It is neither atomic nor fenced.
	// straggles says that it succeeded, but that an earlier attempt may yet land.
	WriteInterests(ctx context.Context, put, drop []Interest) (straggles bool, err error)
	// Interests reads, consistently, a topic's interests in the given objects and its interests
	// by selector; with no objects, all of them. It may return more than was asked for.
	Interests(ctx context.Context, topic Topic, objects []Object) ([]Interest, error)
}

// MaxCreate is the most that a DynamoDB transaction holds.
const MaxCreate = 100

// Record is what lull keeps about one object.
type Record struct {
	Key Key
	// Due is when to work on it next. Zero means that it waits for a change.
	Due time.Time
	// Prompt is set when Due is worth waiting for: it must not slip to the next tick.
	Prompt bool
	// Marks counts the marks ever made, so that a holder can tell of one during its lease.
	Marks  int64
	Causes Causes
	// Touched is the latest time of any mark or release. Unlike Due, a mark that lands late does not move it back.
	Touched time.Time
	// Attempts counts the failures since the last success, and LastError describes the last.
	Attempts  int
	LastError string
	Lease     Lease
	// Unsettled counts the leases since the last release: above one, a holder was cut short.
	Unsettled int
	State     StoredState
	Standing  Standing
	// Interests lists the record's stored interests, each with a digest of what it saw.
	Interests map[Subject]string
	// Recheck is set while a write of those may still land. The first run from then on rewrites them.
	Recheck time.Time
}

// Causes says why a record was marked: what changed, each with the newest note about it.
type Causes map[Subject]string

// StoredState is a reconciler's state and the UID of the object that it belongs to.
type StoredState struct {
	Owner string
	Data  json.RawMessage
}

// Entry is one item of a journal, and the UID of the object that it belongs to. Committing one
// without data deletes it.
type Entry struct {
	Owner, Name string
	Data        json.RawMessage
}

// Lease is the right to work on a record. Every write under it is conditional on both the
// token and the fencing number, which rises with each lease.
type Lease struct {
	Token string
	Fence int64
	Until time.Time
	// Saves numbers the saves under the lease. An attempt that timed out may land after the next save.
	Saves int64
}

// Claim asks for a lease.
type Claim struct {
	Token      string
	Now, Until time.Time
	// EvenIfIdle also takes a record that waits for a change or does not exist yet.
	EvenIfIdle bool
}

// Candidate is a record that the index believes to be due.
type Candidate struct {
	Key         Key
	Due         time.Time
	Prompt      bool
	LeasedUntil time.Time
}

// ErrLeaseLost refuses a write by a holder whose lease has passed to another.
var ErrLeaseLost = errors.New("the lease has passed to another invocation")

// UnavailableError says that a record is leased or not due, and carries it as it stands.
type UnavailableError struct {
	Record Record
}

func (e *UnavailableError) Error() string { return e.Record.Key.String() + " is leased or not due" }
