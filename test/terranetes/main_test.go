// Package terranetes_test runs the plan function and the runner as processes on
// terranetes' kinds, with real OpenTofu and a real API server.
package terranetes_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/fluxsource"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/runner/job"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const (
	name = "bucket"

	configurations = "Configuration." + api.Group
	providers      = "Provider." + api.Group
	policies       = "Policy." + api.Group
	contexts       = "Context." + api.Group
)

// counted is a module that adds a line to a file each time it is really applied or destroyed.
const counted = `
variable "scratch" {}
variable "word" { default = "one" }
resource "terraform_data" "counted" {
  input            = { word = var.word, scratch = var.scratch }
  triggers_replace = var.word
  provisioner "local-exec" {
    command = "echo ${var.word} >> ${var.scratch}/applies"
  }
  provisioner "local-exec" {
    when    = destroy
    command = "echo ${self.input.word} >> ${self.input.scratch}/destroys"
  }
}
output "word" { value = var.word }
output "list" { value = [1000000, "b"] }
`

// harness is a lull with a namespace of Configurations, a terranetes namespace,
// a Provider called Name, and a server of archives.
type harness struct {
	*stacktest.Env
	// t is the present step of the whole test.
	t, whole *testing.T
	// home is the terranetes namespace.
	home     stacktest.Namespace
	scratch  string
	server   *httptest.Server
	archives sync.Map
	uid      string
}

// newHarness is for a parallel test. Every lull sees every Provider, so this one
// does not serve that kind, and its Provider is marked ready by hand.
func newHarness(t *testing.T, options ...stacktest.Option) *harness {
	t.Parallel()
	h := alone(t, append(options, stacktest.WithCluster(func(c *core.Cluster) { c.Kinds = []string{api.KindConfiguration} }))...)
	h.markReady(h.Name)
	return h
}

