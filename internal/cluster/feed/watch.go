package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// maxBatch bounds the events held in memory, and the work that a kill can waste.
const maxBatch = 1000

// watch passes on events from the cursor: until the pass is over if stay is set, and otherwise
// until it has caught up.
func (t *topic) watch(ctx context.Context, stay bool) error {
	if !stay && reached(t.cursor.Version, t.head) {
		return nil
	}
	w, err := t.client.Watch(ctx, t.kind, "", cluster.WatchOptions{From: t.cursor.Version, LabelSelector: t.kind.Label, Whole: t.isWhole()})
	if err != nil {
		return kindError{err}
	}
	defer func() { _ = w.Close() }()

	for stay || !reached(t.cursor.Version, t.head) {
		var quiet <-chan time.Time
		if !stay {
			quiet = time.After(w.Quiet)
		}
		select {
		case event, open := <-w.Events:
			if !open {
				if err := w.Close(); err != nil {
					return kindError{err}
				}
				return ctx.Err()
			}
			if err := t.takeBatch(ctx, event, w.Events, stay); err != nil {
				return err
			}
		case <-quiet:
			return nil
		case <-t.over():
			return nil
		}
	}
	return nil
}

// takeBatch passes on an event with those behind it. A watch that stays then lets the next batch gather.
func (t *topic) takeBatch(ctx context.Context, first cluster.WatchEvent, events <-chan cluster.WatchEvent, stay bool) error {
	batch := drain(first, events)
	atHead := stay && len(batch) < cap(events) // After a full buffer, more is waiting.
	if atHead {
		t.lease.AwaitOthers(ctx)
	}
	if err := t.passOn(ctx, batch); err != nil {
		return err
	}
	if atHead {
		t.lease.AwaitDemand(ctx)
	}
	return nil
}

func (t *topic) isWhole() bool { return t.Remains[t.kind.Label] != nil }

// drain adds to an event those that are already waiting. A burst thus costs few lookups, and a
// lone event waits for nothing.
func drain(first cluster.WatchEvent, events <-chan cluster.WatchEvent) []cluster.WatchEvent {
	batch := []cluster.WatchEvent{first}
	for len(batch) < maxBatch && len(events) > 0 {
		batch = append(batch, <-events)
	}
	return batch
}

// passOn wakes the readers of a batch, and only then moves the cursor past it.
func (t *topic) passOn(ctx context.Context, batch []cluster.WatchEvent) error {
	var changes []core.Change
	var version string
	superseded := map[core.Object]bool{}
	for _, event := range slices.Backward(batch) {
		var h header
		if err := json.Unmarshal(event.Object, &h); err != nil {
			return kindError{fmt.Errorf("decode a watch event: %w", err)}
		}
		if version == "" {
			version = h.Metadata.ResourceVersion
		}
		if event.Type == watch.Bookmark {
			continue
		}
		change := t.change(h, event.Type == watch.Deleted)
		if change.Deleted && t.isWhole() {
			var err error
			if change.Note, err = t.remains(ctx, event.Object); err != nil {
				return kindError{err}
			}
		}
		if !superseded[change.Object] || change.Note != "" {
			changes = append(changes, change)
		}
		superseded[change.Object] = true
	}
	slices.Reverse(changes)
	if err := t.lease.Notify(ctx, t.name, changes); err != nil {
		return err
	}
	t.cursor.Version = version
	return t.commit(ctx, t.name, t.cursor, false)
}

func (t *topic) remains(ctx context.Context, object json.RawMessage) (note string, err error) {
	// The event would come again in every pass, so a panic must not end the process.
	defer func() {
		if cause := recover(); cause != nil {
			t.lease.Warn(fmt.Sprintf("summing up a deleted %s panicked with a %T: this is a bug in lull", t.kind, cause))
		}
	}()
	var deleted unstructured.Unstructured
	if err := deleted.UnmarshalJSON(object); err != nil {
		return "", fmt.Errorf("decode a deleted %s", t.kind) // The cause would quote the object.
	}
	return t.Remains[t.kind.Label](ctx, t.client, &deleted)
}
