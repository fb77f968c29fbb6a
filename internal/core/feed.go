package core

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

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
	if unavailable, ok := errors.AsType[*UnavailableError](err); ok {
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