// alone is for a test that no other runs beside. It may have Policies without a
// selector, and its lull serves Providers.
func alone(t *testing.T, options ...stacktest.Option) *harness {
	ownHome := stacktest.WithCluster(func(c *core.Cluster) { c.TerranetesNamespace = c.Namespaces[0] + "-system" })
	h := &harness{t: t, whole: t, scratch: t.TempDir()}
	h.Env = stacktest.New(t, append([]stacktest.Option{ownHome, stacktest.WithFunctions("plan", "runner")}, options...)...)
	h.home = h.In(h.Name + "-system")
	h.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if archive, found := h.archives.Load(r.URL.Path); found {
			_, _ = w.Write(archive.([]byte))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(h.server.Close)
	h.home.Apply("{apiVersion: v1, kind: Secret, metadata: {name: credentials}, stringData: {CLOUD_TOKEN: provider-token}}")
	h.applyShared(providers, h.Name, "{provider: terraform, source: secret, secretRef: {name: credentials, namespace: $NAMESPACE-system}}")
	return h
}

// withSettings edits what stands in for the flags of terranetes' controller.
func withSettings(edit func(*core.TerranetesSettings)) stacktest.Option {
	return stacktest.WithCluster(func(c *core.Cluster) { edit(&c.Terranetes) })
}

// applyShared applies a cluster-scoped object, and deletes it when the test ends.
func (h *harness) applyShared(kind, object, spec string) {
	h.t.Helper()
	resource := h.Resource(kind)
	h.Apply(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: %s}", api.APIVersion, strings.TrimSuffix(kind, "."+api.Group), object, spec))
	h.whole.Cleanup(func() { _ = resource.Delete(context.Background(), object, metav1.DeleteOptions{}) })
}

// ownNamespace is a label selector for the test's namespace.
const ownNamespace = "{matchLabels: {kubernetes.io/metadata.name: $NAMESPACE}}"

func (h *harness) markReady(provider string) {
	h.PatchStatus(providers, provider, `status: {conditions: [{type: Ready, name: Provider Ready, status: "True", reason: Ready, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
}

// serve offers files as an archive, and returns its address.
func (h *harness) serve(archive string, files map[string]string) string {
	tree := fstest.MapFS{}
	for file, content := range files {
		tree[file] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
	}
	packed, err := fluxsource.Pack(tree)
	require.NoError(h.t, err)
	h.archives.Store("/"+archive+".tar.gz", packed)
	return h.server.URL + "/" + archive + ".tar.gz"
}

// publish serves the module that create names.
func (h *harness) publish(module string) { h.serve("module", map[string]string{"main.tf": module}) }

// create applies the Configuration, with more lines of spec if given.
func (h *harness) create(spec ...string) {
	h.uid = string(h.Apply(fmt.Sprintf(`
apiVersion: terraform.appvia.io/v1alpha1
kind: Configuration
metadata: {name: bucket}
spec:
  module: %s/module.tar.gz
  providerRef: {name: $NAMESPACE}
  variables: {scratch: %q}
  writeConnectionSecretToRef: {name: outputs}
  %s`, h.server.URL, h.scratch, strings.Join(spec, "\n  ")))[0].GetUID())
}

func (h *harness) edit(spec string) { h.Patch(configurations, name, "spec: "+spec) }

func (h *harness) annotate(key, value string) {
	h.Patch(configurations, name, fmt.Sprintf("metadata: {annotations: {%q: %q}}", key, value))
}

// retry asks for a new plan with the present time, or the next second if that was used.
func (h *harness) retry() {
	last, _ := strconv.ParseInt(h.annotation(api.AnnotationRetry), 10, 64)
	h.annotate(api.AnnotationRetry, strconv.FormatInt(max(time.Now().Unix(), last+1), 10))
}

func (h *harness) object() *unstructured.Unstructured { return h.Get(configurations, name) }

func (h *harness) annotation(key string) string { return h.object().GetAnnotations()[key] }

func (h *harness) status(path ...string) string {
	return stacktest.Field(h.object(), append([]string{"status"}, path...)...)
}

func (h *harness) conditions() []api.Condition {
	var typed api.Configuration
	if object := h.Find(configurations, name); object != nil {
		encoded, err := object.MarshalJSON()
		require.NoError(h.t, errors.Join(err, json.Unmarshal(encoded, &typed)))
	}
	return typed.Status.Conditions
}

func (h *harness) condition(kind string) api.Condition {
	for _, condition := range h.conditions() {
		if condition.Type == kind {
			return condition
		}
	}
	return api.Condition{}
}

// invokeUntil invokes plan until something holds.
func (h *harness) invokeUntil(what string, done func() bool) {
	h.t.Helper()
	defer func() {
		if h.t.Failed() {
			h.t.Logf("the conditions are %+v", h.conditions())
		}
	}()
	stacktest.Repeat(h.t, what, func() bool {
		h.Run("plan")
		return done()
	})
}

// until invokes plan until a condition has a reason for the current generation.
func (h *harness) until(kind, reason string) (found api.Condition) {
	h.t.Helper()
	h.invokeUntil(kind+" has reason "+reason, func() bool {
		found = h.condition(kind)
		return found.Reason == reason && found.ObservedGeneration == h.object().GetGeneration()
	})
	return found
}

func (h *harness) untilReady() {
	h.t.Helper()
	h.until(api.ConditionReady, api.ReasonReady)
}

func (h *harness) untilGone() {
	h.t.Helper()
	h.invokeUntil("the Configuration is gone", func() bool { return h.Find(configurations, name) == nil })
}

// step is a named part of a test that goes on from the one before, since runs are costly.
func (h *harness) step(behaviour string, do func(t *testing.T)) {
	enter := func(t *testing.T) { h.t, h.Namespace, h.home = t, h.For(t), h.home.For(t) }
	passed := h.whole.Run(behaviour, func(t *testing.T) {
		enter(t)
		do(t)
	})
	if enter(h.whole); !passed {
		h.whole.FailNow()
	}
}

func (h *harness) scratchFile(file string) string {
	data, _ := os.ReadFile(filepath.Join(h.scratch, file))
	return strings.TrimSpace(string(data))
}

func (h *harness) applies() []string { return strings.Fields(h.scratchFile("applies")) }

func (h *harness) stateSecret() string { return "tfstate-default-" + h.uid }

func (h *harness) state() string {
	unzipped, err := gzip.NewReader(strings.NewReader(h.home.SecretData(h.stateSecret())["tfstate"]))
	require.NoError(h.t, err)
	state, err := io.ReadAll(unzipped)
	require.NoError(h.t, err)
	return string(state)
}

// events lists the messages of the namespace's events that have a reason.
func (h *harness) events(reason string) (messages []string) {
	// An event follows its status, and a run's result may have started the invocation that writes it.
	stacktest.Eventually(h.t, "plan is idle", func() bool { return h.Running("plan") == 0 })
	for _, event := range h.List("events") {
		if stacktest.Field(&event, "reason") == reason {
			messages = append(messages, stacktest.Field(&event, "type")+": "+stacktest.Field(&event, "message"))
		}
	}
	return messages
}

// stored reads the bucket's JSON objects whose keys begin and end so, oldest run first.
func stored[T any](h *harness, prefix, suffix string) (documents []T) {
	listed, err := h.S3.ListObjectsV2(h.t.Context(), &s3.ListObjectsV2Input{Bucket: &h.Bucket, Prefix: &prefix})
	require.NoError(h.t, err)
	// The ids of runs that begin within one second are in no order, but their writes are.
	writes := h.Calls(proxy.Match{Service: proxy.S3, Writes: true})
	written := func(entry types.Object) int {
		return slices.IndexFunc(writes, func(call proxy.Call) bool { return call.Name == *entry.Key })
	}
	slices.SortStableFunc(listed.Contents, func(a, b types.Object) int { return written(a) - written(b) })
	for _, entry := range listed.Contents {
		if strings.HasSuffix(*entry.Key, suffix) {
			object, err := h.S3.GetObject(h.t.Context(), &s3.GetObjectInput{Bucket: &h.Bucket, Key: entry.Key})
			require.NoError(h.t, err)
			var document T
			require.NoError(h.t, errors.Join(json.NewDecoder(object.Body).Decode(&document), object.Body.Close()))
			documents = append(documents, document)
		}
	}
	return documents
}

// jobs gives what the runner was told in each run of an action.
func (h *harness) jobs(action job.Action) []job.Job {
	return slices.DeleteFunc(stored[job.Job](h, "runs/", "/"+job.JobKey), func(j job.Job) bool { return j.Action != action })
}
