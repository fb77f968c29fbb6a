package cli_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/internal/cli"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/secrets/marks"
)

// These commands read and change things of the whole cluster, so no other test runs beside them:
// a subtest's t.Parallel goes no further than its parent.

var nothingAdopted = stacktest.WithCluster(func(c *core.Cluster) { c.OnlyListed, c.Namespaces = true, nil })

func TestMovingANamespace(t *testing.T) {
	t.Run("scripts", func(t *testing.T) { runScripts(t, "move", moveCommands, nothingAdopted, stacktest.WithRunnerCommand()) })
}

func TestMovingAWholeCluster(t *testing.T) {
	t.Run("scripts", func(t *testing.T) { runScripts(t, "move-cluster", moveCommands, nothingAdopted) })
}

var moveCommands = map[string]command{
	// set NAME KIND OBJECT STEP... puts a field in a variable.
	"set": func(w *world, _ bool, args []string) {
		w.Setenv(args[0], stacktest.Field(w.Get(args[1], args[2]), args[3:]...))
	},
	// same VALUE KIND OBJECT STEP... compares a field.
	"same": func(w *world, negated bool, args []string) {
		if found := stacktest.Field(w.Find(args[1], args[2]), args[3:]...); (found != args[0]) != negated {
			w.Fatalf("the field is %q", found)
		}
	},
	// left FILE applies objects, with the script's variables, and then their statuses.
	"left": func(w *world, _ bool, args []string) {
		for document := range strings.SplitSeq(os.Expand(w.ReadFile(args[0]), w.TestScript.Getenv), "\n---\n") {
			manifest, status, hasStatus := strings.Cut(document, "\nstatus:")
			if object := w.Apply(manifest)[0]; hasStatus {
				w.PatchStatus(object.GetKind(), object.GetName(), "status:"+status)
			}
		}
	},
	// status KIND NAME YAML patches a status.
	"status": func(w *world, _ bool, args []string) { w.PatchStatus(args[0], args[1], args[2]) },
	// in NAMESPACE FILE applies objects there, with $HERE for the script's own namespace.
	"in": func(w *world, _ bool, args []string) {
		w.In(args[0]).Apply(strings.ReplaceAll(w.ReadFile(args[1]), "$HERE", w.Env.Name))
	},
	// operator-marks KEY VALUE sets $HASH, $VERSION and $NOW as the operator would for such a Secret.
	"operator-marks": func(w *world, _ bool, args []string) {
		w.Setenv("HASH", marks.SHA3.Data(map[string][]byte{args[0]: []byte(args[1])}))
		w.Setenv("VERSION", marks.SHA3.Version(1, nil, nil))
		w.Setenv("NOW", time.Now().Add(-2*time.Hour).UTC().Format(time.RFC3339))
	},
	// applied-by-tofu FILE applies a module as tofu-controller would for terraform/db, and publishes it.
	"applied-by-tofu": func(w *world, _ bool, args []string) {
		dir, module := w.t.TempDir(), w.ReadFile(args[0])
		backend := fmt.Sprintf("terraform {\nbackend \"kubernetes\" {\nsecret_suffix = \"db\"\nnamespace = %q\nconfig_path = %q\n}\n}\n", w.Env.Name, w.Stack.Kubeconfig)
		w.Check(os.WriteFile(filepath.Join(dir, "main.tf"), []byte(backend+module), 0o600))
		for _, words := range [][]string{{"init"}, {"apply", "-auto-approve"}} {
			tofu := exec.CommandContext(w.t.Context(), w.Stack.Tools.Path("tofu"), words...)
			tofu.Dir, tofu.Env = dir, []string{"HOME=" + dir, "TF_INPUT=0"}
			output, err := tofu.CombinedOutput()
			require.NoError(w.t, err, "%s", output)
		}
		w.PublishSource("db", fstest.MapFS{"main.tf": {Data: []byte(module), Mode: 0o644}})
	},
	// until-field FUNCTION VALUE KIND OBJECT STEP... ticks until a field has a value.
	"until-field": func(w *world, _ bool, args []string) {
		w.function(args[0]).TickUntil(strings.Join(args[1:], " "), func() bool { return stacktest.Field(w.Find(args[2], args[3]), args[4:]...) == args[1] })
	},
	// until-file FILE ticks plan until a run has made a file.
	"until-file": func(w *world, _ bool, args []string) {
		w.function("plan").TickUntil(args[0]+" exists", func() bool {
			_, err := os.Stat(w.MkAbs(args[0]))
			return err == nil
		})
	},
	// count KIND [SELECTOR] prints how many objects there are.
	"count": func(w *world, _ bool, args []string) {
		_, _ = fmt.Fprintln(w.Stdout(), len(w.List(args[0], args[1:]...)))
	},
	// remembered lists the namespace's records.
	"remembered": func(w *world, _ bool, _ []string) {
		out := w.Stdout()
		for _, function := range []string{"plan", "stamp", "sync"} {
			records, err := moveTable(w.t, w.Env).Function(function).Records(w.t.Context(), "local")
			w.Check(err)
			for _, r := range records {
				if r.Key.Namespace == w.Env.Name {
					_, _ = fmt.Fprintln(out, r.Key.Kind, r.Key.Name)
				}
			}
		}
	},
	// until-remembered FUNCTION KIND NAME ticks until the object has a record.
	"until-remembered": func(w *world, _ bool, args []string) {
		key := core.Key{Cluster: w.Cluster.Name, Namespace: w.Env.Name, Kind: args[1], Name: args[2]}
		w.function(args[0]).TickUntil(key.String()+" has a record", func() bool {
			record, err := moveTable(w.t, w.Env).Function(args[0]).Get(w.t.Context(), key)
			w.Check(err)
			return record.Marks > 0
		})
	},
	// writes ACCOUNT tries a write in the namespace.
	"writes": func(w *world, negated bool, args []string) {
		if err := createAs(w.t, w.Env, args[0], w.Env.Name, "{apiVersion: v1, kind: Secret, metadata: {name: tried}}"); (err != nil) != negated {
			w.Fatalf("the outcome is: %v", err)
		}
	},
}

