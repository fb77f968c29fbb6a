// Package faults_test takes every reconciler through a story while its function is killed or frozen.
//
// A scenario tells the story and says which effects it must have. A fault decides at which calls the
// function stops. The effects are read from the API server's answers and from files that tofu writes,
// never from lull's own account of them.
package faults_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/job"
)

// All scenarios run at once, so that they share a soak's time.
func TestMain(m *testing.M) { stacktest.MainParallel(m, len(scenarios)) }

// scenario is the life of some objects. Scenarios run side by side, so no two may serve the same
// cluster-scoped kind.
type scenario struct {
	name  string
	job   job.Job
	kinds []string
	// functions run as processes beside the job.
	functions []string
	tell      func(w *world) story
}

// story ends with all its objects deleted. It never returns to a value that it has left.
type story struct {
	steps []step
	// meanwhile, if set, plays the outside's part after each invocation.
	meanwhile func()
	// check says that each effect happened, and only once.
	check func()
}

type step struct {
	name string
	act  func()
	done func() bool
	// removes is set if the step frees an object's name. Kubernetes has no precondition that would
	// refuse a late create of it, so frozen holders are thawed first.
	removes bool
}

// fault stops a function at some of its calls.
type fault interface {
	// intercept sees each of the function's calls.
	intercept(call proxy.Call, forward proxy.Forward) (*http.Response, error)
	// invoke makes one invocation, and reports whether it was left to finish.
	invoke() (finished bool)
	// enter is called before each step, and with the zero step after the last.
	enter(next step)
}

// world is one telling of a story, on a deployment of its own.
type world struct {
	*stacktest.Env
	*history

	t        *testing.T
	scenario scenario
	// freezes is set if calls may arrive long after they were sent.
	freezes bool
	log     apptest.Log
	warm    *app.App
}

func newWorld(t *testing.T, s scenario, options ...stacktest.Option) *world {
	env := stacktest.New(t, append(options, stacktest.WithFunctions(s.functions...),
		stacktest.WithSetting("LULL_LEASE", "15m"), // No call times out, and a frozen holder suspects nothing.
		stacktest.WithCluster(func(c *core.Cluster) {
			c.Kinds, c.TerranetesNamespace = s.kinds, c.Namespaces[0]+"-other"
			c.Namespaces = append(c.Namespaces, c.TerranetesNamespace)
		}))...)
	w := &world{Env: env, history: newHistory(t, env.Stack), t: t, scenario: s}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the writes that took effect:\n%s\nthe log ends:\n%s", w.history, w.log.Tail())
		}
	})
	return w
}

// other is the second namespace that lull serves, and terranetes' own.
func (w *world) other() stacktest.Namespace { return w.In(w.Name + "-other") }

// play tells the story under a fault, and checks its effects once lull has nothing left to do.
func (w *world) play(f fault) {
	w.Proxy.Hook(func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if isRunners(call) {
			return forward()
		}
		return f.intercept(call, forward)
	})
	w.Proxy.Hook(w.record)
	story := w.scenario.tell(w)
	until := func(what string, done func() bool) {
		// Each fault starts the wait anew. Faults are finite, so it still ends.
		for finished := false; !finished; {
			stacktest.Eventually(w.t, what, func() bool {
				if finished = f.invoke(); story.meanwhile != nil {
					story.meanwhile()
				}
				w.EndLeases()
				stacktest.Eventually(w.t, "no runner runs", func() bool { return !finished || w.Running("runner") == 0 })
				return !finished || done()
			})
		}
	}
	for _, step := range story.steps {
		f.enter(step)
		step.act()
		until("the step is done: "+step.name, step.done)
	}
	f.enter(step{})
	until("lull has forgotten the objects", func() bool {
		w.EndRechecks()
		return w.isForgotten()
	})
	w.checkNothingWentBack(w.t)
	story.check()
}

// isRunners picks out the calls that a runner makes, with the credentials of its run.
func isRunners(call proxy.Call) bool {
	return call.Service == proxy.S3 && !strings.Contains(call.Request.Header.Get("Authorization"), devstack.AccessKey("plan")+"/")
}

// isForgotten reports whether the table has no record or journal left but the feed's.
func (w *world) isForgotten() bool {
	scanned, err := w.DynamoDB.Scan(w.t.Context(), &dynamodb.ScanInput{TableName: &w.Table, ProjectionExpression: new("pk, sk")})
	require.NoError(w.t, err)
	return !slices.ContainsFunc(scanned.Items, func(item map[string]types.AttributeValue) bool {
		pk, sk := item["pk"].(*types.AttributeValueMemberS).Value, item["sk"].(*types.AttributeValueMemberS).Value
		return strings.HasPrefix(pk, "journals/") || strings.HasPrefix(pk, "records/") && sk != "/Feed/changes"
	})
}

// function gives the job in this process. Set warm to nil for a cold start.
func (w *world) function() *app.App {
	if w.warm == nil {
		var err error
		w.warm, err = app.New(w.t.Context(), w.scenario.job, w.GetenvOf(w.scenario.job.Name), &w.log)
		require.NoError(w.t, err)
		w.warm.Settings.Stay = 0
	}
	return w.warm
}

func tick(ctx context.Context, function *app.App) {
	_, _ = function.Handle(ctx, []byte(app.ScheduledEvent)) // Only its effects count.
}

// applyShared applies a cluster-scoped object named as the namespace, which no later test must meet.
func (w *world) applyShared(kind, manifest string) {
	resource := w.Resource(kind)
	w.Apply(manifest)
	w.t.Cleanup(func() { _ = resource.Delete(context.Background(), w.Name, metav1.DeleteOptions{}) })
}

// is reports whether an object has a condition with a status.
func (w *world) is(kind, name, condition string, status metav1.ConditionStatus) bool {
	return stacktest.Condition(w.Find(kind, name), condition).Status == status
}

func (w *world) isGone(kind, name string) func() bool {
	return func() bool { return w.Find(kind, name) == nil }
}
