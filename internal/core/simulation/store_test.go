package simulation

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/memstore"
)

// table is the store, with the past of its index.
type table struct {
	*memstore.Store
	sim *sim

	mu   sync.Mutex
	past map[core.Key][]indexEntry
	// holders has who leased each record last, and disordered those with an interest that landed late.
	holders    map[core.Key]*process
	disordered map[core.Key]bool
}

type indexEntry struct {
	since time.Time
	core.Candidate
}

func newTable(s *sim, clusters []core.Cluster) *table {
	return &table{
		Store: memstore.New(clusters...), sim: s,
		past: map[core.Key][]indexEntry{}, holders: map[core.Key]*process{}, disordered: map[core.Key]bool{},
	}
}

// stored is all that the table holds for a key.
type stored struct {
	core.Record
	journal []core.Entry
}

func (t *table) read(key core.Key) stored {
	record, _ := t.Get(context.Background(), key)
	journal, _ := t.Entries(context.Background(), key)
	return stored{record, journal}
}

// change makes a write, and checks what it did.
func (t *table) change(key core.Key, write func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sim.history == nil {
		write()
		return
	}
	before := t.read(key)
	write()
	after := t.read(key)
	t.sim.checkProgress(before, after)
	t.past[key] = append(t.past[key], indexEntry{time.Now(), core.Candidate{Key: key, Due: after.Due, Prompt: after.Prompt, LeasedUntil: after.Lease.Until}})
}

// dueAsOf has entries that are no longer true, and lacks those that have since come true.
func (t *table) dueAsOf(then time.Time, cluster string, by time.Time) (due []core.Candidate) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, entries := range t.past {
		n, _ := slices.BinarySearchFunc(entries, then, func(e indexEntry, at time.Time) int { return e.since.Compare(at) })
		if n > 0 && key.Cluster == cluster && !entries[n-1].Due.IsZero() && !entries[n-1].Due.After(by) {
			due = append(due, entries[n-1].Candidate)
		}
	}
	slices.SortFunc(due, func(a, b core.Candidate) int { return a.Due.Compare(b.Due) })
	return due
}

func (p *process) Clusters(ctx context.Context) ([]core.Cluster, error) {
	return read(ctx, p, func() ([]core.Cluster, error) { return p.table.Clusters(ctx) })
}

func (p *process) Due(ctx context.Context, cluster string, by time.Time) ([]core.Candidate, error) {
	due, err := read(ctx, p, func() ([]core.Candidate, error) {
		switch {
		case p.strikes(emptyPage):
			return nil, nil
		case p.strikes(laggingIndex):
			return p.table.dueAsOf(time.Now().Add(-min(p.upTo(2*maxLag), maxLag)), cluster, by), nil
		}
		return p.table.Due(ctx, cluster, by)
	})
	return slices.DeleteFunc(due, p.table.isNeedless), err
}

func (p *process) Get(ctx context.Context, key core.Key) (core.Record, error) {
	return read(ctx, p, func() (core.Record, error) { return p.table.Get(ctx, key) })
}

func (p *process) Attention(ctx context.Context) (map[core.Key]core.Standing, error) {
	return read(ctx, p, func() (map[core.Key]core.Standing, error) { return p.table.Attention(ctx) })
}

func (p *process) Entries(ctx context.Context, key core.Key) ([]core.Entry, error) {
	return read(ctx, p, func() ([]core.Entry, error) { return p.table.Entries(ctx, key) })
}

func (p *process) Interests(ctx context.Context, topic core.Topic, objects []core.Object) ([]core.Interest, error) {
	return read(ctx, p, func() ([]core.Interest, error) { return p.table.Interests(ctx, topic, objects) })
}

