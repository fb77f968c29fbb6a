package core

import "sync"

// sightings remembers which version of an object the runs of one invocation saw last. A new reader
// declares its interest with that version. If it then finds the same, as most readers of a shared
// source do, the interest need not be written again.
//
// That hides no change: the reader looks after it has declared, so it finds that version or a
// later one, and in a cluster a version never comes back.
type sightings struct {
	mu   sync.Mutex
	last map[sighting]Versions
}

type sighting struct {
	subject  Subject
	specOnly bool
}

func (s *sightings) note(i Interest) {
	if i.Subject.Topic.Cluster == "" || i.Subject.IsSelector() || len(i.Seen) == 0 {
		return // These can all return to what was seen.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == nil || len(s.last) >= maxShared {
		s.last = map[sighting]Versions{}
	}
	s.last[sighting{i.Subject, i.SpecOnly}] = i.Seen
}

// declaration is the interest to store for a reader that is about to look.
func (s *sightings) declaration(reader Key, subject Subject, specOnly bool) Interest {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.last[sighting{subject, specOnly}]
	return Interest{Reader: reader, Subject: subject, Seen: seen, SpecOnly: specOnly && seen != nil}
}
