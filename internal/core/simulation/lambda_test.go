package simulation

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/lullops/lull/internal/core"
)

// As in template.yaml.
const (
	lease   = time.Minute
	timeout = 5 * time.Minute
	copies  = 4
)

// sim is one deployment of one function, and the world around it.
type sim struct {
	t       *testing.T
	start   time.Time
	world   *world
	table   *table
	workers int
	// pending holds the invocations, and the events and writes that are on their way.
	pending sync.WaitGroup

	mu     sync.Mutex
	random *rand.Rand
	faults faults
	counts map[string]int
	// history is nil in a run too large to keep one.
	history map[core.Key][]string
	failed  bool
}

func newSim(t *testing.T, random *rand.Rand, clusters ...core.Cluster) *sim {
	s := &sim{
		t: t, start: time.Now(), world: newWorld(clusters), workers: 4,
		random: rand.New(rand.NewPCG(random.Uint64(), 0)), counts: map[string]int{},
	}
	s.table = newTable(s, clusters)
	return s
}

func (s *sim) count(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[name]++
	return s.counts[name]
}

// process is one invocation. It is its own Store, Feed and Reconciler, so that all its calls share its fate.
type process struct {
	*sim
	id       int
	deadline time.Time
	shared   core.Shared[core.Subject, object]
	cancel   context.CancelFunc

	// The sim's lock guards these.
	dead, returned, frail bool
	thaw                  time.Time
}

// invoke runs one invocation, and reports whether Lambda would count it a success.
func (s *sim) invoke(event core.Event) bool {
	p := &process{sim: s, id: s.count("invocation"), deadline: time.Now().Add(timeout)}
	var ctx context.Context
	ctx, p.cancel = context.WithDeadline(context.Background(), p.deadline)
	defer p.cancel()
	function := core.Function{
		Store: p, Feed: p, Reconcilers: map[string]core.Reconciler{things: p}, Log: slog.New(slog.DiscardHandler),
		Lease: lease, Workers: s.workers, Stay: core.Tick + 5*time.Second, MayLinger: true, Copies: copies,
		StartCopy: func(ctx context.Context, keys []core.Key) error {
			s.count("copy")
			return p.reach(ctx, nil, func() { s.hint(core.Event{Work: keys}) })
		},
		Relay: func(ctx context.Context, cluster string) error {
			return p.reach(ctx, nil, func() { s.hint(core.Event{Ring: cluster}) })
		},
	}
	_, err := function.Invoke(ctx, event)
	s.checkInTime(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	p.returned = true
	return err == nil && !p.dead
}

// hint sends an event that may be lost.
func (s *sim) hint(event core.Event) {
	if !s.strikes(lostEvent) {
		s.send(event)
	}
}

// send delivers an event until an invocation accepts it. Lambda gives up after the third try, which
// is the fault lostEvent.
func (s *sim) send(event core.Event) {
	deliver := func() {
		if s.strikes(lateEvent) {
			time.Sleep(s.upTo(2 * time.Minute))
		}
		for !s.invoke(event) && !event.Tick {
			time.Sleep(time.Minute)
		}
	}
	s.pending.Go(deliver)
	if s.strikes(repeatedEvent) {
		s.pending.Go(deliver)
	}
}

// schedule sends a tick every minute until it is stopped.
func (s *sim) schedule() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var ticker sync.WaitGroup
	ticker.Go(func() {
		for ok := true; ok; ok = core.Sleep(ctx, core.Tick) {
			s.hint(core.Event{Tick: true})
		}
	})
	return func() {
		cancel()
		ticker.Wait()
		s.pending.Wait()
	}
}

// reach calls a cluster or, with none, another service.
func (p *process) reach(ctx context.Context, c *cluster, do func()) error {
	if c != nil {
		p.world.Lock()
		fate, delay := c.fate, c.delay
		p.world.Unlock()
		time.Sleep(delay)
		if fate != answers {
			p.count("call of a dead cluster")
			if fate == hangs {
				core.Sleep(ctx, core.RequestTimeout(lease))
			}
			return fmt.Errorf("cluster %s is %w", c.name, core.ErrUnreachable)
		}
	}
	return p.call(ctx, func() error {
		p.world.Lock()
		defer p.world.Unlock()
		do()
		return nil
	})
}
