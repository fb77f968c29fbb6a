package simulation

import (
	"context"
	"math/rand/v2"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/soak"
)

// worstRates has each fault's highest rate. A run has about half of the faults, since all together
// would let little work get far enough to meet the rarer ones.
var worstRates = []struct {
	fault fault
	rate  float64
}{
	{kill, 0.01}, {killInRecovery, 0.05}, {freeze, 0.02}, {slow, 0.1},
	{throttle, 0.2}, {lostReply, 0.1}, {lateWrite, 0.1}, {straggler, 0.5}, {partialBatch, 0.3}, {laggingIndex, 1}, {emptyPage, 0.5},
	{lostEvent, 0.4}, {lateEvent, 0.5}, {repeatedEvent, 0.5},
}

func TestNothingIsLostRepeatedOrInheritedWhateverFails(t *testing.T) {
	quick := 150
	if testing.Short() {
		quick = 10
	}
	total := map[string]int{}
	soak.Seeds(t, quick, func(t *testing.T, random *rand.Rand) {
		synctest.Test(t, func(t *testing.T) {
			for name, n := range runChaos(t, random) {
				total[name] += n
			}
		})
	})
	t.Log(total)
	if t.Failed() || os.Getenv(soak.SeedSetting) != "" || total["run"] < 100 {
		return
	}
	for _, worst := range worstRates {
		assert.Positive(t, total[string(worst.fault)], worst.fault)
	}
	for _, name := range []string{"effect", "recovery", "recreation", "late interest", "feed taken over", "list after a 410", "fenced Save", "fenced Commit", "fenced Release"} {
		assert.Positive(t, total[name], name)
	}
}

func runChaos(t *testing.T, random *rand.Rand) (counts map[string]int) {
	s := newSim(t, random,
		core.Cluster{Name: "east", Mode: pick(random, core.ModeSchedule, core.ModeDoorbell, core.ModeLinger), KubeconfigSecret: "east", DoorbellDigest: "digest"},
		core.Cluster{Name: "west", Mode: core.ModeSchedule, KubeconfigSecret: "west"},
	)
	s.history, s.workers = map[core.Key][]string{}, 1+random.IntN(4)
	s.count("run")
	chosen := faults{}
	for _, worst := range worstRates {
		if random.IntN(2) == 0 {
			chosen[worst.fault] = worst.rate * pick(random, 0.1, 0.3, 1)
		}
	}
	s.inflict(chosen)
	stop := s.schedule()
	for range 20 + random.IntN(40) {
		s.meddle(random)
		time.Sleep(time.Duration(random.Int64N(int64(pick(random, 20*time.Millisecond, time.Second, 10*time.Second, time.Minute)))))
	}

	s.inflict(faults{laggingIndex: chosen[laggingIndex]})
	s.edit(func(c *cluster) { c.fate = answers })
	time.Sleep(timeout) // What is frozen or late has yet to do its harm.
	s.await(45*time.Minute, s.lagging)
	s.changeEverySource()
	s.await(45*time.Minute, s.lagging)
	// An object that is deleted during its first run, while the cursor expires, is found by the hourly list.
	s.edit(func(c *cluster) {
		c.put(object{kind: sources, name: "unread"})
		c.compacted = len(c.log)
	})
	s.await(45*time.Minute, s.leftovers)
	stop()
	return s.counts
}

func (s *sim) changeEverySource() {
	s.send(s.world.rotate("pushed"))
	for _, c := range s.world.clusters {
		s.apply(c, object{kind: sources, name: "x", chosen: true}, object{kind: sources, name: "y"})
	}
}

func (s *sim) edit(change func(*cluster)) {
	s.world.Lock()
	defer s.world.Unlock()
	for _, c := range s.world.clusters {
		change(c)
	}
}

// meddle does one thing that a user or a cluster might. Few names make for many collisions.
func (s *sim) meddle(random *rand.Rand) {
	c := s.world.clusters[pick(random, "east", "east", "east", "west")]
	thing := object{kind: things, name: pick(random, "a", "b", "c", "d"), source: pick(random, "x", "x", "y", ""), secret: pick(random, "pushed", "pushed", polled)}
	source := object{kind: sources, name: pick(random, "x", "y"), chosen: random.IntN(2) == 0, deleted: random.IntN(3) == 0}
	gone := object{kind: things, name: thing.name, deleted: true}
	switch random.IntN(18) {
	case 0, 1, 2, 3:
		s.apply(c, thing)
	case 4:
		s.apply(c, gone)
	case 5:
		s.apply(c, gone, thing)
	case 6, 7, 8:
		s.apply(c, source)
	case 9, 10, 11:
		s.send(s.world.rotate("pushed"))
	case 12:
		s.hint(s.world.rotate(polled))
	case 13:
		s.hint(core.Event{Tick: true}) // A second reader for each feed.
	case 14:
		s.edit(func(c *cluster) { c.compacted = len(c.log) })
	case 15, 16: // An edit that is soon undone drops an interest and declares it again.
		other := thing
		other.source = pick(random, "x", "y", "")
		for _, o := range []object{thing, other, thing} {
			s.apply(c, o)
			s.hint(core.Event{Tick: true})
			time.Sleep(time.Second)
		}
	default:
		fate := pick(random, answers, answers, answers, hangs, refuses)
		s.world.Lock()
		defer s.world.Unlock()
		c.fate = fate
	}
}

func (s *sim) apply(c *cluster, objects ...object) {
	s.world.Lock()
	for _, o := range objects {
		c.put(o)
		for _, name := range []string{"a", "b", "c", "d"} {
			if o.kind == sources || o.name == name {
				s.record(c.key(name), "user", "%+v", c.objects[o.kind][o.name])
			}
		}
	}
	s.world.Unlock()
	s.ring(c.name)
}

func (s *sim) ring(name string) {
	clusters, _ := s.table.Clusters(context.Background())
	for _, record := range clusters {
		if record.Name != name || record.Mode != core.ModeDoorbell {
			continue
		}
		var summon bool
		s.table.change(core.FeedKey(name), func() { summon, _ = core.Ring(context.Background(), s.table, name, time.Now()) })
		if summon {
			s.hint(core.Event{Ring: name})
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
