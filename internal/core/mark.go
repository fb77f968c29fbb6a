package core

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// concurrentMarks keeps a burst of marks from crowding out the runs that they start.
	concurrentMarks = 16
	// failuresOfAnOutage is how many marks in a row must fail for the store to count as down.
	failuresOfAnOutage = 2 * concurrentMarks
	// spareRounds is how often the marks that are left are tried again after the last success.
	spareRounds = 3
)

// marking is one burst of marks. All get the same due time, so that one read of a changed secret
// serves them all.
type marking struct {
	inv *invocation
	now time.Time

	mu   sync.Mutex
	left map[Key]Causes
	// failures counts those since the last success, and err is the last.
	failures int
	err      error
}

// mark makes records due, durably, and puts each on the agenda. It goes on while any mark
// succeeds: under throttling, a burst of thousands that ended at its first failure would never
// get through, however often it was begun. unknown lists the keys that seem to have no record yet.
func (inv *invocation) mark(ctx context.Context, marks map[Key]Causes, unknown ...Key) error {
	m := &marking{inv: inv, now: time.Now(), left: maps.Clone(marks)}
	maps.DeleteFunc(m.left, func(key Key, _ Causes) bool { return inv.refusal(key) != nil })
	m.create(ctx, unknown)
	for rounds := 1; rounds > 0 && len(m.left) > 0; rounds-- {
		before := len(m.left)
		m.round(ctx)
		if len(m.left) < before {
			rounds = 1 + spareRounds
		}
	}
	if len(m.left) > 0 {
		return m.err
	}
	return nil
}

// create makes new records many at a time. That is billed double, so it is only for more than can
// be marked at once. What it does not get done is left to the rounds.
func (m *marking) create(ctx context.Context, unknown []Key) {
	unknown = slices.DeleteFunc(unknown, func(key Key) bool { return m.left[key] == nil })
	for keys := range slices.Chunk(unknown, MaxCreate) {
		marks := map[Key]Causes{}
		for _, key := range keys {
			marks[key] = m.left[key]
		}
		if len(marks) <= concurrentMarks || m.inv.Store.Create(ctx, marks, m.now) != nil {
			return
		}
		for _, key := range keys {
			m.settle(key, nil)
		}
	}
}

// round goes in the order of the keys. Runs that follow each other then tend to share their
// credentials, and the changes that they make are looked up in one short range of interests.
func (m *marking) round(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(concurrentMarks)
	marks := maps.Clone(m.left)
	for _, key := range slices.SortedFunc(maps.Keys(marks), Key.compare) {
		if m.isHopeless(ctx) {
			break
		}
		group.Go(func() error {
			m.settle(key, m.inv.Store.Mark(ctx, key, m.now, marks[key]))
			return nil
		})
	}
	_ = group.Wait() // The failures are in m.
}

func (m *marking) isHopeless(ctx context.Context) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.failures >= failuresOfAnOutage || m.failures > 0 && ctx.Err() != nil
}

func (m *marking) settle(key Key, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		m.failures++
		m.err = fmt.Errorf("mark %s: %w", key, err)
		return
	}
	m.failures = 0
	delete(m.left, key)
	m.inv.summary.update(func(s *Summary) { s.Marked++ })
	m.inv.agenda.add(key)
}
