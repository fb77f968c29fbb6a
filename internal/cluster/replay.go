package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	selectors "k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// NameSelector is the field selector for one name.
func NameSelector(name string) string {
	return selectors.OneTermEqualSelector("metadata.name", name).String()
}

// replayFor is how long the API server is given to send a history that it has in memory.
const replayFor = 2 * time.Second

// Trace is an object as a replay last showed it.
type Trace struct {
	Object  *unstructured.Unstructured
	Deleted bool
}

// Replay goes through all that has happened under a name since a resourceVersion, and returns the
// last sight of the object that is sought. If the server has forgotten, the error IsExpired.
//
// A nil Trace is proof that there was no such object. Silence could be a connection that hangs, so
// the server is asked to end the watch, and only an end that comes in order and on time counts.
func (c *Client) Replay(ctx context.Context, ref Ref, since string, sought func(*unstructured.Unstructured) bool) (*Trace, error) {
	w, err := c.Watch(ctx, ref.Kind, ref.Namespace, WatchOptions{
		From: since, FieldSelector: NameSelector(ref.Name), Whole: true, Lasts: replayFor,
	})
	if err != nil {
		return nil, err
	}
	last, err := readToEnd(w.Events, sought)
	if ended := errors.Join(w.Close(), ctx.Err()); ended != nil && (last == nil || !last.Deleted) {
		return nil, ended
	}
	return last, err
}

// readToEnd stops early at the deletion of the object that is sought, since nothing can follow that.
func readToEnd(events <-chan WatchEvent, sought func(*unstructured.Unstructured) bool) (last *Trace, err error) {
	opened, overdue := time.Now(), time.After(2*replayFor)
	for last == nil || !last.Deleted {
		select {
		case event, open := <-events:
			if !open {
				return last, checkEnd(time.Since(opened))
			}
			object := &unstructured.Unstructured{}
			if object.UnmarshalJSON(event.Object) != nil {
				return nil, errors.New("a watch event cannot be decoded") // The cause would quote the object.
			}
			if event.Type != watch.Bookmark && sought(object) {
				last = &Trace{Object: object, Deleted: event.Type == watch.Deleted}
			}
		case <-overdue:
			return nil, fmt.Errorf("a watch that was to end after %s hangs", replayFor)
		}
	}
	return last, nil
}

// checkEnd refuses the end of a watch that a server cut short, or that stood still for a while.
func checkEnd(lasted time.Duration) error {
	if lasted < replayFor/2 || lasted > 2*replayFor {
		return fmt.Errorf("a watch that was to end after %s did not end on time", replayFor)
	}
	return nil
}
