package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"
)

// notice turns the event into due records on the agenda.
func (inv *invocation) notice(ctx context.Context) error {
	if inv.event.Tick {
		for name := range inv.clusters {
			inv.agenda.add(FeedKey(name))
		}
	}
	if inv.event.Ring != "" {
		inv.noticeRing(inv.event.Ring)
	}
	for _, key := range inv.event.Work {
		if inv.refusal(key) == nil {
			inv.agenda.add(key)
		}
	}
	requested := map[Key]Causes{}
	var refusals []error
	for _, key := range inv.event.Wake {
		refusals = append(refusals, inv.refusal(key))
		requested[key] = Causes{requestCause: ""}
	}
	if err := errors.Join(refusals...); err != nil {
		return err
	}
	for topic, changes := range inv.event.Changes {
		if err := inv.notify(ctx, topic, changes); err != nil {
			return err
		}
	}
	return inv.mark(ctx, requested)
}

// notify looks up who reads the changed objects and wakes those to whom they are news.
func (inv *invocation) notify(ctx context.Context, topic Topic, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	objects := make([]Object, len(changes))
	for i, change := range changes {
		objects[i] = change.Object
	}
	readers, err := inv.readers(ctx, topic, objects)
	if err != nil {
		return err
	}
	return inv.wake(ctx, readers, changes)
}

func (inv *invocation) readers(ctx context.Context, topic Topic, objects []Object) (*Readers, error) {
	running := inv.runningNow()
	interests, err := inv.Store.Interests(ctx, topic, objects)
	if err != nil {
		return nil, fmt.Errorf("look up the readers of %s: %w", topic.Name, err)
	}
	readers := indexReaders(topic, interests)
	readers.running = running
	return readers, nil
}

func (inv *invocation) wake(ctx context.Context, readers *Readers, changes []Change) error {
	running := maps.Clone(readers.running)
	maps.Copy(running, inv.runningNow())
	marks := map[Key]Causes{}
	var unknown []Key
	for _, change := range changes {
		if readers.lacksOwner(change) && running[change.Owner] == nil {
			unknown = append(unknown, change.Owner)
		}
		// A note or an outside event cannot be found again by looking, so it is always stored.
		repeatable := change.Note == "" && readers.topic.Cluster != ""
		for _, interest := range readers.wokenBy(change) {
			if run := running[interest.Reader]; run != nil && repeatable && run.hear(interest.Subject, change) {
				continue
			}
			addCause(marks, interest, change.Note)
		}
	}
	return inv.mark(ctx, marks, unknown...)
}

func addCause(marks map[Key]Causes, interest Interest, note string) {
	if marks[interest.Reader] == nil {
		marks[interest.Reader] = Causes{}
	}
	marks[interest.Reader][interest.Subject] = note
}

// look puts a cluster's due records on the agenda, with those that fall due within the horizon.
func (inv *invocation) look(ctx context.Context, cluster string, horizon time.Duration) {
	candidates, err := inv.Store.Due(ctx, cluster, time.Now().Add(horizon))
	if err != nil && ctx.Err() == nil {
		inv.summary.problem(fmt.Errorf("find what is due in cluster %s: %w", cluster, err))
	}
	inv.noteCompany(cluster, candidates)
	resumed := map[Key]Causes{}
	for _, c := range candidates {
		switch served, halted := inv.roster.judge(c.Key); {
		case !served || inv.refusal(c.Key) != nil:
		case !c.Due.Equal(parked):
			if !halted {
				inv.noteOverdue(c)
			}
			inv.agenda.offer(c.Key, retrySlot(time.Now(), c))
		case !halted:
			resumed[c.Key] = nil // The mark gives it a time from which it can become overdue.
		}
	}
	if err := inv.mark(ctx, resumed); err != nil && ctx.Err() == nil {
		inv.summary.problem(err)
	}
}

func (inv *invocation) runningNow() map[Key]*Run {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return maps.Clone(inv.running)
}
