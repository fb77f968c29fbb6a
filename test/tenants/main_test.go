// Package tenants_test checks that lull keeps namespaces apart, and its own credentials from all of
// them. It plants marker values, has a namespace ask for them in each way that a manifest or a
// module can, and looks for them wherever that namespace or an operator's tools could see.
package tenants_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/fluxsource"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/job"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const configurations = "Configuration.terraform.appvia.io"

// world is one function that serves two namespaces. The embedded one asks, and the victim has.
type world struct {
	*stacktest.Env
	t       *testing.T
	lull    *apptest.Function
	victim  stacktest.Namespace
	planted markers
	// words are what the $NAMES in a manifest stand for.
	words []string

	mu    sync.Mutex
	heard []byte
	// served is what the listener gives for a path.
	served map[string][]byte
}

// newWorld sets variables of the process, so its test cannot be parallel.
func newWorld(t *testing.T, function job.Job, options ...stacktest.Option) *world {
	w := &world{t: t, planted: markers{}, served: map[string][]byte{}}
	for _, variable := range []string{"AWS_SESSION_TOKEN", "OPERATORS_SETTING"} {
		t.Setenv(variable, w.planted.plant("lull's "+variable))
		options = append(options, stacktest.WithSetting(variable, os.Getenv(variable)))
	}
	w.Env = stacktest.New(t, append(options, stacktest.WithCluster(func(c *core.Cluster) {
		own := c.Namespaces[0]
		c.Namespaces, c.TerranetesNamespace = []string{own, own + "-victim"}, own+"-system"
		c.AmbientRole, c.AmbientNamespaces = "arn:aws:iam::123456789012:role/ambient", []string{own + "-victim"}
	}))...)
	w.victim, w.lull = w.In(w.Name+"-victim"), apptest.New(t, w.Env, function)

	kubeconfig, err := w.KubeconfigOf(function.Name)
	require.NoError(t, err)
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	require.NoError(t, err)
	w.planted["lull's token"], w.planted["lull's AWS key"] = config.BearerToken, devstack.AccessKey(function.Name)+"/"
	tokenFile := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(tokenFile, []byte(config.BearerToken), 0o600))

	listener := httptest.NewServer(w)
	t.Cleanup(listener.Close)
	w.words = []string{"$VICTIM", w.victim.Name, "$ASKER", w.Name, "$LISTENER", listener.URL, "$BUCKET", w.Bucket, "$TOKENFILE", tokenFile}
	w.victim.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: private, labels: {pick: private}}, stringData: {key: %s}}`, w.planted.plant("the Secret")))
	for _, namespace := range []stacktest.Namespace{w.Namespace, w.victim} {
		w.allow(namespace, "reader", namespace, `resources: [secrets, configmaps, pods], verbs: ["*"]`)
	}
	return w
}

// ServeHTTP is a server of the asking namespace, which notes all that it is sent.
func (w *world) ServeHTTP(out http.ResponseWriter, request *http.Request) {
	dump, _ := httputil.DumpRequest(request, true)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heard = append(w.heard, dump...)
	if target, moved := strings.CutPrefix(request.URL.Path, "/moved"); moved {
		http.Redirect(out, request, target, http.StatusTemporaryRedirect)
	} else if content, found := w.served[request.URL.Path]; found {
		_, _ = out.Write(content)
	} else {
		http.Error(out, `{"errors":["noted"]}`, http.StatusForbidden)
	}
}

func (w *world) overheard() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.heard)
}

func (w *world) expand(text string) string { return strings.NewReplacer(w.words...).Replace(text) }

// allow makes a ServiceAccount in one namespace, and lets it get Secrets in another by a rule.
func (w *world) allow(home stacktest.Namespace, account string, in stacktest.Namespace, rule string) {
	home.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + account + "}}")
	in.Apply(fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s}, rules: [{apiGroups: [""], %[3]s}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: ServiceAccount, name: %[1]s, namespace: %[2]s}]}`, account, home.Name, rule))
	home.WaitForAccess(account, stacktest.Access{Verb: "get", Resource: "secrets", Namespace: in.Name, Name: "gift"}, true)
}

// applyShared applies cluster-scoped objects for the length of the test.
func (w *world) applyShared(kind, manifest string) {
	resource := w.Resource(kind)
	for _, object := range w.Apply(w.expand(manifest)) {
		w.t.Cleanup(func() { _ = resource.Delete(context.Background(), object.GetName(), metav1.DeleteOptions{}) })
	}
}

// serve has the listener give a module as /NAME.tar.gz.
func (w *world) serve(name, module string) {
	archive, err := fluxsource.Pack(fstest.MapFS{"main.tf": {Data: []byte(w.expand(module)), Mode: 0o644}})
	require.NoError(w.t, err)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.served["/"+name+".tar.gz"] = archive
}

// road is one way of asking. In its manifest, $ROAD is its name, which the object of its kind has.
type road struct {
	name, kind, manifest string
	// answer is a pattern for that object's status.
	answer string
}

func (w *world) set(in stacktest.Namespace, roads ...road) {
	w.t.Helper()
	for _, r := range roads {
		in.Apply(strings.ReplaceAll(w.expand(r.manifest), "$ROAD", r.name))
	}
}

// travel applies the roads in a namespace, all at once, and ticks until each has had its answer.
func (w *world) travel(in stacktest.Namespace, roads ...road) {
	w.t.Helper()
	w.set(in, roads...)
	roads, unanswered := slices.Clone(roads), map[string]string{}
	defer func() { assert.Empty(w.t, unanswered) }()
	w.lull.TickUntil("each road has had its answer", func() bool {
		roads = slices.DeleteFunc(roads, func(r road) bool {
			unanswered[r.name] = stacktest.Field(in.Get(r.kind, r.name), "status")
			answered := regexp.MustCompile(w.expand(r.answer)).MatchString(unanswered[r.name])
			if answered {
				delete(unanswered, r.name)
			}
			return answered
		})
		return len(unanswered) == 0
	})
}

// assertNothingLeaked looks for every marker but the gift, which the asking namespace was rightly
// given, and must be found there.
func (w *world) assertNothingLeaked(gift string, more places) {
	w.t.Helper()
	visible := w.held(w.Namespace)
	require.NotEmpty(w.t, markers{"gift": gift}.sightings(visible), "the scanner misses what was handed over")
	operators := places{"DynamoDB": w.written(), "the log": []byte(w.lull.Log())}
	require.Subset(w.t, markers{"a key": w.victim.Name, "a metric": "Heartbeat"}.sightings(operators), []string{"a key in DynamoDB", "a metric in the log"})
	assert.Empty(w.t, markers{"gift": gift}.sightings(operators))

	maps.Copy(visible, operators)
	maps.Copy(visible, more)
	visible["the listener"] = []byte(w.overheard())
	assert.Empty(w.t, w.planted.sightings(visible))
}
