// Package storetest holds the contract that every core.Store must meet.
package storetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

// Run checks the contract. open returns an empty store.
func Run(t *testing.T, open func(t *testing.T) core.Store) {
	for name, check := range map[string]func(*testing.T, store){
		"only a due record can be leased":             onlyDueIsLeased,
		"one of eight claims wins":                    oneClaimWins,
		"a lease lasts until it expires":              leaseExpires,
		"a stale holder's writes are refused":         staleHolderIsRefused,
		"a release stores the record":                 releaseStores,
		"a mark made during a lease survives":         markSurvives,
		"a record is retired unless marked":           retire,
		"due records are listed in order, by cluster": dueInOrder,
		"a record is created as a mark leaves it":     createdAsMarked,
		"a mark takes any number of causes":           manyCauses,
		"a write that lands late undoes nothing":      lateWritesUndoNothing,
		"a standing that needs attention is found":    standingIsFound,
		"a standing is swapped only if unchanged":     standingIsSwapped,
		"a journal's entries are stored and dropped":  entriesAreKept,
		"a stale holder's commit changes nothing":     staleCommitIsRefused,
		"interests are stored, replaced and dropped":  interestsAreKept,
		"a lookup finds objects and selectors":        interestsAreFound,
	} {
		t.Run(name, func(t *testing.T) { check(t, store{Store: open(t), t: t}) })
	}
}

const lease = time.Minute

var (
	epoch = time.Unix(1_800_000_000, 0)
	key   = core.Key{Cluster: "east", Namespace: "team", Kind: "Thing", Name: "a"}
	topic = core.Topic{Cluster: "east", Name: "Secret"}
)

func subject(name string) core.Subject {
	return core.Subject{Topic: topic, Object: core.Object{Namespace: "team", Name: name}}
}

// store adds calls that must succeed.
type store struct {
	core.Store
	t *testing.T
}

func (s store) mark(key core.Key, now time.Time, causes core.Causes) {
	s.t.Helper()
	require.NoError(s.t, s.Mark(s.t.Context(), key, now, causes))
}

func (s store) claim(token string, now time.Time) (core.Record, error) {
	return s.Acquire(s.t.Context(), key, core.Claim{Token: token, Now: now, Until: now.Add(lease)})
}

func (s store) acquire(token string, now time.Time) core.Record {
	s.t.Helper()
	record, err := s.claim(token, now)
	require.NoError(s.t, err)
	return record
}

func (s store) refused(token string, now time.Time) core.Record {
	s.t.Helper()
	_, err := s.claim(token, now)
	var unavailable *core.UnavailableError
	require.ErrorAs(s.t, err, &unavailable)
	return unavailable.Record
}

func (s store) release(record core.Record, now time.Time) (marked bool) {
	s.t.Helper()
	marked, err := s.Release(s.t.Context(), record, now)
	require.NoError(s.t, err)
	return marked
}

func (s store) get() core.Record {
	s.t.Helper()
	record, err := s.Get(s.t.Context(), key)
	require.NoError(s.t, err)
	return record
}

func (s store) due(by time.Time) []core.Candidate {
	s.t.Helper()
	due, err := s.Due(s.t.Context(), key.Cluster, by)
	require.NoError(s.t, err)
	return due
}

func (s store) interests(objects ...core.Object) []core.Interest {
	s.t.Helper()
	interests, err := s.Interests(s.t.Context(), topic, objects)
	require.NoError(s.t, err)
	return interests
}
