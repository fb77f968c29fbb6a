package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/lullops/lull/internal/core"
)

// quietAfter gives Watch.Quiet. The API server replays from memory in milliseconds, but one that is
// far away or busy, and so was slow to answer, also leaves longer gaps between events.
func quietAfter(opening time.Duration) time.Duration {
	return min(max(300*time.Millisecond, 3*opening), 3*time.Second)
}

// WatchOptions says what to watch.
type WatchOptions struct {
	// From is the resourceVersion after which to begin.
	From                         string
	LabelSelector, FieldSelector string
	// Whole asks for objects rather than their metadata.
	Whole bool
	// Lasts, if set, is after how many whole seconds the server is to end the watch.
	Lasts time.Duration
}

// WatchEvent is one change, or a bookmark.
type WatchEvent struct {
	Type   watch.EventType `json:"type"`
	Object json.RawMessage `json:"object"`
}

// Watch is an open watch.
type Watch struct {
	// Events is closed when the watch ends.
	Events <-chan WatchEvent
	// Quiet is how long the watch must be silent to count as having caught up. The API server has
	// no way to say that it has finished replaying. Silence proves nothing: for proof, see Replay.
	Quiet time.Duration

	cancel context.CancelFunc
	reader sync.WaitGroup
	err    error
}

const watchBuffer = 256

// Watch opens a watch on a kind, in all namespaces if none is given. Close it.
func (c *Client) Watch(ctx context.Context, kind Kind, namespace string, options WatchOptions) (*Watch, error) {
	request, err := c.Request(ctx, http.MethodGet, kind.Named(namespace, ""))
	if err != nil {
		return nil, err
	}
	request = request.Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", options.From).
		Param("labelSelector", options.LabelSelector).Param("fieldSelector", options.FieldSelector)
	if options.Lasts > 0 {
		request = request.Param("timeoutSeconds", strconv.Itoa(int(options.Lasts.Seconds())))
	}
	if !options.Whole {
		request = request.SetHeader("Accept", AcceptMetadata("PartialObjectMetadata"))
	}

	watching, cancel := context.WithCancel(ctx)
	began, opening := time.Now(), time.AfterFunc(c.timeout, cancel)
	stream, err := request.Stream(watching)
	if !opening.Stop() && err != nil {
		err = fmt.Errorf("cluster %s is %w: a watch did not open within %s", c.name, core.ErrUnreachable, c.timeout)
	}
	if err != nil {
		cancel()
		return nil, c.CheckKind(kind, c.Explain(ctx, err))
	}
	events := make(chan WatchEvent, watchBuffer)
	w := &Watch{Events: events, Quiet: quietAfter(time.Since(began)), cancel: cancel}
	w.reader.Go(func() {
		defer close(events)
		defer func() { _ = stream.Close() }()
		if err := readEvents(watching, stream, events); watching.Err() == nil {
			w.err = err
		}
	})
	return w, nil
}

// Close ends the watch and returns the error, if any, that had ended it already.
func (w *Watch) Close() error {
	w.cancel()
	w.reader.Wait()
	return w.err
}

// IsExpired reports whether an error says that a resourceVersion is too old to resume from.
func IsExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

// AcceptMetadata is the Accept header that asks for metadata only, where the server can.
func AcceptMetadata(as string) string {
	return "application/json;as=" + as + ";g=meta.k8s.io;v=v1,application/json"
}

func readEvents(ctx context.Context, stream io.Reader, events chan<- WatchEvent) error {
	for decoder := json.NewDecoder(stream); ; {
		var event WatchEvent
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read a watch: %w", err)
		}
		if event.Type == watch.Error { // A 410 comes this way, inside a 200.
			var status metav1.Status
			if err := json.Unmarshal(event.Object, &status); err != nil {
				return fmt.Errorf("read a watch's error: %w", err)
			}
			return &apierrors.StatusError{ErrStatus: status}
		}
		select {
		case events <- event:
		case <-ctx.Done():
			return nil
		}
	}
}
