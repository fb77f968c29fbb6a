package simulation

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/soak"
)

const (
	fleetClusters = 50
	deadClusters  = 5
	fleetObjects  = 10_000
	// Every other object reads the one secret.
	readers        = fleetObjects / 2
	healthyReaders = readers / fleetClusters * (fleetClusters - deadClusters)
	popular        = "popular"
)

func TestAFleetStaysPromptAndBoundedWithDeadClustersAndThrottling(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some seconds")
	}
	soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
		synctest.Test(t, func(t *testing.T) {
			s := newFleet(t, random)
			defer s.schedule()()

			spent := s.measure("the first sync", func() { s.await(3*time.Minute, s.lagging) })
			assert.Equal(t, fleetObjects*(len(stateEffects)+len(journalEffects)), spent["effect"])
			assert.Less(t, spent["store call"], 15*fleetObjects)

			s.edit(func(c *cluster) { c.fate = fateOf(c.name) })
			spent = s.measure("five idle minutes", func() { time.Sleep(5 * core.Tick) })
			assert.InDelta(t, 5, spent["invocation"], 1)
			assert.Less(t, spent["store call"], 6*4*fleetClusters, "an idle tick costs nothing per object")

			s.edit(func(c *cluster) { c.delay = 250 * time.Millisecond }) // Slow enough to need copies.
			spent = s.measure("a rotation", func() {
				s.send(s.world.rotate(popular))
				time.Sleep(45 * time.Second)
				assert.Zero(t, s.outdated(), "healthy readers that lack the secret")
				time.Sleep(2 * core.Tick)
			})
			assert.Positive(t, spent["copy"])
			assertBounded(t, spent)

			spent = s.measure("a rotation under throttling", func() {
				time.Sleep(time.Duration(random.IntN(60)) * time.Second)
				s.inflict(faults{throttle: 0.02}) // One call in fifty fails even after the client's retries.
				s.sendUntilRead(s.world.rotate(popular))
				time.Sleep(3 * core.Tick)
				assert.Less(t, s.outdated(), healthyReaders/10, "healthy readers that lack the secret")
				s.inflict(nil)
				time.Sleep(4 * core.Tick)
				assert.Zero(t, s.outdated(), "healthy readers that lack the secret")
			})
			assert.Greater(t, spent[string(throttle)], 100)
			assertBounded(t, spent)

			s.edit(func(c *cluster) { c.fate = answers })
			s.await(10*time.Minute, s.lagging)
		})
	})
}

func assertBounded(t *testing.T, spent map[string]int) {
	t.Helper()
	assert.LessOrEqual(t, spent["invocation"], 30)
	assert.Less(t, spent["store call"], 10*readers)
	assert.Less(t, spent["read of a secret"], readers/5)
	assert.Less(t, spent["call of a dead cluster"], readers-healthyReaders, "a dead cluster is probed, not worked through")
}

func newFleet(t *testing.T, random *rand.Rand) *sim {
	var clusters []core.Cluster
	for i := range fleetClusters {
		clusters = append(clusters, core.Cluster{Name: fmt.Sprint("c", i), Mode: core.ModeSchedule, KubeconfigSecret: "secret"})
	}
	s := newSim(t, random, clusters...)
	s.workers = 16
	s.edit(func(c *cluster) {
		c.put(object{kind: sources, name: "x"})
		for i := range fleetObjects / fleetClusters {
			c.put(object{kind: things, name: fmt.Sprint("t", i), source: "x", secret: []string{popular, "other"}[i%2]})
		}
	})
	return s
}

func fateOf(cluster string) fate {
	return map[string]fate{"c0": hangs, "c1": hangs, "c2": hangs, "c3": refuses, "c4": refuses}[cluster]
}

// sendUntilRead returns once an invocation has begun to work on the event. One whose first read is throttled
// does nothing, and Lambda's retry comes a minute later.
func (s *sim) sendUntilRead(event core.Event) {
	s.send(event)
	for began := time.Now(); time.Since(began) < timeout && s.outdated() == healthyReaders; {
		time.Sleep(5 * time.Second)
	}
}

// outdated counts the readers in healthy clusters that lack the secret's newest version.
func (s *sim) outdated() (n int) {
	s.edit(func(c *cluster) {
		for _, thing := range c.list(things) {
			if c.fate == answers && c.targets[thing.name].secretVersion != s.world.secrets[thing.secret] {
				n++
			}
		}
	})
	return n
}

// measure returns what was counted during a phase.
func (s *sim) measure(name string, phase func()) map[string]int {
	s.mu.Lock()
	before := maps.Clone(s.counts)
	s.mu.Unlock()
	phase()
	s.mu.Lock()
	defer s.mu.Unlock()
	spent := map[string]int{}
	for name, n := range s.counts {
		spent[name] = n - before[name]
	}
	s.t.Logf("%s: %v", name, spent)
	return spent
}
