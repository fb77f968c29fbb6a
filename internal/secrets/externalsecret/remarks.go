package externalsecret

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/secrets/gather"
	"github.com/lullops/lull/internal/secrets/window"
)

// Reasons of the events that the operator lacks.
const (
	reasonKeyCollision = "KeyCollision"
	reasonKeysDropped  = "KeysDropped"
	reasonBadWindow    = "InvalidSyncWindow"
	reasonFieldIgnored = "FieldIgnored"
)

func (s *sync) warnDropped(ctx context.Context, dropped []string) {
	if len(dropped) > 0 {
		s.warn(ctx, reasonKeysDropped, fmt.Sprintf("removed the keys %s: lull's find wants exact tags, and both name and tags if both are given", strings.Join(dropped, ", ")))
	}
}

// droppedAtTakeover lists the keys that lull's first refresh removes from a Secret that the
// operator filled by tags, which it matches more loosely.
func (s *sync) droppedAtTakeover(data map[string][]byte) []string {
	byTags := slices.ContainsFunc(s.es.Spec.DataFrom, func(entry esv1.DataFrom) bool { return entry.Find != nil && len(entry.Find.Tags) > 0 })
	if !byTags || !s.state.Value.Refreshed.IsZero() || s.status.SyncedResourceVersion == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.data())), func(key string) bool {
		_, stays := data[key]
		return stays
	})
}

// remark tells of what a refresh worked around, unless the last one told of the same.
func (s *sync) remark(ctx context.Context, gathered gather.Result) {
	var remarks []cluster.Event
	for _, entry := range gathered.Skipped {
		remarks = append(remarks, cluster.Event{Reason: esv1.ReasonMissingProviderSecret, Message: entry + ", so it is left out"})
	}
	for _, collision := range gathered.Collisions {
		remarks = append(remarks, cluster.Event{Warning: true, Reason: reasonKeyCollision, Message: collision})
	}
	_, badWindows := window.Parse(s.es.Spec.SyncWindows)
	for _, err := range badWindows {
		remarks = append(remarks, cluster.Event{Warning: true, Reason: reasonBadWindow, Message: err.Error()})
	}
	for _, field := range s.sources.ignored() {
		remarks = append(remarks, cluster.Event{Warning: true, Reason: reasonFieldIgnored, Message: field})
	}
	var digest string
	if len(remarks) > 0 {
		digest = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, remarks)))
	}
	if digest != s.state.Value.Remarks {
		const most = 10
		for _, remark := range remarks[:min(len(remarks), most)] {
			s.emit(ctx, remark)
		}
	}
	s.state.Value.Remarks = digest
}
