package core

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// A queue is checked against the index once minMisses of it, and one in missShare, were taken.
	minMisses = 32
	missShare = 25
	// indexLag is how long a marked record may be missing from the index.
	indexLag = 5 * time.Second
	// companyLasts is how long a sign of other invocations counts. It reaches to the next look.
	companyLasts = lookEvery + 2*time.Second
)

// noteCompany draws two conclusions from the leases that others hold in a cluster.
//
// If they are more than one invocation can hold, this one starts no further copies. If the table or
// the cluster is what holds the others back, more copies each minute would choke it.
//
// If they are over half of that, the cluster counts as shared for a few seconds, in which its feed
// waits for their runs to end (AwaitOthers).
func (inv *invocation) noteCompany(cluster string, candidates []Candidate) {
	running, now, taken := inv.runningNow(), time.Now(), 0
	for _, c := range candidates {
		if c.LeasedUntil.After(now) && !c.Key.isFeed() && running[c.Key] == nil {
			taken++
		}
	}
	if taken > inv.Workers { // One invocation cannot hold so many, so it has copies or company already.
		inv.copiesBarred.Store(true)
	}
	if taken > inv.Workers/2 { // A few are only those of some event.
		inv.agenda.share(cluster)
	}
}

func (a *agenda) share(cluster string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lane(cluster).sharedUntil = time.Now().Add(companyLasts)
}

func (a *agenda) isShared(cluster string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return time.Now().Before(a.lane(cluster).sharedUntil)
}

// giveWay is called for a record that another invocation has taken. Every tick finds all of a backlog
// that outlasts it, and each refused lease is a billed write. So after some, the invocation drops what
// is no longer due, and goes on elsewhere in its queue.
func (inv *invocation) giveWay(ctx context.Context, cluster string) {
	if !inv.agenda.missed(cluster) {
		return
	}
	asked := time.Now()
	candidates, err := inv.Store.Due(ctx, cluster, asked)
	if err != nil {
		return // The leases still decide, and this invocation does not ask again.
	}
	due := make(map[Key]bool, len(candidates))
	for _, c := range candidates {
		due[c.Key] = true
	}
	inv.agenda.thin(cluster, due, asked.Add(-indexLag))
}

// missed counts a refused lease, and reports whether to check the cluster's queue. It says so only
// once until thin is called.
func (a *agenda) missed(cluster string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	lane := a.lane(cluster)
	lane.misses++
	if lane.checking || len(lane.ready) < minMisses || lane.misses < max(minMisses, len(lane.ready)/missShare) {
		return false
	}
	lane.checking = true
	return true
}

// thin drops the keys that were queued before a time and are not due, and turns the queue to a
// random place: invocations that went in step would contest every record.
func (a *agenda) thin(cluster string, due map[Key]bool, before time.Time) {
	a.edit(func() {
		lane := a.lane(cluster)
		var kept []Key
		for _, key := range lane.ready {
			if due[key] || a.queued[key].After(before) {
				kept = append(kept, key)
			} else {
				delete(a.queued, key)
			}
		}
		place := rand.IntN(len(kept) + 1)
		lane.ready, lane.misses, lane.checking = slices.Concat(kept[place:], kept[:place]), 0, false
	})
}
