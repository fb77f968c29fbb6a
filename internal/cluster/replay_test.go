package cluster

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

func TestOnlyAWatchThatEndsOnTimeProvesThatNothingHappened(t *testing.T) {
	event := func(what watch.EventType, uid string) WatchEvent {
		return WatchEvent{Type: what, Object: []byte(`{"kind":"Job","metadata":{"uid":"` + uid + `"}}`)}
	}
	for name, tc := range map[string]struct {
		events    []WatchEvent
		endsAfter time.Duration
		want      string
	}{
		"silence and a timely end":   {nil, replayFor, "never"},
		"only a namesake":            {[]WatchEvent{event(watch.Added, "other"), event(watch.Deleted, "other")}, replayFor, "never"},
		"a server that shuts down":   {nil, replayFor / 10, "unknown"},
		"a hang":                     {nil, time.Hour, "unknown"},
		"a hang after the creation":  {[]WatchEvent{event(watch.Added, "sought")}, time.Hour, "unknown"},
		"a hang after the deletion":  {[]WatchEvent{event(watch.Added, "sought"), event(watch.Deleted, "sought")}, time.Hour, "deleted"},
		"an object that still lives": {[]WatchEvent{event(watch.Added, "sought")}, replayFor, "alive"},
	} {
		synctest.Test(t, func(t *testing.T) {
			events := make(chan WatchEvent, len(tc.events))
			for _, event := range tc.events {
				events <- event
			}
			defer time.AfterFunc(tc.endsAfter, func() { close(events) }).Stop()
			last, err := readToEnd(events, func(object *unstructured.Unstructured) bool { return object.GetUID() == "sought" })
			got := "alive"
			switch {
			case err != nil:
				got = "unknown"
			case last == nil:
				got = "never"
			case last.Deleted:
				got = "deleted"
			}
			assert.Equal(t, tc.want, got, name)
		})
	}
}
