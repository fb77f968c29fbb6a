package core

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// Function is one of lull's functions, ready to be invoked.
type Function struct {
	Store Store
	Feed  Feed
	// Reconcilers holds the reconciler of each kind that the function serves.
	Reconcilers map[string]Reconciler
	Log         *slog.Logger

	// Lease is how long a killed holder blocks its record.
	Lease time.Duration
	// Workers caps the runs in progress.
	Workers int
	// Stay is how long after its start an invocation still waits for a short delay.
	Stay time.Duration
	// MayLinger lets a scheduled invocation hold the feeds of lingering clusters open.
	MayLinger bool
	// Copies caps the calls of StartCopy, which asks another invocation to work on some keys.
	Copies    int
	StartCopy func(ctx context.Context, keys []Key) error
	// Publish tells the outside of an object that has come to need a person. It is optional.
	Publish func(ctx context.Context, key Key, announcement Announcement) error
	// Relay starts another invocation with Event.Ring. Only a function that MayLinger needs it.
	Relay func(ctx context.Context, cluster string) error
}

// Event is what an invocation is told, whatever the source.
type Event struct {
	// Tick reads every cluster's feed and works on all that is due.
	Tick bool
	// Ring names a cluster whose feed the doorbell has marked.
	Ring string
	// Wake marks these records due.
	Wake []Key
	// Changes wakes the readers of things outside the clusters.
	Changes map[Topic][]Change
	// Work makes the invocation a copy, which works on these records if they are due.
	Work []Key
}

// RequestTimeout is the longest that one outside call may take under a lease. A run is
// cancelled this long before its lease expires, so that its last request lands in time.
func RequestTimeout(lease time.Duration) time.Duration { return lease / 4 }

type invocation struct {
	*Function
	event    Event
	times    timetable
	clusters map[string]Cluster
	roster   roster

	agenda    *agenda
	interests *interestWriter
	sightings sightings
	summary   tally
	herald    herald
	// copiesBarred is set, for all clusters and for good, once several other invocations have been
	// seen busy with a backlog. See noteCompany.
	copiesBarred atomic.Bool
	// announced holds the topics that a feed is sure to follow.
	announced Shared[Topic, struct{}]

	mu sync.Mutex
	// running holds the runs of this process, and deeds what is done once per invocation.
	running map[Key]*Run
	deeds   map[string]bool
	overdue map[Key]time.Duration
}

// Invoke handles one event: Notice, Work, Leave. No goroutine outlives it. It returns an error
// only if the event could not be noticed; other trouble is in the summary, and is retried.
func (f *Function) Invoke(ctx context.Context, event Event) (Summary, error) {
	deadline, _ := ctx.Deadline()
	inv := &invocation{
		Function:  f,
		event:     event,
		times:     newTimetable(time.Now(), deadline, f.Stay),
		agenda:    newAgenda(f.Workers),
		interests: &interestWriter{store: f.Store},
		running:   map[Key]*Run{},
		deeds:     map[string]bool{},
	}
	err := inv.loadClusters(ctx)
	if err == nil {
		err = inv.notice(ctx)
	}
	if err == nil {
		inv.work(ctx)
		inv.leave(ctx)
	}
	inv.summary.Clusters = len(inv.clusters)
	inv.summary.Left = inv.agenda.left()
	inv.summary.Millis = time.Since(inv.times.start).Milliseconds()
	return inv.summary.Summary, err
}

func (inv *invocation) loadClusters(ctx context.Context) error {
	clusters, err := inv.roster.read(ctx, inv.Store)
	if err != nil {
		return err
	}
	if len(clusters) == 0 {
		inv.summary.warn("no cluster is registered in the table")
	}
	inv.clusters = map[string]Cluster{}
	for _, cluster := range clusters {
		if err := cluster.Validate(); err != nil {
			inv.summary.problem(err)
			continue
		}
		inv.clusters[cluster.Name] = cluster
	}
	return nil
}

// refusal says why a key is not this function's to work on, if it is not.
func (inv *invocation) refusal(key Key) error {
	cluster, known := inv.clusters[key.Cluster]
	switch {
	case !known:
		return fmt.Errorf("%s: no cluster %q is registered", key, key.Cluster)
	case inv.Reconcilers[key.Kind] == nil:
		return fmt.Errorf("%s: this function does not serve the kind %q", key, key.Kind)
	case !cluster.Serves(key):
		return fmt.Errorf("%s: the record of cluster %s leaves out this kind or namespace", key, key.Cluster)
	}
	return nil
}
