package core

import (
	"context"
	"fmt"
	"maps"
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
// get through, however often it was begun.
func (inv *invocation) mark(ctx context.Context, marks map[Key]Causes) error {
	m := &marking{inv: inv, now: time.Now(), left: maps.Clone(marks)}
	maps.DeleteFunc(m.left, func(key Key, _ Causes) bool { return inv.refusal(key) != nil })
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

func (m *marking) round(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(concurrentMarks)
	for key, causes := range maps.Clone(m.left) {
		if m.isHopeless(ctx) {
			break
		}
		group.Go(func() error {
			m.settle(key, m.inv.Store.Mark(ctx, key, m.now, causes))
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
