// Package memstore is a core.Store in memory, for fast tests. It passes the same contract as
// the DynamoDB store.
package memstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lullops/lull/internal/core"
)

// Store implements core.Store.
type Store struct {
	clusters []core.Cluster

	mu        sync.Mutex
	records   map[core.Key]core.Record
	interests map[interestKey]core.Interest
	journals  map[core.Key]map[entryKey]core.Entry
}

type interestKey struct {
	reader  core.Key
	subject core.Subject
}

// New returns an empty store that knows the given clusters.
func New(clusters ...core.Cluster) *Store {
	return &Store{
		clusters:  clusters,
		records:   map[core.Key]core.Record{},
		interests: map[interestKey]core.Interest{},
		journals:  map[core.Key]map[entryKey]core.Entry{},
	}
}

// Clusters implements core.Store.
func (s *Store) Clusters(context.Context) ([]core.Cluster, error) { return s.clusters, nil }

// Due implements core.Store.
func (s *Store) Due(_ context.Context, cluster string, by time.Time) ([]core.Candidate, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var due []core.Candidate
	for key, r := range s.records {
		if key.Cluster == cluster && !r.Due.IsZero() && !r.Due.After(by) {
			due = append(due, core.Candidate{Key: key, Due: r.Due, Prompt: r.Prompt, LeasedUntil: r.Lease.Until})
		}
	}
	slices.SortFunc(due, func(a, b core.Candidate) int { return a.Due.Compare(b.Due) })
	return due, nil
}

// Get implements core.Store.
func (s *Store) Get(_ context.Context, key core.Key) (core.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.get(key), nil
}

func (s *Store) get(key core.Key) core.Record {
	r := s.records[key]
	r.Key, r.Interests, r.Causes = key, maps.Clone(r.Interests), core.Causes{}
	maps.Copy(r.Causes, s.records[key].Causes)
	r.Standing = r.Standing.Clone()
	return r
}

// Mark implements core.Store.
func (s *Store) Mark(_ context.Context, key core.Key, now time.Time, causes core.Causes) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mark(key, now, causes)
	return nil
}

func (s *Store) mark(key core.Key, now time.Time, causes core.Causes) {
	r := s.get(key)
	r.Due, r.Touched = now, latest(r.Touched, now)
	r.Marks++
	maps.Copy(r.Causes, causes)
	s.records[key] = r
}

// Create implements core.Store.
func (s *Store) Create(_ context.Context, marks map[core.Key]core.Causes, now time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, causes := range marks {
		if _, exists := s.records[key]; exists {
			return fmt.Errorf("the record %s exists", key)
		}
		s.mark(key, now, causes)
	}
	return nil
}

// Acquire implements core.Store.
func (s *Store) Acquire(_ context.Context, key core.Key, claim core.Claim) (core.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.get(key)
	if r.Lease.Token == claim.Token {
		return r, nil
	}
	if r.Due.IsZero() && !claim.EvenIfIdle || r.Due.After(claim.Now) || !r.Lease.Until.Before(claim.Now) {
		return core.Record{}, &core.UnavailableError{Record: r}
	}
	r.Lease = core.Lease{Token: claim.Token, Fence: r.Lease.Fence + 1, Until: claim.Until}
	r.Unsettled++
	s.records[key] = r
	return s.get(key), nil
}

// Renew implements core.Store.
func (s *Store) Renew(_ context.Context, key core.Key, lease core.Lease) error {
	return s.held(key, lease, func(r core.Record) {
		r.Lease.Until = latest(r.Lease.Until, lease.Until)
		s.records[key] = r
	})
}

// Save implements core.Store.
func (s *Store) Save(_ context.Context, key core.Key, lease core.Lease, state core.StoredState) error {
	return s.held(key, lease, func(r core.Record) {
		if lease.Saves >= r.Lease.Saves {
			r.State, r.Lease.Saves = state, lease.Saves
			s.records[key] = r
		}
	})
}

// Release implements core.Store.
func (s *Store) Release(_ context.Context, record core.Record, now time.Time) (marked bool, err error) {
	err = s.held(record.Key, record.Lease, func(current core.Record) {
		causes := core.Causes{}
		maps.Copy(causes, record.Causes)
		record.Touched = now
		if marked = current.Marks != record.Marks; marked {
			maps.Copy(causes, current.Causes)
			record.Touched = latest(current.Touched, now)
			record.Due, record.Prompt, record.Marks = now, current.Prompt, current.Marks
		}
		record.Causes, record.Lease, record.Unsettled = causes, core.Lease{Fence: record.Lease.Fence}, 0
		s.records[record.Key] = record
	})
	return marked, err
}

// Retire implements core.Store.
func (s *Store) Retire(_ context.Context, record core.Record) (marked bool, err error) {
	err = s.held(record.Key, record.Lease, func(current core.Record) {
		if marked = current.Marks != record.Marks; !marked {
			delete(s.records, record.Key)
		}
	})
	return marked, err
}

func (s *Store) held(key core.Key, lease core.Lease, write func(current core.Record)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.get(key)
	if current.Lease.Token != lease.Token || current.Lease.Fence != lease.Fence {
		return core.ErrLeaseLost
	}
	write(current)
	return nil
}

func latest(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// WriteInterests implements core.Store.
func (s *Store) WriteInterests(_ context.Context, put, drop []core.Interest) (straggles bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, interest := range put {
		interest.Seen = maps.Clone(interest.Seen)
		s.interests[interestKey{interest.Reader, interest.Subject}] = interest
	}
	for _, interest := range drop {
		delete(s.interests, interestKey{interest.Reader, interest.Subject})
	}
	return false, nil
}

// Interests implements core.Store.
func (s *Store) Interests(_ context.Context, topic core.Topic, objects []core.Object) ([]core.Interest, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []core.Interest
	for _, interest := range s.interests {
		subject := interest.Subject
		if subject.Topic == topic && (len(objects) == 0 || subject.IsSelector() || slices.Contains(objects, subject.Object)) {
			found = append(found, interest)
		}
	}
	return found, nil
}
