package core

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Feed reads a cluster's changes. It is leased like any record, one per function and cluster.
// It only wakes other records, and moves its cursors only after that has succeeded.
type Feed interface {
	Follow(ctx context.Context, pass *Pass) error
}

// Pass is one lease of a feed.
type Pass struct {
	*Run
	// Lingers tells the feed to stay open until Over, rather than stop once it has caught up.
	Lingers bool
}

// Over is closed when a lingering pass should end: the next tick wants the feed, a new topic
// has been announced, or it has stayed long enough.
func (p *Pass) Over() <-chan struct{} { return p.marked }

// Announced lists the topics that have found a reader since the last pass.
func (p *Pass) Announced() []string {
	var topics []string
	for cause := range p.Causes() {
		if cause.Topic.Cluster != "" {
			topics = append(topics, cause.Topic.Name)
		}
	}
	return topics
}

// Following says that the cluster answers, and that the feed will go on following these topics
// for longer than an invocation lasts, so that new readers need not announce them.
func (p *Pass) Following(ctx context.Context, topics []string) {
	for _, name := range topics {
		_, _ = p.inv.announced.Cached(ctx, p.topic(name), longestInvocation, func(context.Context) (struct{}, error) { return struct{}{}, nil })
	}
	p.inv.agenda.answered(p.Key.Cluster)
}

// Notify wakes those to whom the changes are news.
func (p *Pass) Notify(ctx context.Context, topic string, changes []Change) error {
	return p.inv.notify(ctx, p.topic(topic), changes)
}

// AwaitDemand waits, for a few seconds at most, while the cluster has a backlog. Whatever a change
// woke would queue behind that, so the changes may as well gather and share one lookup.
func (p *Pass) AwaitDemand(ctx context.Context) {
	for end := time.Now().Add(lookEvery); p.inv.agenda.isBacklogged(p.Key.Cluster) && time.Now().Before(end); {
		select {
		case <-time.After(demandPoll):
		case <-p.Over():
			return
		case <-ctx.Done():
			return
		}
	}
}

// AwaitOthers waits a little while other invocations work on the cluster. Most changes are then their
// runs' own writes, which would earn each a second run if they were looked up before it has ended.
func (p *Pass) AwaitOthers(ctx context.Context) {
	if !p.inv.agenda.isShared(p.Key.Cluster) {
		return
	}
	select {
	case <-time.After(runsEnd):
	case <-p.Over():
	case <-ctx.Done():
	}
}

// Readers loads all the interests in a topic, to compare a list with.
func (p *Pass) Readers(ctx context.Context, topic string) (*Readers, error) {
	return p.inv.readers(ctx, p.topic(topic), nil)
}

// Wake is Notify with readers that were loaded after the changes were read.
func (p *Pass) Wake(ctx context.Context, readers *Readers, changes []Change) error {
	return p.inv.wake(ctx, readers, changes)
}

// Poll wakes every reader of a topic that cannot be watched.
func (p *Pass) Poll(ctx context.Context, readers *Readers) error {
	marks := map[Key]Causes{}
	for _, interest := range readers.all() {
		if !p.inv.roster.halts(interest.Reader) { // The polls go on after the resume.
			addCause(marks, interest, "")
		}
	}
	return p.inv.mark(ctx, marks)
}

func (p *Pass) topic(name string) Topic { return Topic{Cluster: p.Key.Cluster, Name: name} }

