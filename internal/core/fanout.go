package core

import (
	"context"
	"fmt"
	"time"
)

const (
	// soon is how long a backlog may take before it is shared out.
	soon = 20 * time.Second
	// trial is how long it takes to know the pace. At first, runs have begun and none has ended.
	trial = 5 * time.Second
	// minShare is the least that pays for a cold start, and maxShare the most that fits an event.
	minShare = 100
	maxShare = 2000
)

// fanOut hands a backlog to copies of the function. The keys stay due in the store, so a copy
// that never runs only delays them to the next tick.
type fanOut struct {
	inv     *invocation
	backlog int
	started int
	// began and doneBefore mark the start of the present backlog.
	began      time.Time
	doneBefore int
}

// consider is called every second.
func (f *fanOut) consider(ctx context.Context) {
	inv := f.inv
	backlog, done := inv.agenda.progress()
	if f.backlog == 0 { // Measure the pace from when there was a queue to work on.
		f.began, f.doneBefore = time.Now(), done
	}
	// A backlog that still grows is not shared out yet: the copies would get too little of it.
	settled := backlog <= f.backlog
	f.backlog = backlog
	if len(inv.event.Work) > 0 || inv.copiesBarred.Load() || !settled || time.Since(f.began) < trial {
		return
	}
	copies, share := shares(backlog, done-f.doneBefore, time.Since(f.began), inv.Copies-f.started)
	for range copies {
		f.started++
		keys := inv.agenda.handOver(share)
		if err := inv.StartCopy(ctx, keys); err != nil {
			inv.summary.warn(fmt.Sprintf("start a copy: %v", err))
			for _, key := range keys {
				inv.agenda.add(key)
			}
			continue
		}
		inv.summary.update(func(s *Summary) { s.Copies++ })
	}
}

// shares says how many copies to start and how many keys to give each, so that at the pace so
// far the backlog is cleared soon.
func shares(backlog, done int, elapsed time.Duration, allowed int) (copies, share int) {
	if elapsed <= 0 {
		return 0, 0
	}
	canDo := max(int(float64(done)*float64(soon)/float64(elapsed)), minShare)
	copies = min(allowed, (backlog-1)/canDo, backlog/minShare-1)
	if copies <= 0 {
		return 0, 0
	}
	return copies, min(backlog/(copies+1), maxShare)
}
