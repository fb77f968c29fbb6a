// Package upheaval_test puts lull through what can befall a cluster: feeds that race, watches that
// expire or hang, an API server that restarts, and an etcd that goes back in time.
package upheaval_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ktypes "k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/stamp"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// annotationRun says on each run who asked for it and with what, as in "kept one".
const annotationRun = "run"

const podSpec = `{restartPolicy: Never, containers: [{name: c, image: %q}]}`

var kubernetes = proxy.Match{Service: proxy.Kubernetes}

type harness struct {
	*stacktest.Env
	t    *testing.T
	jobs []job.Job
	// functions are those of the jobs, stamp's first.
	functions []*apptest.Function
	// invariant, if set, is checked after each tick.
	invariant func()

	mu      sync.Mutex
	created []*unstructured.Unstructured
}

func newHarness(t *testing.T, others []job.Job, options ...stacktest.Option) *harness {
	h := &harness{Env: stacktest.New(t, options...), t: t, jobs: append([]job.Job{stamp.Job}, others...)}
	for _, j := range h.jobs {
		h.functions = append(h.functions, apptest.New(t, h.Env, j))
	}
	h.Empower("worker")
	return h
}

// countRuns notes each run that the API server creates for lull, which no restore can undo. Add it
// after any hook that hides a reply.
func (h *harness) countRuns() (stop func()) {
	return h.Hook(proxy.Match{Operation: "create", Service: proxy.Kubernetes}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		response, err := forward()
		if err != nil || response.StatusCode != http.StatusCreated || call.Request.URL.Query().Has("dryRun") {
			return response, err
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
		if object := new(unstructured.Unstructured); object.UnmarshalJSON(body) == nil && object.GetAnnotations()[annotationRun] != "" {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.created = append(h.created, object)
		}
		return response, err
	})
}

func (h *harness) createdRuns() []*unstructured.Unstructured {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.created)
}

func (h *harness) runs() (runs []string) {
	for _, object := range h.createdRuns() {
		runs = append(runs, object.GetAnnotations()[annotationRun])
	}
	return runs
}

// template declares a ClusterRunTemplate, for runnable to name by its suffix.
func (h *harness) template(suffix, apiVersion, kind, body string) {
	h.Apply(fmt.Sprintf(`{apiVersion: carto.run/v1alpha1, kind: ClusterRunTemplate, metadata: {name: $NAMESPACE-%s}, spec: {template: {apiVersion: %s, kind: %s,
  metadata: {generateName: "$(runnable.metadata.name)$-", annotations: {run: "$(runnable.metadata.name)$ $(runnable.spec.inputs.word)$"}}, %s}}}`,
		suffix, apiVersion, kind, body))
}

func jobSpec(options, word string) string {
	return fmt.Sprintf("spec: {%s template: {spec: "+podSpec+"}}", options, word)
}

const ttlZero = "ttlSecondsAfterFinished: 0,"

func (h *harness) runnable(name, template, word string, spec ...string) {
	h.Apply(fmt.Sprintf(`{apiVersion: carto.run/v1alpha1, kind: Runnable, metadata: {name: %s},
  spec: {serviceAccountName: worker, runTemplateRef: {name: $NAMESPACE-%s}, inputs: {word: %q}, %s}}`, name, template, word, strings.Join(spec, ", ")))
}

// stack declares a Stack whose first node is a Job with a TTL of zero.
func (h *harness) stack(name, word string, nodes ...string) {
	migrate := fmt.Sprintf(`{name: migrate, replace: OnImmutableChange, template: {apiVersion: batch/v1, kind: Job,
  metadata: {name: %s, annotations: {run: "%[1]s %s"}}, %s}}`, name, word, jobSpec(ttlZero, word))
	h.Apply(fmt.Sprintf("{apiVersion: lull.dev/v1alpha1, kind: Stack, metadata: {name: %s}, spec: {serviceAccountName: worker, resources: [%s]}}",
		name, strings.Join(append([]string{migrate}, nodes...), ", ")))
}

