package feed

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format"
)

// state is what the feed keeps in its record.
type state struct {
	// ClusterUID is that of kube-system, and Head the last resourceVersion seen.
	ClusterUID string `json:"clusterUID"`
	Head       string `json:"head"`
	// Scope is the cluster's Coverage that the cursors were advanced under.
	Scope  string            `json:"scope"`
	Topics map[string]cursor `json:"topics"`
}

// ClusterUID is the UID of kube-system in the cluster that a feed's record last met, if any.
func ClusterUID(record core.Record) (string, error) {
	if len(record.State.Data) == 0 { // The feed has never run.
		return "", nil
	}
	s, err := format.Decode[state](format.Memory, "the record of "+record.Key.String(), record.State.Data)
	return s.ClusterUID, err
}

// cursor is how far a topic's changes have been passed on.
type cursor struct {
	// Version is where to resume the watch. It is empty until a list has been compared.
	Version string `json:"version,omitempty"`
	// Listing is set while a list is partly compared.
	Listing listing   `json:"listing,omitzero"`
	Listed  time.Time `json:"listed,omitzero"`
	Polled  time.Time `json:"polled,omitzero"`
	// UnreadSince is set when a list finds that nobody reads the topic.
	UnreadSince time.Time `json:"unreadSince,omitzero"`
}

type listing struct {
	Continue string `json:"continue"`
	// After is the last object compared.
	After string `json:"after"`
}

const (
	// relistEvery is the safety net under the watches.
	relistEvery = time.Hour
	// leaveAfter exceeds the longest invocation, since one that has been told that a topic is
	// followed adds readers without announcing them.
	leaveAfter = 30 * time.Minute
)

// meet notes which cluster answered. If it is another one, or has gone back in time, the
// cursors mean nothing there and are dropped.
func (s *state) meet(uid, head string, served ...cluster.Kind) (dropped bool) {
	dropped = s.Head != "" && (s.ClusterUID != uid || !reached(head, s.Head))
	for name, c := range s.Topics {
		// Only these kinds surely share the probe's etcd: an aggregated API counts for itself.
		kind := cluster.KindOfTopic(name)
		sameEtcd := kind.Group == "" && kind.Name != "Event" || slices.ContainsFunc(served, func(k cluster.Kind) bool { return k.Topic() == name })
		dropped = dropped || sameEtcd && c.Version != "" && !reached(head, c.Version)
	}
	if dropped {
		s.dropCursors()
	}
	s.ClusterUID, s.Head = uid, head
	return dropped
}

// rescope drops the cursors when the operator changes what is served: they have passed over the
// objects that were left out.
func (s *state) rescope(record core.Cluster) {
	if scope := record.Coverage(); s.Scope != scope {
		s.Scope = scope
		s.dropCursors()
	}
}

// doubt has every kind listed once the cluster answers again. It may have been restored meanwhile,
// and its resourceVersion may by then have climbed past the cursors.
func (s *state) doubt() {
	for name, c := range s.Topics {
		c.Listed = time.Time{}
		s.Topics[name] = c
	}
}

func (s *state) dropCursors() {
	for name := range s.Topics {
		s.Topics[name] = cursor{}
	}
}

func (s *state) want(topics []string) {
	if s.Topics == nil {
		s.Topics = map[string]cursor{}
	}
	for _, name := range topics {
		c := s.Topics[name]
		c.UnreadSince = time.Time{}
		s.Topics[name] = c
	}
}

// settledTopics lists the topics that cannot leave the feed within leaveAfter.
func (s *state) settledTopics() []string {
	var names []string
	for name, c := range s.Topics {
		if c.UnreadSince.IsZero() {
			names = append(names, name)
		}
	}
	return names
}

// reached reports whether one resourceVersion is at or after another.
func reached(version, other string) bool {
	order, err := resourceversion.CompareResourceVersion(version, other)
	return err == nil && order >= 0
}
