// Package apptest runs a job in the test's own process, against a stacktest deployment.
package apptest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/job"
)

// Function is a job on one test's deployment. Its invocations do the work that is due and
// return: they do not wait for short delays unless Settings.Stay is raised.
type Function struct {
	*app.App

	t   testing.TB
	log Log
}

// New builds the function. Its log is shown if the test fails. Its calls to AWS are judged by its
// role, and those of a job that a test has made up by the role of stamp.
func New(t testing.TB, env *stacktest.Env, j job.Job) *Function {
	t.Helper()
	f := &Function{t: t}
	role := j.Name
	if !slices.Contains(devstack.AllFunctions(), role) {
		role = "stamp"
	}
	var err error
	f.App, err = app.New(t.Context(), j, env.GetenvOf(role), &f.log)
	require.NoError(t, err)
	f.Settings.Stay = 0
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log of %s ends:\n%s", j.Name, f.log.Tail())
		}
	})
	return f
}

// Log returns all that the function has logged.
func (f *Function) Log() string { return f.log.String() }

// Invoke handles one event, which must be accepted.
func (f *Function) Invoke(event string) core.Summary {
	f.t.Helper()
	summary, err := f.Handle(f.t.Context(), json.RawMessage(event))
	require.NoError(f.t, err)
	return summary
}

// Tick handles one scheduled event.
func (f *Function) Tick() core.Summary {
	f.t.Helper()
	return f.Invoke(app.ScheduledEvent)
}

// TickUntil ticks until done returns true. One tick need not see a change made just before it.
func (f *Function) TickUntil(what string, done func() bool) {
	f.t.Helper()
	stacktest.Repeat(f.t, what, func() bool {
		f.Tick()
		return done()
	})
}

// Settle ticks until a tick finds nothing to do.
func (f *Function) Settle() {
	f.t.Helper()
	stacktest.Eventually(f.t, "a tick finds nothing to do", func() bool {
		summary := f.Tick()
		return summary.Marked+summary.Worked == 0
	})
}

// Serve runs the function in the background as a deployment would, with waiting for short delays
// and, if the cluster's record says so, lingering. It stops when the test ends.
func (f *Function) Serve() {
	f.Settings.Stay, f.Settings.MayLinger = app.DefaultStay, true
	ctx, cancel := context.WithCancel(f.t.Context())
	var invocations sync.WaitGroup
	f.t.Cleanup(func() {
		cancel()
		invocations.Wait()
	})
	invocations.Go(func() {
		for ticking := true; ticking; ticking = core.Sleep(ctx, 100*time.Millisecond) {
			_, _ = f.Handle(ctx, json.RawMessage(app.ScheduledEvent)) // Its failures are in the log.
		}
	})
}