func moveTable(t testing.TB, env *stacktest.Env) *dynamo.Table {
	t.Helper()
	return dynamo.New(dynamodb.NewFromConfig(env.AWS), env.Getenv("LULL_TABLE"))
}

// clientAs makes dry runs as an account that RBAC refuses nothing.
func clientAs(t testing.TB, env *stacktest.Env, account string) *cluster.Client {
	config := rest.CopyConfig(env.Stack.Admin)
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:serviceaccount:" + strings.Replace(account, "/", ":", 1), Groups: []string{"system:masters"}}
	client, err := cluster.NewClient("test", config, stacktest.Timeout)
	require.NoError(t, err)
	return client.DryRun()
}

func createAs(t testing.TB, env *stacktest.Env, account, namespace, manifest string) error {
	object := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(manifest), &object.Object))
	object.SetNamespace(namespace)
	_, err := cluster.Create(t.Context(), clientAs(t, env, account), cluster.KindOf(object.GetAPIVersion(), object.GetKind()), object, "test")
	return err
}

func lullIn(t *testing.T, env *stacktest.Env, in io.Reader, args ...string) (code int, output string) {
	var out strings.Builder
	getenv := func(name string) string {
		if name == "KUBECONFIG" {
			return env.Stack.Kubeconfig
		}
		return env.Getenv(name)
	}
	code = cli.Run(t.Context(), cli.Process{Args: append(args, "-n", env.Name), Getenv: getenv, In: in, Out: &out, Err: &out})
	return code, out.String()
}

