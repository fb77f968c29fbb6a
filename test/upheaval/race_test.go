package upheaval_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// freeze starts a tick, lets it open the feed and make some more calls, and then holds each of its
// goroutines at its next call, before or after that takes effect. Later invocations are not held.
// It reports whether the tick got that far; thaw waits for its end.
func (h *harness) freeze(f *apptest.Function, calls int, d *dice) (thaw func(), frozen bool) {
	gate, ended := proxy.NewGate(), make(chan struct{})
	var reading atomic.Bool
	var made atomic.Int64
	remove := h.Proxy.Hook(func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if call.Resource == "namespaces" { // The feed's first call.
			reading.Store(true)
		}
		switch {
		case !reading.Load() || made.Add(1) <= int64(calls):
			return forward()
		case d.oneIn(2):
			return gate.HoldCall(call, forward)
		}
		return gate.HoldReply(call, forward)
	})
	defer remove()
	go func() {
		defer close(ended)
		_, _ = f.Handle(h.t.Context(), []byte(app.ScheduledEvent))
	}()
	select {
	case <-gate.Reached():
		// A goroutine that is slower than this runs on, which is as good a race.
		for before := int64(-1); before != made.Load(); core.Sleep(h.t.Context(), 30*time.Millisecond) {
			before = made.Load()
		}
	case <-ended:
	}
	thaw = sync.OnceFunc(func() {
		gate.Open()
		<-ended
	})
	h.t.Cleanup(thaw)
	return thaw, gate.IsReached()
}

// population is a few Runnables that all read one selected ConfigMap, and what was done to them.
type population struct {
	*harness
	random *rand.Rand
	edits  int
	// recreated counts the Runnables that were replaced by a namesake.
	recreated int
	// words has those of the Runnables that exist.
	words  map[string]string
	source string
}

var racers = []string{"a", "b", "c"}

func (p *population) newWord() string {
	p.edits++
	return fmt.Sprint("w", p.edits)
}

func (p *population) declare(name, word string) {
	p.words[name] = word
	p.runnable(name, "map", word, "selector: {resource: {apiVersion: v1, kind: ConfigMap}, matchingLabels: {pick: me}}")
}

func (p *population) newSource() {
	p.source = p.newWord()
	p.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: source, labels: {pick: me}}, data: {word: %s}}", p.source))
}

func (p *population) stir() {
	for range 1 + p.random.IntN(3) {
		name := racers[p.random.IntN(len(racers))]
		word, exists := p.words[name]
		switch choice := p.random.IntN(6); {
		case choice == 0:
			p.Delete("ConfigMap", "source")
			p.newSource()
		case choice == 1 || !exists:
			p.declare(name, p.newWord())
		case choice == 2:
			p.Delete("Runnable", name)
			delete(p.words, name)
		default: // Only its UID tells it from the last.
			p.Delete("Runnable", name)
			p.declare(name, word)
			p.recreated++
		}
	}
}

// unseen lists the Runnables of which lull has missed the last change.
func (p *population) unseen() (names []string) {
	for _, name := range racers {
		runnable := p.Find("Runnable", name)
		if runnable == nil {
			key := core.Key{Cluster: p.Cluster.Name, Namespace: p.Name, Kind: "Runnable", Name: name}
			record, err := dynamo.New(p.DynamoDB, p.Table).Function("stamp").Get(p.t.Context(), key)
			// After a takeover, a record that has seen its deletion drops its interests and stays for the recheck.
			retiring := record.AwaitsRecheck() && len(record.Interests) == 0
			if err != nil || record.State.Owner != "" && !retiring {
				names = append(names, name)
			}
		} else if !slices.ContainsFunc(p.createdRuns(), func(run *unstructured.Unstructured) bool {
			return metav1.IsControlledBy(run, runnable) && describe(run) == name+" "+p.words[name]+" "+p.source
		}) {
			names = append(names, name)
		}
	}
	return names
}

func describe(run *unstructured.Unstructured) string {
	return run.GetAnnotations()[annotationRun] + " " + stacktest.Field(run, "data", "source")
}

func TestTwoFeedReadersMissNothingAndARecreatedRunnableInheritsNothing(t *testing.T) {
	t.Parallel()
	soak.Seeds(t, 2, func(t *testing.T, random *rand.Rand) {
		p := &population{harness: newHarness(t, nil), random: random, words: map[string]string{}}
		d, successor := newDice(random), apptest.New(t, p.Env, p.jobs[0])
		var expired atomic.Int64
		var racing atomic.Bool
		p.Hook(kubernetes, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
			if isFeeds(call) && racing.Load() && d.oneIn(4) {
				expired.Add(1)
				return proxy.ExpireWatch(call, forward)
			}
			return forward()
		})
		p.countRuns()
		p.template("map", "v1", "ConfigMap", `data: {source: "$(selected.data.word)$"}`)
		p.newSource()
		for _, name := range racers {
			p.declare(name, p.newWord())
		}
		successor.TickUntil("all have a run", func() bool { return len(p.unseen()) == 0 })

		for races := 0; races < 3 || expired.Load() == 0 || p.recreated == 0; {
			racing.Store(true)
			p.stir()
			thaw, frozen := p.freeze(p.functions[0], 1+random.IntN(25), d)
			if frozen {
				races++
			}
			p.stir()
			p.EndLeases()
			successor.Tick()
			if random.IntN(2) == 0 {
				p.stir()
			}
			go thaw()
			successor.Tick()
			thaw()
			// With no more 410s, no list covers for an event that was lost.
			racing.Store(false)
			stacktest.Eventually(t, "every change has been seen", func() bool {
				if len(p.unseen()) > 0 {
					p.tick()
				}
				return len(p.unseen()) == 0
			})
		}
		p.expectEachRenderingOnce()
	})
}

func (p *population) expectEachRenderingOnce() {
	renderings, sequences := map[string][]string{}, map[string][]string{}
	for _, run := range p.createdRuns() {
		owner, sequence := metav1.GetControllerOf(run), run.GetAnnotations()["lull.dev/sequence"]
		uid := string(owner.UID)
		// A create that was held past its lease can land once its twin has been collected with their owner.
		if stacktest.Field(p.Find("Runnable", owner.Name), "metadata", "uid") != uid && slices.Contains(sequences[uid], sequence) {
			continue
		}
		require.NotContains(p.t, renderings[uid], describe(run), "a rendering was stamped twice")
		renderings[uid], sequences[uid] = append(renderings[uid], describe(run)), append(sequences[uid], sequence)
	}
	require.GreaterOrEqual(p.t, len(sequences), len(racers))
	for uid, numbers := range sequences {
		assert.Contains(p.t, numbers, "1", "%v went on from a namesake", renderings[uid])
	}
}