// finishPods does a kubelet's work.
func (h *harness) finishPods() {
	for _, pod := range h.List("Pod", "!churn") {
		if stacktest.Field(&pod, "status", "phase") != "Succeeded" {
			// It may have gone with its Job.
			_, _ = h.Resource("Pod").Patch(h.t.Context(), pod.GetName(), ktypes.MergePatchType, []byte(`{"status":{"phase":"Succeeded"}}`), metav1.PatchOptions{}, "status")
		}
	}
}

// awaitJobs has every Job that has a TTL run and go, with no tick meanwhile.
func (h *harness) awaitJobs() {
	stacktest.Eventually(h.t, "the Jobs are gone", func() bool {
		h.finishPods()
		return !slices.ContainsFunc(h.List("Job"), func(j unstructured.Unstructured) bool {
			return stacktest.Field(&j, "spec", "ttlSecondsAfterFinished") != ""
		})
	})
}

// tick invokes all the functions at once, with no back-off in their way.
func (h *harness) tick() {
	h.EndLeases()
	var invocations sync.WaitGroup
	for _, f := range h.functions {
		invocations.Go(func() { _, _ = f.Handle(h.t.Context(), []byte(app.ScheduledEvent)) })
	}
	invocations.Wait()
	if h.invariant != nil {
		h.invariant()
	}
}

// showing says that an object's condition is to have a reason, for its present generation.
type showing struct{ kind, name, condition, reason string }

func (h *harness) condition(s showing) metav1.Condition {
	object := h.Find(s.kind, s.name)
	condition := stacktest.Condition(object, s.condition)
	observed := stacktest.Field(object, "status", "observedGeneration")
	if condition.ObservedGeneration != 0 {
		observed = fmt.Sprint(condition.ObservedGeneration)
	}
	if object == nil || observed != "" && observed != fmt.Sprint(object.GetGeneration()) {
		return metav1.Condition{}
	}
	return condition
}

// until ticks, and finishes Pods, until all the objects show what they should.
func (h *harness) until(wanted ...showing) {
	h.t.Helper()
	var missing []showing
	defer func() {
		for _, s := range missing {
			h.t.Logf("%+v has the status %s", s, stacktest.Field(h.Find(s.kind, s.name), "status"))
		}
	}()
	stacktest.Eventually(h.t, "the objects show what they should", func() bool {
		h.tick()
		h.finishPods()
		missing = slices.DeleteFunc(slices.Clone(wanted), func(s showing) bool { return h.condition(s).Reason == s.reason })
		return len(missing) == 0
	})
}

// emptyTable deletes all but the cluster's own record, which an operator would add again.
func (h *harness) emptyTable() {
	emptied := 0
	for pages := dynamodb.NewScanPaginator(h.DynamoDB, &dynamodb.ScanInput{TableName: &h.Table, ProjectionExpression: new("pk, sk")}); pages.HasMorePages(); {
		page, err := pages.NextPage(h.t.Context())
		require.NoError(h.t, err)
		for _, key := range page.Items {
			if key["pk"].(*types.AttributeValueMemberS).Value != "clusters" {
				_, err := h.DynamoDB.DeleteItem(h.t.Context(), &dynamodb.DeleteItemInput{TableName: &h.Table, Key: key})
				require.NoError(h.t, err)
				emptied++
			}
		}
	}
	require.Positive(h.t, emptied)
}

// dice lets hooks, which run concurrently, draw from a trial's seed.
type dice struct {
	mu     sync.Mutex
	random *rand.Rand
}

func newDice(from *rand.Rand) *dice { return &dice{random: rand.New(rand.NewPCG(from.Uint64(), 0))} }

func (d *dice) oneIn(n int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.IntN(n) == 0
}

// isFeeds tells the feed's watches, which cover all namespaces, from a replay.
func isFeeds(call proxy.Call) bool { return call.Operation == "watch" && call.Namespace == "" }

// hang answers a watch with its headers, and then with nothing for as long as the client stays.
func hang(call proxy.Call, _ proxy.Forward) (*http.Response, error) {
	body, writer := io.Pipe()
	context.AfterFunc(call.Request.Context(), func() { _ = writer.Close() })
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: body, ContentLength: -1}, nil
}

// inBackground repeats something until the test ends.
func inBackground(t *testing.T, pause time.Duration, step func(context.Context)) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for core.Sleep(t.Context(), pause) {
			step(t.Context())
		}
	})
}
