package core

import (
	"container/heap"
	"slices"
	"sync"
	"time"
)

// slot is when to try a record. The invocation waits for it only if stay is set.
type slot struct {
	at   time.Time
	stay bool
}

func (s slot) merge(other slot) slot {
	return slot{at: earliest(s.at, other.at), stay: s.stay || other.stay}
}

// agenda is what one invocation means to work on. It is only a plan: all that is on it is also
// due in the store, so dropping it loses nothing.
type agenda struct {
	workers int
	// changed tells the work loop to look again.
	changed chan struct{}

	mu    sync.Mutex
	lanes map[string]*lane
	turns []*lane
	feeds []Key
	// A key is in at most one of queued, which says when it was last added, and running. later holds its next
	// slot otherwise, or for when its run ends. handed holds those given to copies.
	queued              map[Key]time.Time
	running, handed     map[Key]bool
	later               map[Key]slot
	reminders           reminders
	busy, done, dropped int
	openFeeds           int
}

// lane is one cluster's queue.
type lane struct {
	ready []Key
	busy  int
	// answered is set while the cluster is known to answer. Until then it gets few workers.
	answered bool
	failures int
	// sharedUntil is how long other invocations are taken to work on a backlog of the cluster.
	// It only slows the feed: see noteCompany.
	sharedUntil time.Time
	// misses counts the leases refused since the queue was last checked against the index.
	misses   int
	checking bool
}

const (
	probingWorkers = 2
	// failuresToDrop is how many runs in a row must find a cluster unreachable to give it up.
	failuresToDrop = 2
)

func newAgenda(workers int) *agenda {
	return &agenda{
		workers: workers,
		changed: make(chan struct{}, 1),
		lanes:   map[string]*lane{},
		queued:  map[Key]time.Time{}, running: map[Key]bool{}, handed: map[Key]bool{},
		later: map[Key]slot{},
	}
}

func (a *agenda) edit(change func()) {
	a.mu.Lock()
	change()
	a.mu.Unlock()
	select {
	case a.changed <- struct{}{}:
	default:
	}
}

// add plans a try of a record now. If it is running, the try follows that run.
func (a *agenda) add(key Key) {
	a.edit(func() {
		a.plan(key, slot{})
		if _, queued := a.queued[key]; queued {
			a.queued[key] = time.Now() // The index may not show its new mark yet, so thin must keep it.
		}
	})
}

// offer is add for the index's candidates, which say nothing new of a record already in hand.
func (a *agenda) offer(key Key, s slot) {
	a.edit(func() {
		if !a.running[key] && !a.handed[key] {
			a.plan(key, s)
		}
	})
}

func (a *agenda) plan(key Key, s slot) {
	if _, queued := a.queued[key]; queued {
		return
	}
	if planned, ok := a.later[key]; ok {
		s = s.merge(planned)
	}
	if a.running[key] || s.at.After(time.Now()) {
		a.later[key] = s
		if !a.running[key] {
			heap.Push(&a.reminders, reminder{key: key, at: s.at})
		}
		return
	}
	delete(a.later, key)
	a.queued[key] = time.Now()
	if key.isFeed() {
		a.feeds = append(a.feeds, key)
		return
	}
	lane := a.lane(key.Cluster)
	lane.ready = append(lane.ready, key)
}

func (a *agenda) lane(cluster string) *lane {
	if a.lanes[cluster] == nil {
		a.lanes[cluster] = &lane{}
		a.turns = append(a.turns, a.lanes[cluster])
	}
	return a.lanes[cluster]
}

// take returns the keys to start now, clusters in turn, and when the next slot comes, if any.
// Slots past stayUntil are kept only while a feed is open. Otherwise records with staggered
// delays, of which one is always running, would hold every invocation to its deadline.
func (a *agenda) take(now, stayUntil time.Time) (keys []Key, next time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	next = a.ripen(now, stayUntil)
	keys, a.feeds = a.feeds, nil // Feeds mostly wait, so they take no worker.
	a.openFeeds += len(keys)
	for {
		i := slices.IndexFunc(a.turns, a.mayStart)
		if i < 0 {
			break
		}
		lane := a.turns[i]
		keys, lane.ready = append(keys, lane.ready[0]), lane.ready[1:]
		if len(lane.ready) > a.workers && now.Before(lane.sharedUntil) { // The others' shares last about as long as ours.
			lane.sharedUntil = now.Add(companyLasts)
		}
		lane.busy++
		a.busy++
		a.turns = append(slices.Delete(a.turns, i, i+1), lane)
	}
	for _, key := range keys {
		delete(a.queued, key)
		a.running[key] = true
	}
	return keys, next
}