func (p *process) WriteInterests(ctx context.Context, put, drop []core.Interest) (straggles bool, err error) {
	late := func() {
		time.Sleep(p.upTo(lease))
		p.landInterests(put, drop, true)
	}
	return read(ctx, p, func() (straggles bool, _ error) {
		switch {
		case p.suffers(partialBatch):
			p.landInterests(put[:len(put)/2], drop[:(len(drop)+1)/2], false)
			return false, errThrottled
		case p.suffers(lateWrite):
			p.pending.Go(late)
			return false, errNoReply
		}
		if straggles = p.suffers(straggler); straggles {
			p.pending.Go(late)
		}
		p.landInterests(put, drop, false)
		return straggles, nil
	})
}

func (p *process) landInterests(put, drop []core.Interest, delayed bool) {
	p.table.mu.Lock()
	defer p.table.mu.Unlock()
	for i, interest := range slices.Concat(put, drop) {
		late := delayed || p.table.holders[interest.Reader] != p
		if late {
			p.count("late interest")
			p.table.disordered[interest.Reader] = true
		}
		p.note(interest.Reader, "writes the interest %s %#v: dropped %t, late %t", interest.Subject, interest.Seen, i >= len(put), late)
	}
	_, _ = p.table.WriteInterests(context.Background(), put, drop)
}

// isNeedless reports whether a record is due only for a recheck that has nothing to mend. The
// index withholds those, since the run would hide a mark that was lost in some other way.
func (t *table) isNeedless(c core.Candidate) bool {
	record, _ := t.Get(context.Background(), c.Key)
	if !record.AwaitsRecheck() || record.Attempts > 0 || len(record.Causes) > 0 {
		return false
	}
	t.sim.world.Lock()
	thing := t.sim.world.clusters[c.Key.Cluster].objects[things][c.Key.Name]
	t.sim.world.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.disordered[c.Key] && thing.exists() && thing.secret != polled
}

func (p *process) update(ctx context.Context, name string, key core.Key, land func() error) error {
	_, err := write(ctx, p, name, key, func() (struct{}, error) { return struct{}{}, land() })
	return err
}

func (p *process) Mark(ctx context.Context, key core.Key, now time.Time, causes core.Causes) error {
	return p.update(ctx, "Mark", key, func() error { return p.table.Mark(ctx, key, now, causes) })
}

func (p *process) Create(ctx context.Context, marks map[core.Key]core.Causes, now time.Time) error {
	for key, causes := range marks {
		one := map[core.Key]core.Causes{key: causes}
		if err := p.update(ctx, "Mark", key, func() error { return p.table.Create(ctx, one, now) }); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) Acquire(ctx context.Context, key core.Key, claim core.Claim) (core.Record, error) {
	return write(ctx, p, "Acquire", key, func() (core.Record, error) {
		record, err := p.table.Acquire(ctx, key, claim)
		if err == nil {
			p.table.holders[key] = p
		}
		return record, err
	})
}

func (p *process) Renew(ctx context.Context, key core.Key, lease core.Lease) error {
	return p.update(ctx, "Renew", key, func() error { return p.table.Renew(ctx, key, lease) })
}

func (p *process) Save(ctx context.Context, key core.Key, lease core.Lease, state core.StoredState) error {
	return p.update(ctx, "Save", key, func() error { return p.table.Save(ctx, key, lease, state) })
}

func (p *process) Commit(ctx context.Context, key core.Key, lease core.Lease, entries []core.Entry) error {
	return p.update(ctx, "Commit", key, func() error { return p.table.Commit(ctx, key, lease, entries) })
}

func (p *process) SwapStanding(ctx context.Context, key core.Key, old, standing core.Standing) error {
	return p.update(ctx, "SwapStanding", key, func() error { return p.table.SwapStanding(ctx, key, old, standing) })
}

func (p *process) Release(ctx context.Context, record core.Record, now time.Time) (bool, error) {
	record.Interests = maps.Clone(record.Interests)
	return write(ctx, p, "Release", record.Key, func() (bool, error) { return p.table.Release(ctx, record, now) })
}

func (p *process) Retire(ctx context.Context, record core.Record) (bool, error) {
	return write(ctx, p, "Retire", record.Key, func() (bool, error) { return p.table.Retire(ctx, record) })
}