// announce makes sure that the feeds will follow the topics of some new interests.
func (inv *invocation) announce(ctx context.Context, interests []Interest) error {
	for _, interest := range interests {
		topic := interest.Subject.Topic
		if topic.Cluster == "" {
			continue
		}
		_, err := inv.announced.Cached(ctx, topic, longestInvocation, func(ctx context.Context) (struct{}, error) {
			return struct{}{}, inv.markFeed(ctx, topic.Cluster, Causes{{Topic: topic}: ""})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (inv *invocation) markFeed(ctx context.Context, cluster string, causes Causes) error {
	key := FeedKey(cluster)
	if err := inv.Store.Mark(ctx, key, time.Now(), causes); err != nil {
		return fmt.Errorf("mark the feed of cluster %s: %w", cluster, err)
	}
	if run := inv.runningNow()[key]; run != nil {
		run.signalMarked()
	}
	if len(inv.event.Work) == 0 {
		inv.agenda.add(key)
	}
	return nil
}

const (
	// lookEvery is how often a lingering invocation looks for what others have left due.
	lookEvery = 5 * time.Second
	// runsEnd is how long nearly all runs take from a write to their release, on a busy function.
	runsEnd = 3 * time.Second
	// demandPoll bounds how long a feed goes on waiting after a backlog has gone.
	demandPoll = 100 * time.Millisecond
	// handoverPoll bounds how long a feed goes unwatched between two lingering invocations.
	handoverPoll = 200 * time.Millisecond
	// handoverGrace is the head start that a leaving holder gives the next tick.
	handoverGrace = time.Second
	// maxFeedRetry bounds how long a cluster that is back goes unnoticed.
	maxFeedRetry = 4 * time.Minute
)

func (inv *invocation) lingers(cluster string) bool {
	return inv.MayLinger && inv.event.Tick && inv.clusters[cluster].Mode == ModeLinger && time.Now().Before(inv.times.lingerEnd)
}

// tryFeed is try for a feed. The feed's back-off is its whole cluster's.
func (inv *invocation) tryFeed(ctx context.Context, key Key) *slot {
	lingers := inv.lingers(key.Cluster)
	record, err := inv.acquire(ctx, key, inv.event.Tick)
	var unavailable *UnavailableError
	if errors.As(err, &unavailable) {
		return inv.awaitFeed(ctx, unavailable.Record, lingers)
	}
	inv.lookOnce(ctx, key.Cluster)
	if err != nil {
		inv.summary.problem(fmt.Errorf("lease the feed of cluster %s: %w", key.Cluster, err))
		return nil
	}

	result := inv.hold(ctx, newRun(inv, record), ReconcilerFunc(func(ctx context.Context, run *Run) (Next, error) {
		if record.isRung() && !lingers {
			return inv.answerRing(ctx, run)
		}
		return inv.follow(ctx, &Pass{Run: run, Lingers: lingers})
	}))
	switch {
	case result.err != nil:
		inv.summary.problem(result.err)
		if errors.Is(result.err, ErrUnreachable) {
			inv.agenda.unreachable(key.Cluster, true)
		}
	case result.marked && lingers && time.Now().After(inv.times.handover):
		return &slot{at: time.Now().Add(handoverGrace), stay: true}
	case result.marked && inv.relays(ctx, key.Cluster):
		return nil
	}
	return result.next
}

func (inv *invocation) follow(ctx context.Context, pass *Pass) (Next, error) {
	if pass.Lingers {
		var attendant sync.WaitGroup
		defer attendant.Wait()
		attending, stop := context.WithCancel(ctx)
		defer stop()
		attendant.Go(func() { inv.attend(attending, pass.Run) })
	}
	err := inv.Feed.Follow(ctx, pass)
	if err == nil {
		return WaitForChange(), nil
	}
	if delay := feedRetry(pass.Run); pass.Lingers || delay >= Tick {
		return After(delay), err
	}
	return NextTick(), err
}

func feedRetry(feed *Run) time.Duration { return min(Backoff(feed.Attempts+1), maxFeedRetry) }

// attend keeps a lingering invocation up to date, and ends its pass when the time has come.
func (inv *invocation) attend(ctx context.Context, feed *Run) {
	defer feed.signalMarked()
	for nextLook := time.Now().Add(lookEvery); time.Now().Before(inv.times.lingerEnd); {
		pause := min(time.Until(nextLook), time.Until(inv.times.lingerEnd), max(time.Until(inv.times.handover), handoverPoll))
		if !Sleep(ctx, pause) {
			return
		}
		if record, err := inv.Store.Get(ctx, feed.Key); err == nil && record.Marks != feed.record.Marks {
			return
		}
		if !time.Now().Before(nextLook) {
			if !inv.agenda.isBacklogged(feed.Key.Cluster) { // The look would list all of the backlog again.
				inv.look(ctx, feed.Key.Cluster, lookEvery)
			}
			nextLook = time.Now().Add(lookEvery)
		}
	}
}

// awaitFeed deals with a feed that is backing off or in other hands.
func (inv *invocation) awaitFeed(ctx context.Context, feed Record, lingers bool) *slot {
	now, cluster := time.Now(), feed.Key.Cluster
	young := lingers && now.Before(inv.times.handover)
	if feed.Lease.Until.Before(now) && feed.Attempts > 0 {
		inv.summary.problem(fmt.Errorf("backing off until %s: %s", feed.Due.UTC().Format(time.RFC3339), feed.LastError))
		return &slot{at: feed.Due, stay: young && feed.Due.Before(inv.times.handover)}
	}
	inv.lookOnce(ctx, cluster)
	if feed.isRung() && feed.Lease.Until.Before(now) { // The doorbell's clock is ahead of ours.
		return &slot{at: feed.Due, stay: true}
	}
	// A mark asks a lingering holder to let go, and has any other read on: it may have caught up
	// before this tick began. Asked again, ticks that fired together would take the feed from
	// each other all minute.
	if inv.event.Tick && (young || inv.clusters[cluster].Mode != ModeLinger) && inv.firstTime("ask for "+cluster) {
		if err := inv.Store.Mark(ctx, feed.Key, now, nil); err != nil {
			inv.summary.problem(fmt.Errorf("ask for the feed of cluster %s: %w", cluster, err))
		}
	}
	if !young {
		return nil
	}
	pause := handoverPoll
	if now.Sub(inv.times.start) > lookEvery { // The holder is dead, or is a tick that fired twice.
		pause = contestedRetry
		inv.look(ctx, cluster, contestedRetry)
	}
	return &slot{at: now.Add(pause), stay: true}
}

// lookOnce is a scheduled invocation's search for a cluster's due records.
func (inv *invocation) lookOnce(ctx context.Context, cluster string) {
	if inv.event.Tick && inv.firstTime("look at "+cluster) {
		inv.look(ctx, cluster, Tick)
	}
}

func (inv *invocation) firstTime(deed string) bool {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	first := !inv.deeds[deed]
	inv.deeds[deed] = true
	return first
}
