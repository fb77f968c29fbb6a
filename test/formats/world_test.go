package formats_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/format/formattest"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/secrets"
	"github.com/lullops/lull/internal/stamp"
	"github.com/lullops/lull/internal/terraform"
)

const (
	namespace = "format-1"
	run       = "migrate-062b857c"
	// savedPlan is the digest of the plan that waits for approval.
	savedPlan = "69af8cdcc6a3f5300654e4adf9e1e4c217887b05b1c437734c63b62e7a172bf5"
)

// world is the table, bucket and cluster that the first release left, served by this one.
type world struct {
	*stacktest.Env
	t         *testing.T
	home      stacktest.Namespace
	functions map[string]*apptest.Function
	// records has the function of each object's record.
	records map[core.Key]string
}

func loadWorld(t *testing.T) *world {
	// No run is to be carried out, so the runner is a program that does nothing.
	env := stacktest.New(t, stacktest.WithSetting("LULL_RUNNER_COMMAND", "true"), stacktest.WithSetting("LULL_RUNNER_FUNCTION", ""),
		stacktest.WithSetting("LULL_RUNNER_DIR", t.TempDir()),
		stacktest.WithCluster(func(c *core.Cluster) { c.Namespaces, c.TerranetesNamespace = []string{namespace}, namespace }))
	w := &world{Env: env, t: t, home: env.In(namespace), functions: map[string]*apptest.Function{}, records: map[core.Key]string{}}
	for _, j := range []job.Job{stamp.Job, secrets.Job, terraform.Job} {
		w.functions[j.Name] = apptest.New(t, env, j)
	}
	env.LetStampWatch("secrets")
	w.home.Empower("default")

	sources := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(sources.Close)
	for _, object := range readYAML[[]*unstructured.Unstructured](t, "1/world/cluster.yaml", "$SOURCES", sources.URL) {
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		if !strings.Contains(resource.Group, ".") || resource.Group == "coordination.k8s.io" {
			resource.Group = "" // Only a custom resource has its group in its key.
		}
		require.NoError(t, env.Stack.Implant(path.Join(resource.Group, resource.Resource, object.GetNamespace(), object.GetName()), must(object.MarshalJSON())))
	}
	type content struct {
		Text   string
		Base64 []byte
	}
	for key, c := range readYAML[map[string]content](t, "1/world/bucket.yaml") {
		must(env.S3.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &env.Bucket, Key: &key, Body: bytes.NewReader(append(c.Base64, c.Text...))}))
	}
	put(t, env, readItems(t, "1/world/table.yaml")...)
	for function := range w.functions {
		for _, record := range must(w.store(function).Records(t.Context(), env.Cluster.Name)) {
			w.records[record.Key] = function
		}
	}
	delete(w.records, core.FeedKey(env.Cluster.Name))
	return w
}

func (w *world) store(function string) *dynamo.Store {
	return dynamo.New(w.DynamoDB, w.Table).Function(function)
}

func (w *world) key(kind, name string) core.Key {
	return core.Key{Cluster: w.Cluster.Name, Namespace: namespace, Kind: kind, Name: name}
}

// visit makes a record due, and ticks until it has been worked on to some end.
func (w *world) visit(function string, key core.Key, causes core.Causes, ended func(core.Record) bool) (record core.Record) {
	w.t.Helper()
	store := w.store(function)
	before := must(store.Get(w.t.Context(), key))
	defer func() {
		if w.t.Failed() {
			w.t.Logf("%s: %q, %+v", key, record.LastError, record.Standing)
		}
	}()
	stacktest.Eventually(w.t, key.String()+" has been worked on", func() bool {
		require.NoError(w.t, store.Mark(w.t.Context(), key, time.Now(), causes))
		_, _ = w.functions[function].Handle(w.t.Context(), must(json.Marshal(map[string]any{"work": []core.Key{key}}))) // The record tells.
		record = must(store.Get(w.t.Context(), key))
		return record.Lease.Fence > before.Lease.Fence && record.Lease.Token == "" && ended(record)
	})
	return record
}

// goesOn checks that an object stands as the first release left it.
func (w *world) goesOn(key core.Key) {
	w.t.Helper()
	w.visit(w.records[key], key, nil, func(r core.Record) bool {
		return r.LastError == "" && slices.Contains([]core.Phase{"", core.Ready, core.Waiting}, r.Standing.Phase)
	})
}

