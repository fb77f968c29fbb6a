package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lullops/lull/internal/core"
)

const historyShown = 60

func (s *sim) record(key core.Key, who, format string, args ...any) {
	if s.history == nil {
		return
	}
	line := fmt.Sprintf("%9.3fs %s ", time.Since(s.start).Seconds(), who) + fmt.Sprintf(format, args...)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history[key] = append(s.history[key], line)
}

func (p *process) note(key core.Key, format string, args ...any) {
	p.record(key, "#"+strconv.Itoa(p.id), format, args...)
}

// violated reports a run's first broken invariant. Later ones mostly follow from it.
func (s *sim) violated(key core.Key, format string, args ...any) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failed {
		return
	}
	s.failed = true
	lines := s.history[key]
	s.t.Errorf("%s: %s\nat %s, under %v, after:\n%s", key, fmt.Sprintf(format, args...),
		time.Since(s.start), s.faults, strings.Join(lines[max(0, len(lines)-historyShown):], "\n"))
}

func (s *sim) checkOnce(e effect) {
	if s.world.effects[e] > 1 {
		s.violated(e.key, "an effect happened twice: %+v", e)
	}
}

func (s *sim) checkInheritance(key core.Key, uid int, intents map[string]intent) {
	for name, found := range intents {
		if found.UID != uid {
			s.violated(key, "object %d inherited the intent %s %+v", uid, name, found)
		}
	}
}

func (s *sim) checkOutput(key core.Key, old, out output) {
	sameSpec := old.uid == out.uid && old.generation == out.generation
	if out.uid < old.uid || out.uid == old.uid && out.generation < old.generation ||
		sameSpec && (out.sourceVersion < old.sourceVersion || out.secretVersion < old.secretVersion) {
		s.violated(key, "the output went back from %+v to %+v", old, out)
	}
}

// checkProgress is given what the table held before and after each write.
func (s *sim) checkProgress(before, after stored) {
	key := before.Key
	if old, now := before.Lease, after.Lease; old.Token == now.Token && old.Fence == now.Fence && now.Until.Before(old.Until) {
		s.violated(key, "the lease was cut short by %s behind its holder's back", old.Until.Sub(now.Until))
	}
	retired := after.Lease.Fence == 0
	if !retired && string(before.State.Data) != string(after.State.Data) {
		old, now := decode[memory](before.State.Data), decode[memory](after.State.Data)
		if now.UID < old.UID || now.UID == old.UID && now.Serial < old.Serial ||
			decode[cursor](after.State.Data).Version < decode[cursor](before.State.Data).Version {
			s.violated(key, "the state went back from %s to %s", before.State.Data, after.State.Data)
		}
	}
	for _, old := range before.journal {
		for _, now := range after.journal {
			if old.Owner == now.Owner && old.Name == now.Name && string(old.Data) != string(now.Data) &&
				decode[intent](now.Data).Generation < decode[intent](old.Data).Generation {
				s.violated(key, "the journal went back from %s to %s", old.Data, now.Data)
			}
		}
	}
}

func decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value) // No data is the zero value.
	return value
}

func (p *process) checkNotOutlived() {
	p.mu.Lock()
	returned := p.returned
	p.mu.Unlock()
	if returned {
		p.violated(core.Key{}, "a goroutine outlived invocation %d", p.id)
	}
}

func (s *sim) checkInTime(p *process) {
	if late := time.Since(p.deadline); late >= 0 {
		s.violated(core.Key{}, "invocation %d overran its deadline by %s", p.id, late)
	}
}

// lagging says what is amiss with each Thing that exists in a cluster that answers.
func (s *sim) lagging() map[core.Key]string {
	s.world.Lock()
	defer s.world.Unlock()
	amiss := map[core.Key]string{}
	for _, c := range s.world.clusters {
		for _, thing := range c.list(things) {
			if why := s.whyLagging(c, thing); c.fate == answers && why != "" {
				amiss[c.key(thing.name)] = why
			}
		}
	}
	return amiss
}

func (s *sim) whyLagging(c *cluster, thing object) string {
	got, want := c.targets[thing.name].output, s.world.wanted(c, thing)
	if source := c.objects[sources][thing.source]; !source.exists() && !c.wasPresent(got.sourceVersion) {
		want.sourceVersion = got.sourceVersion // One absence is as good as another.
	}
	if got != want {
		return fmt.Sprintf("its output is %+v, not %+v", got, want)
	}
	found := s.table.read(c.key(thing.name))
	if found.Lease.Token != "" || found.Attempts > 0 {
		return fmt.Sprintf("its record is not at rest: %+v", found.Record)
	}
	if why := s.whyMisinformed(c, thing); why != "" {
		return why
	}
	intents := map[string]intent{}
	for name, in := range decode[memory](found.State.Data).Intents {
		intents[name] = in
	}
	for _, entry := range found.journal {
		intents[entry.Name] = decode[intent](entry.Data)
	}
	for name, in := range intents {
		happened := s.world.effects[effect{key: found.Key, uid: thing.uid, generation: thing.generation, name: name}] > 0
		if in.UID != thing.uid || in.Generation != thing.generation || in.Done && !happened {
			return fmt.Sprintf("its intent %s is %+v", name, in)
		}
	}
	if len(intents) != len(stateEffects)+len(journalEffects) {
		return fmt.Sprintf("it has only the intents %v", intents)
	}
	return ""
}

// whyMisinformed checks that the table says what a Thing at rest has read, or that any change wakes it.
func (s *sim) whyMisinformed(c *cluster, thing object) string {
	if s.history == nil {
		return ""
	}
	secret := core.Subject{Topic: secrets, Object: core.Object{Name: thing.secret}}
	read := map[core.Subject]core.Versions{secret: {secret.Object.String(): strconv.Itoa(s.world.secrets[thing.secret])}}
	if source := c.subject(sources, thing.source); source.IsSelector() {
		source.Selector = "chosen"
		read[source] = c.selection()
	} else {
		read[source] = c.objects[sources][thing.source].seen()
	}
	for subject, seen := range read {
		stored, _ := s.table.Interests(context.Background(), subject.Topic, nil)
		if !slices.ContainsFunc(stored, func(i core.Interest) bool {
			return i.Reader == c.key(thing.name) && i.Subject == subject && (i.Seen == nil || maps.Equal(i.Seen, seen))
		}) {
			return fmt.Sprintf("it has no interest that says it saw %v in %s", seen, subject)
		}
	}
	return ""
}

func (c *cluster) wasPresent(version int) bool { return version > 0 && c.log[version-1].exists() }

// leftovers names the deleted Things that still have a record or a journal.
func (s *sim) leftovers() map[core.Key]string {
	s.world.Lock()
	defer s.world.Unlock()
	amiss := map[core.Key]string{}
	for _, c := range s.world.clusters {
		for name, thing := range c.objects[things] {
			if found := s.table.read(c.key(name)); !thing.exists() && (found.Marks > 0 || len(found.journal) > 0) {
				amiss[found.Key] = fmt.Sprintf("it is deleted, but the table holds %+v", found)
			}
		}
	}
	return amiss
}

// await lets time pass until nothing is amiss.
func (s *sim) await(limit time.Duration, amiss func() map[core.Key]string) {
	s.t.Helper()
	began := time.Now()
	for left := amiss(); len(left) > 0; left = amiss() {
		if time.Since(began) >= limit {
			for key, why := range left {
				s.violated(key, "not converged after %s, with %d others: %s", limit, len(left)-1, why)
			}
			return
		}
		time.Sleep(core.Tick / 2)
	}
}
