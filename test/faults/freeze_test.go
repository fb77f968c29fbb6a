package faults_test

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// freezer holds each invocation at the first call at which none has been held yet. Its successors
// finish that step and the next. Then the call goes out, and the holder carries on as if it still had
// its lease. Reads count too: a holder frozen between two has an old source and a new target.
type freezer struct {
	*world
	holdsAt func(moment, proxy.Call) bool

	mu      sync.Mutex
	counter counter
	met     map[moment]bool
	holds   int
	// frozen is told when a call is held. It is nil between invocations.
	frozen chan struct{}
	// present is for the holders of this step, and former for those of the one before.
	present, former *ice
}

// ice is the invocations of one step.
type ice struct {
	gates       []*proxy.Gate
	invocations []chan struct{}
}

func (f *freezer) enter(next step) {
	f.mu.Lock()
	thawing := []*ice{f.former}
	f.former, f.present, f.counter = f.present, &ice{}, newCounter(next.name)
	if next.removes || next.name == "" {
		thawing, f.former = append(thawing, f.former), &ice{}
	}
	f.mu.Unlock()
	// A call of one step's invocation may have been held in the next, so all that is due thaws first.
	for _, ice := range thawing {
		ice.melt()
	}
	for _, ice := range thawing {
		for _, ended := range ice.invocations {
			stacktest.Receive(f.t, "a thawed invocation has ended", ended)
		}
	}
}

func (i *ice) melt() {
	for _, gate := range i.gates {
		gate.Open()
	}
}

func (f *freezer) invoke() (finished bool) {
	function, frozen, ended := f.function(), make(chan struct{}, 1), make(chan struct{})
	f.mu.Lock()
	f.frozen, f.counter = frozen, newCounter(f.counter.step)
	f.present.invocations = append(f.present.invocations, ended)
	f.mu.Unlock()
	go func() {
		defer close(ended)
		tick(f.t.Context(), function)
	}()
	select {
	case <-ended:
		finished = true
	case <-frozen:
		f.warm = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.frozen = nil
	return finished
}

func (f *freezer) intercept(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
	f.mu.Lock()
	at, _ := f.counter.around(call)
	isNew := f.frozen != nil && at.step != "" && !f.met[at]
	if f.met[at] = f.met[at] || isNew; !isNew || !f.holdsAt(at, call) {
		f.mu.Unlock()
		return forward()
	}
	gate := proxy.NewGate()
	f.t.Cleanup(gate.Open)
	f.holds, f.present.gates = f.holds+1, append(f.present.gates, gate)
	f.frozen <- struct{}{}
	f.frozen = nil
	f.mu.Unlock()
	return gate.HoldCall(call, forward)
}

// The quick part freezes only at writes to objects, and at reads of Secrets. It leaves out the lock and
// the start of a run, since each freeze there costs another run.
func TestAHolderThatThawsAfterItsSuccessorPutsNothingBack(t *testing.T) {
	inParallel(t, scenarios, func(t *testing.T, s scenario) {
		soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
			f := &freezer{world: newWorld(t, s), met: map[moment]bool{}, present: &ice{}, former: &ice{}}
			f.freezes, f.holdsAt = true, func(at moment, call proxy.Call) bool {
				isQuick := at.nth == 1 && call.Service == proxy.Kubernetes && call.Resource != "leases" &&
					(s.matters(call) || call.Operation == "get" && call.Resource == "secrets")
				return isQuick || isDrawn(random)
			}
			f.play(f)
			assert.NotZero(t, f.holds)
			t.Logf("froze %d holders", f.holds)
		})
	})
}