// refuses checks that an object is held up by something newer, which its message names.
func (w *world) refuses(key core.Key, what string, causes core.Causes) core.Record {
	w.t.Helper()
	message := regexp.MustCompile(regexp.QuoteMeta(what) + ".* " + refusal)
	return w.visit(w.records[key], key, causes, func(r core.Record) bool {
		return message.MatchString(r.LastError) || message.MatchString(r.Standing.Message)
	})
}

// effects lists what lull has done to the cluster and the bucket, other than to report.
func (w *world) effects() (all []string) {
	reports := regexp.MustCompile(`/status$|/token$|^events$|reviews$`)
	for _, call := range w.Calls(proxy.Match{Writes: true}) {
		dryRun := call.Request.URL.Query().Has("dryRun")
		if call.Service == proxy.S3 || call.Service == proxy.Kubernetes && !reports.MatchString(call.Resource) && !dryRun {
			all = append(all, call.String())
		}
	}
	return all
}

// edit replaces a text attribute of an item, and returns the new text and a way back.
func (w *world) edit(pk, sk, attribute string, change func(string) string) (edited string, undo func()) {
	key := item{"pk": text(pk), "sk": text(sk)}
	set := func(value string) {
		must(w.DynamoDB.UpdateItem(w.t.Context(), &dynamodb.UpdateItemInput{
			TableName: &w.Table, Key: key, UpdateExpression: new("SET #a = :a"),
			ExpressionAttributeNames: map[string]string{"#a": attribute}, ExpressionAttributeValues: item{":a": text(value)},
		}))
	}
	var before string
	stored := must(w.DynamoDB.GetItem(w.t.Context(), &dynamodb.GetItemInput{TableName: &w.Table, Key: key, ConsistentRead: new(true)}))
	if value, ok := stored.Item[attribute].(*types.AttributeValueMemberS); ok {
		before = value.Value
	}
	edited = change(before)
	set(edited)
	return edited, func() { set(before) }
}

// fromTheFuture gives a document a newer version, and a member that this release would drop.
func (w *world) fromTheFuture(member string) func(string) string {
	return func(document string) string {
		return string(formattest.With(w.t, formattest.With(w.t, []byte(document), member, newer), "unknown", true))
	}
}

func (w *world) editRecord(function string, key core.Key, attribute string, change func(string) string) (string, func()) {
	return w.edit("records/"+function+"/"+key.Cluster, key.Namespace+"/"+key.Kind+"/"+key.Name, attribute, change)
}

func (w *world) annotate(kind, name, annotation string, change func(string) string) (undo func()) {
	set := func(value any) {
		w.home.Patch(kind, name, string(must(json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]any{annotation: value}}}))))
	}
	before, had := w.home.Get(kind, name).GetAnnotations()[annotation]
	set(change(before))
	if !had {
		return func() { set(nil) }
	}
	return func() { set(before) }
}

