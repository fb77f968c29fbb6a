package faults_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// killer ends invocations just before or after a write. A read changes nothing outside, so dying at
// it leaves what dying after the write before it does.
type killer struct {
	*world
	// fatal is asked about each moment, one at a time.
	fatal func(at moment, call proxy.Call) bool
	// recounts has calls numbered within their invocation rather than their step.
	recounts bool
	// signals has the job run as a process, which gets SIGKILL.
	signals bool

	mu      sync.Mutex
	counter counter
	cancel  context.CancelFunc
	dead    bool
	kills   []moment
}

func (k *killer) enter(next step) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.counter = newCounter(next.name)
}

func (k *killer) invoke() (finished bool) {
	ctx, cancel := context.WithCancel(k.t.Context())
	defer cancel()
	k.mu.Lock()
	if k.cancel = cancel; k.recounts {
		k.counter = newCounter(k.counter.step)
	}
	k.mu.Unlock()

	if k.signals {
		_, _ = k.Invoke(ctx, k.scenario.job.Name, devstack.ScheduledEvent()) // It may well be killed.
	} else {
		tick(ctx, k.function())
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	if finished, k.dead = !k.dead, false; !finished {
		k.warm = nil
	}
	return finished
}

// intercept lets one write through at a time, so that none is under way at a kill.
func (k *killer) intercept(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
	if !call.Writes {
		return forward()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	// No client retries a 400, so what is left of the invocation ends at once.
	refuse := proxy.Fail(http.StatusBadRequest, "Killed")
	if k.dead || call.Request.Context().Err() != nil {
		return refuse(call, forward)
	}
	before, after := k.counter.around(call)
	if k.strikes(before, call) {
		return refuse(call, forward)
	}
	response, err := forward()
	if err == nil && k.strikes(after, call) {
		_ = response.Body.Close()
		return refuse(call, forward)
	}
	return response, err
}

func (k *killer) strikes(at moment, call proxy.Call) bool {
	if !k.fatal(at, call) {
		return false
	}
	if !k.signals {
		k.cancel()
	} else if k.Kill(k.scenario.job.Name) == 0 {
		return false
	}
	k.dead, k.kills = true, append(k.kills, at)
	return true
}

func (k *killer) play() (kills []moment) {
	k.world.play(k)
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.kills)
}

// Each invocation dies at the first moment at which none has died yet, so one story passes through
// the moments of the work and those of its recovery. The quick part dies only after effects.
func TestAFunctionThatIsKilledAgainAndAgainDoesEverythingOnce(t *testing.T) {
	inParallel(t, scenarios, func(t *testing.T, s scenario) {
		soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
			met := map[moment]bool{}
			k := &killer{world: newWorld(t, s), recounts: true, fatal: func(at moment, call proxy.Call) bool {
				first := !met[at]
				met[at] = true
				return first && (at.after && s.matters(call) || isDrawn(random))
			}}
			kills := k.play()
			assert.NotEmpty(t, kills)
			t.Logf("killed %d times", len(kills))
		})
	})
}

func TestAKillAtAnyMomentAndAnotherDuringRecoveryChangeNothing(t *testing.T) {
	some := scenarios
	if !soak.Long() {
		some = []scenario{runnables}
	}
	inParallel(t, some, func(t *testing.T, s scenario) {
		soak.Cases(t, 1, momentsOf(t, s), func(t *testing.T, chosen moment, random *rand.Rand) {
			const recoveryMoments = 16
			k, left := &killer{world: newWorld(t, s)}, 1+random.IntN(recoveryMoments)
			k.fatal = func(at moment, _ proxy.Call) bool {
				if len(k.kills) == 0 {
					return at == chosen
				}
				left--
				return left == 0
			}
			if len(k.play()) == 0 {
				t.Skip("this telling made fewer such calls than the recorded one")
			}
		})
	})
}

// momentsOf tells a story with no fault.
func momentsOf(t *testing.T, s scenario) (moments []moment) {
	k := &killer{world: newWorld(t, s), fatal: func(at moment, _ proxy.Call) bool {
		moments = append(moments, at)
		return false
	}}
	k.play()
	k.Stop()
	require.NotEmpty(t, moments)
	return moments
}

func TestAProcessThatGetsSIGKILLDoesEverythingOnce(t *testing.T) {
	some := scenarios
	if !soak.Long() {
		some = []scenario{stacks, terraforms, externalSecrets}
	}
	inParallel(t, some, func(t *testing.T, s scenario) {
		soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
			// Each life is longer than the last on average, so that the story ends.
			life := 24
			left := 1 + random.IntN(life)
			k := &killer{world: newWorld(t, s, stacktest.WithFunctions(s.job.Name)), signals: true}
			k.fatal = func(moment, proxy.Call) bool {
				if left--; left > 0 {
					return false
				}
				life += 12
				left = 1 + random.IntN(life)
				return true
			}
			kills := k.play()
			assert.NotEmpty(t, kills)
			t.Logf("killed %d times", len(kills))
		})
	})
}
