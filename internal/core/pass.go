package core

import (
	"context"
	"time"
)

const (
	// runsEnd is how long nearly all runs take from a write to their release, on a busy function.
	runsEnd = 3 * time.Second
	// demandPoll bounds how long a feed goes on waiting after a backlog has gone.
	demandPoll = 100 * time.Millisecond
)

// LongestSilence is about how long a lingering feed with changes in hand may make no call: it
// waits in AwaitDemand after one batch, and in AwaitOthers before the next.
const LongestSilence = lookEvery + runsEnd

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