func TestWhatTheFirstReleaseLeftGoesOn(t *testing.T) {
	w := loadWorld(t)
	stack, runnable := w.key("Stack", "shop"), w.key("Runnable", "migrate")
	step := func(behaviour string, do func(t *testing.T)) {
		passed := t.Run(behaviour, func(t *testing.T) {
			w.t, w.home = t, w.home.For(t)
			do(t)
		})
		require.True(t, passed)
	}
	undisturbed := func(t *testing.T) { assert.Empty(t, w.effects()) }

	step("nothing is stamped, applied, generated or marked again", func(t *testing.T) {
		require.Len(t, w.records, 10)
		for _, function := range w.functions {
			function.Tick()
		}
		for key := range w.records {
			w.goesOn(key)
		}
		undisturbed(t)
		assert.Equal(t, run, stacktest.Field(w.home.Get("Runnable", "migrate"), "status", "outputs", "job"))
		assert.Equal(t, "3/3", stacktest.Field(w.home.Get("Stack", "shop"), "status", "readyResources"), "the Job that its TTL removed counts as done")
		assert.Equal(t, "plan-main-3a0807a894", stacktest.Field(w.home.Get("Terraform", "waiting"), "status", "plan", "pending"))
	})

	step("a newer memory is refused and kept", func(t *testing.T) {
		kinds := map[string]bool{}
		for key, function := range w.records {
			if len(must(w.store(function).Get(t.Context(), key)).State.Data) == 0 {
				continue
			}
			kinds[key.Kind] = true
			planted, undo := w.editRecord(function, key, "state", w.fromTheFuture("format"))
			assert.Equal(t, planted, string(w.refuses(key, "the record of "+key.String(), nil).State.Data))
			undo()
			w.goesOn(key)
		}
		assert.Subset(t, slices.Collect(maps.Keys(kinds)), []string{"Runnable", "Stack", "ExternalSecret", "ClusterExternalSecret", "Terraform", "Configuration"})
		undisturbed(t)
	})

	step("a newer feed is refused and kept", func(t *testing.T) {
		feed, record := core.FeedKey(w.Cluster.Name), core.Record{}
		planted, undo := w.editRecord("stamp", feed, "state", w.fromTheFuture("format"))
		defer undo()
		w.functions["stamp"].TickUntil("the feed refuses", func() bool {
			record = must(w.store("stamp").Get(t.Context(), feed))
			return regexp.MustCompile(refusal).MatchString(record.LastError)
		})
		assert.Equal(t, planted, string(record.State.Data))
	})

	step("a newer journal entry is refused and kept", func(t *testing.T) {
		planted, undo := w.edit("journals/stamp/"+stack.String(), string(w.home.Get("Stack", "shop").GetUID())+"/seed", "data", w.fromTheFuture("version"))
		assert.Equal(t, "NewerFormat", w.refuses(stack, "entry seed", nil).Standing.Reason)
		assert.True(t, slices.ContainsFunc(must(w.store("stamp").Entries(t.Context(), stack)), func(e core.Entry) bool { return string(e.Data) == planted }))
		undo()
		w.goesOn(stack)
		undisturbed(t)
	})

	step("a newer note is refused and kept", func(t *testing.T) {
		note := fmt.Sprintf(`{"format":%d}`, newer)
		for key, job := range map[core.Key]struct{ label, name string }{stack: {"lull.dev/stack-uid", "seed"}, runnable: {"carto.run/runnable-name", run}} {
			subject := core.Subject{Topic: core.Topic{Cluster: key.Cluster, Name: "Job.batch?" + job.label}, Object: core.Object{Namespace: namespace, Name: job.name}}
			assert.Equal(t, note, w.refuses(key, "the note on", core.Causes{subject: note}).Causes[subject])
			require.NoError(t, w.store("stamp").Mark(t.Context(), key, time.Now(), core.Causes{subject: ""}))
			w.goesOn(key)
		}
		undisturbed(t)
	})

	step("newer marks are refused and kept", func(t *testing.T) {
		undo := w.annotate("Job", run, "lull.dev/format", func(string) string { return fmt.Sprint(newer) })
		w.refuses(runnable, "the run "+run, nil)
		undo()
		w.goesOn(runnable)

		undo = w.annotate("ConfigMap", "settings", "lull.dev/stack-node", func(string) string { return fmt.Sprintf(`{"version":%d,"node":[]}`, newer) })
		w.refuses(stack, "the tag on", nil)
		undo()
		w.goesOn(stack)
		undisturbed(t)
	})

	step("the plan that waited is the one that is applied", func(t *testing.T) {
		w.home.Patch("Terraform", "waiting", "spec: {approvePlan: plan-main-3a0807a894}")
		var started []proxy.Call
		w.functions["plan"].TickUntil("a run has started", func() bool {
			started = slices.DeleteFunc(w.Calls(proxy.Match{Operation: "PutObject"}), func(c proxy.Call) bool { return path.Base(c.Name) != "job.json" })
			return len(started) > 0
		})
		assert.Contains(t, string(started[0].Body), `"action":"apply"`)
		assert.Contains(t, string(started[0].Body), savedPlan)
	})

	step("a new run goes on from the last, and carries its format", func(t *testing.T) {
		w.home.Patch("Runnable", "migrate", "metadata: {annotations: {lull.dev/rerun: again}}")
		w.visit("stamp", runnable, nil, func(core.Record) bool { return len(w.home.List("Job")) == 2 })
		for _, job := range w.home.List("Job") {
			if job.GetName() != run {
				assert.Subset(t, job.GetAnnotations(), map[string]string{"lull.dev/sequence": "2", "lull.dev/format": "1"})
				w.home.Delete("Job", job.GetName())
			}
		}
	})
}
