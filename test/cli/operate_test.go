package cli_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestObjectsAreShownWokenAndPaused(t *testing.T) {
	runScripts(t, "operate", map[string]command{
		// tick-in-background FUNCTION ticks until the script ends. No tick stays for a retry.
		"tick-in-background": func(w *world, _ bool, args []string) {
			function := w.function(args[0])
			ctx, cancel := context.WithCancel(w.t.Context())
			var ticks sync.WaitGroup
			w.Defer(func() { cancel(); ticks.Wait() })
			ticks.Go(func() {
				for core.Sleep(ctx, 100*time.Millisecond) {
					_, _ = function.Handle(ctx, []byte(app.ScheduledEvent)) // Its failures are in the log.
				}
			})
		},
		// cut-off FUNCTION takes the cluster away from lull and from the person, and ticks until that is on record.
		"cut-off": func(w *world, _ bool, args []string) {
			w.Hook(proxy.Match{Service: proxy.Kubernetes}, func(proxy.Call, proxy.Forward) (*http.Response, error) { return nil, http.ErrAbortHandler })
			w.Setenv("KUBECONFIG", w.MkAbs("absent"))
			store := dynamo.New(w.DynamoDB, w.Table).Function(args[0])
			w.function(args[0]).TickUntil("the cluster is known to be down", func() bool {
				feed, err := store.Get(w.t.Context(), core.FeedKey(w.Cluster.Name))
				w.Check(err)
				return feed.Standing.Phase == core.Failing
			})
		},
		// until-field FUNCTION KIND NAME VALUE STEP... ticks until the field has that value.
		"until-field": func(w *world, _ bool, args []string) {
			w.function(args[0]).TickUntil(strings.Join(args, " "), func() bool {
				return stacktest.Field(w.Find(args[1], args[2]), args[4:]...) == args[3]
			})
		},
		// until-record FUNCTION KIND NAME PHASE ticks until the record has that phase, or is "parked".
		"until-record": func(w *world, _ bool, args []string) {
			key := core.Key{Cluster: w.Cluster.Name, Namespace: w.Env.Name, Kind: args[1], Name: args[2]}
			store := dynamo.New(w.DynamoDB, w.Table).Function(args[0])
			w.function(args[0]).TickUntil(strings.Join(args, " "), func() bool {
				record, err := store.Get(w.t.Context(), key)
				w.Check(err)
				return record.Parked() && args[3] == "parked" || string(record.Standing.Phase) == args[3]
			})
		},
	})
}

func TestStacksAreDrawnFromTheirManifests(t *testing.T) { runOfflineScripts(t, "graph", nil) }