func TestTheFenceRefusesTheOldControllersInOneNamespaceOnly(t *testing.T) {
	env := stacktest.New(t, nothingAdopted)
	here, other, home := env.Name, env.In(env.Name+"-other").Name, env.In("terraform-system").Name
	code, output := lullIn(t, env, nil, "adopt", "--yes", "--fence-account", "platform/own")
	require.Zero(t, code, output)

	const eso, tofu, terranetes = "external-secrets/external-secrets", "flux-system/tofu-controller", "terraform-system/terranetes-controller"
	secret := func(metadata string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: s, " + metadata + "}}"
	}
	lease := func(name string) string {
		return "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: " + name + "}}"
	}
	const owned = "ownerReferences: [{apiVersion: carto.run/v1alpha1, kind: Runnable, name: r, uid: u}]"
	for name, tc := range map[string]struct {
		account, namespace, manifest string
		refused                      bool
	}{
		"the operator's Secret":           {eso, here, secret(""), true},
		"the same elsewhere":              {eso, other, secret(""), false},
		"an account that was named":       {"platform/own", here, secret(""), true},
		"any other account":               {here + "/tf-runner", here, secret(""), false},
		"a state's lock":                  {tofu, here, lease("lock-tfstate-default-db"), true},
		"a leader's election":             {tofu, here, lease("leader"), false},
		"terranetes, for this namespace":  {terranetes, home, secret("labels: {terraform.appvia.io/namespace: " + here + "}"), true},
		"terranetes, for another":         {terranetes, home, secret("labels: {terraform.appvia.io/namespace: " + other + "}"), false},
		"terranetes, for itself":          {terranetes, home, secret(""), false},
		"a run that Cartographer stamps":  {here + "/stamper", here, secret(owned), true},
		"a run that it stamps elsewhere":  {other + "/stamper", other, secret(owned), false},
		"a run that lull stamps likewise": {here + "/stamper", here, secret(owned + ", annotations: {lull.dev/digest: d}"), false},
	} {
		if err := createAs(t, env, tc.account, tc.namespace, tc.manifest); tc.refused {
			assert.ErrorContains(t, err, "lull release -n "+here, name)
		} else {
			assert.NoError(t, err, name)
		}
	}

	existing := env.Apply("{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: s}, spec: {secretStoreRef: {name: s}, dataFrom: [{extract: {key: k}}]}}")[0]
	ref := cluster.KindOf(existing.GetAPIVersion(), existing.GetKind()).Named(here, "s")
	patchAs := func(account string, ref cluster.Ref, subresource string) error {
		edit := cluster.Edit{Type: "application/merge-patch+json", Subresource: subresource, Body: []byte(`{"metadata":{"labels":{"a":"b"}}}`)}
		_, err := cluster.Patch[metav1.PartialObjectMetadata](t.Context(), clientAs(t, env, account), ref, edit)
		return err
	}
	assert.ErrorContains(t, patchAs(eso, ref, "status"), "lull serves")
	assert.ErrorContains(t, patchAs(eso, cluster.Namespaces.Named("", here), ""), "lull serves")
	assert.ErrorContains(t, clientAs(t, env, eso).Delete(t.Context(), ref, existing.GetUID(), ""), "lull serves")
	assert.NoError(t, patchAs(eso, cluster.Namespaces.Named("", other), ""))
	assert.NoError(t, patchAs("any/one", cluster.Namespaces.Named("", here), ""))
	assert.NoError(t, env.Resource("ConfigMap").DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	assert.NoError(t, env.Resource("ExternalSecret").DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))

	code, output = lullIn(t, env, nil, "adopt", "--yes")
	require.Zero(t, code, output)
	assert.Error(t, createAs(t, env, "platform/own", here, secret("")), "adopting again keeps the accounts that were named")

	code, output = lullIn(t, env, nil, "release", "--uninstall", "--yes")
	require.Zero(t, code, output)
	assert.NoError(t, createAs(t, env, eso, here, secret("")))
}

// slowYes does something while the question is open.
type slowYes func()

func (meanwhile slowYes) Read(p []byte) (int, error) {
	meanwhile()
	return copy(p, "y\n"), nil
}

func TestAReleaseKeepsTheFenceOfAnAdoptionThatOvertookIt(t *testing.T) {
	env := stacktest.New(t, nothingAdopted)
	code, output := lullIn(t, env, slowYes(func() {
		code, output := lullIn(t, env, nil, "adopt", "--yes")
		assert.Zero(t, code, output)
	}), "release")
	assert.Equal(t, 1, code)
	assert.Contains(t, output, "somebody else has moved the namespace")
	assert.ErrorContains(t, createAs(t, env, "flux-system/tofu-controller", env.Name, "{apiVersion: v1, kind: Secret, metadata: {name: s}}"), "lull serves")

	code, output = lullIn(t, env, nil, "release", "--uninstall", "--yes")
	assert.Zero(t, code, output)
	assert.Contains(t, output, "both sides will write there")
}

func TestARunThatBeginsBeforeTheFenceHoldsGetsItsNamespaceBack(t *testing.T) {
	env := stacktest.New(t, nothingAdopted)
	code, output := lullIn(t, env, slowYes(func() {
		env.Apply("{apiVersion: v1, kind: Pod, metadata: {name: db-tf-runner}, spec: {containers: [{name: runner, image: runner}]}}")
	}), "adopt")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `(?s)The fence holds.*runner Pod db-tf-runner has not ended`, output)
	assert.NoError(t, createAs(t, env, "flux-system/tofu-controller", env.Name, "{apiVersion: v1, kind: Secret, metadata: {name: s}}"))
	clusters, err := moveTable(t, env).Clusters(t.Context())
	require.NoError(t, err)
	assert.False(t, clusters[0].ServesNamespace(env.Name))
}
