package batch

import (
	"sync"
	"time"
)

// gracePerRun covers the runs that a crowd cannot see, because they are being leased or released.
// The further a crowd has fallen from its peak, the likelier it is that more are on their way.
const gracePerRun = 12 * time.Millisecond

// Crowd counts the runs that may yet add to a batch. Keep one per invocation; the zero value is ready.
type Crowd struct {
	// mu also guards the groups that use the crowd.
	mu sync.Mutex
	// parked counts the runs that wait for a batch to fill.
	runs, parked int
	// peak is the most runs since the crowd last dispersed, and moved when one last came or went.
	peak  int
	moved time.Time
	// backlog counts the runs that wait for a worker.
	backlog func() int
	// gaveUp is when a stall last ended the wait of all open batches.
	gaveUp time.Time
	// stalled is closed when all runs are parked.
	stalled chan struct{}
}

// Join counts a run until leave is called. backlog, if not nil, counts those that wait for a worker.
func (c *Crowd) Join(backlog func() int) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.backlog = backlog
	if c.runs == 0 && time.Since(c.moved) > maxPause {
		c.peak = 0
	}
	c.runs++
	c.peak, c.moved = max(c.peak, c.runs), time.Now()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.runs--
		c.moved = time.Now()
		c.park(0)
	}
}

func (c *Crowd) park(runs int) {
	c.parked += runs
	if c.parked >= c.runs && c.stalled != nil {
		close(c.stalled)
		c.stalled = nil
	}
}

func (c *Crowd) nextStall() <-chan struct{} {
	if c.stalled == nil {
		c.stalled = make(chan struct{})
	}
	return c.stalled
}

// feeds reports whether a batch with so many parked runs is likely to fill, however slowly: no other
// batch is waited for, there is a backlog, and most workers are free to work on it.
func (c *Crowd) feeds(parked int) bool {
	return parked == c.parked && 2*parked < c.peak && c.backlog != nil && c.backlog() > 0
}

// patience says how much longer a batch that was opened at the given time may hope for keys.
func (c *Crowd) patience(opened time.Time) time.Duration {
	if !c.gaveUp.Before(opened) {
		return 0
	}
	if c.parked < c.runs {
		return maxWait
	}
	left := time.Until(c.moved.Add(time.Duration(c.peak-c.runs) * gracePerRun))
	if left <= 0 {
		c.gaveUp = time.Now()
		c.park(0)
	}
	return left
}