// ripen queues the records whose slots have come, and returns the time of the next reminder.
func (a *agenda) ripen(now, stayUntil time.Time) (next time.Time) {
	for len(a.reminders) > 0 {
		first := a.reminders[0]
		if first.at.After(now) {
			return first.at
		}
		heap.Pop(&a.reminders)
		switch s, planned := a.later[first.key]; {
		case !planned || s.at.After(now): // The reminder is of a slot that has been replaced.
		case s.at.After(stayUntil) && !first.key.isFeed() && a.openFeeds == 0:
			delete(a.later, first.key)
		default:
			a.plan(first.key, s)
		}
	}
	return time.Time{}
}

func (a *agenda) mayStart(l *lane) bool {
	switch {
	case len(l.ready) == 0:
		return false
	case l.busy == 0: // A slow cluster that holds every worker must not starve the others.
		return true
	default:
		return a.busy < a.workers && (l.answered || l.busy < probingWorkers)
	}
}

// finish ends the try of a record, and plans the next if there is one.
func (a *agenda) finish(key Key, next *slot) {
	a.edit(func() {
		delete(a.running, key)
		if key.isFeed() {
			a.openFeeds--
		} else {
			a.lane(key.Cluster).busy--
			a.busy--
			a.done++
		}
		if s, ok := a.later[key]; ok {
			a.plan(key, s)
		}
		if next != nil {
			a.plan(key, *next)
		}
	})
}

// answered notes that a cluster is up.
func (a *agenda) answered(cluster string) {
	a.edit(func() {
		lane := a.lane(cluster)
		lane.answered, lane.failures = true, 0
	})
}

// unreachable notes that a cluster did not answer, and drops its queue once that is certain.
func (a *agenda) unreachable(cluster string, certain bool) {
	a.edit(func() {
		lane := a.lane(cluster)
		lane.answered = false
		if lane.failures++; !certain && lane.failures < failuresToDrop {
			return
		}
		for _, key := range lane.ready {
			delete(a.queued, key)
		}
		a.dropped += len(lane.ready)
		lane.ready = nil
	})
}

// idle reports whether nothing is in hand and nothing up to the given time is worth waiting for.
func (a *agenda) idle(stayUntil, feedsUntil time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.running)+len(a.queued) > 0 {
		return false
	}
	for key, s := range a.later {
		if s.stay && (s.at.Before(stayUntil) || key.isFeed() && s.at.Before(feedsUntil)) {
			return false
		}
	}
	return true
}

// progress returns how many records wait in clusters that answer, and how many were tried.
func (a *agenda) progress() (backlog, done int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, lane := range a.turns {
		if lane.answered {
			backlog += len(lane.ready)
		}
	}
	return backlog, a.done
}

// isBacklogged reports whether a cluster's queue would keep every worker busy for another run.
func (a *agenda) isBacklogged(cluster string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.lane(cluster).ready) > a.workers
}

// handOver removes up to n keys from the ends of the queues, for a copy to work on.
func (a *agenda) handOver(n int) (keys []Key) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for len(keys) < n {
		var longest *lane
		for _, lane := range a.turns {
			if lane.answered && len(lane.ready) > 0 && (longest == nil || len(lane.ready) > len(longest.ready)) {
				longest = lane
			}
		}
		if longest == nil {
			break
		}
		last := len(longest.ready) - 1
		key := longest.ready[last]
		keys, longest.ready = append(keys, key), longest.ready[:last]
		longest.sharedUntil = time.Now().Add(companyLasts)
		delete(a.queued, key)
		a.handed[key] = true
	}
	return keys
}

func (a *agenda) left() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.queued) + a.dropped
}
