package sync_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

const (
	cesKind = "ClusterExternalSecret"
	cesSpec = `{refreshInterval: 90s, secretStoreRef: {name: store}, data: [{secretKey: a, remoteRef: {key: a}}]}`
)

// cesWorld has one ClusterExternalSecret, named as the test's namespace is.
type cesWorld struct{ *world }

// newCESWorld serves only that kind, in the namespaces with the given suffixes or else in all.
func newCESWorld(t *testing.T, served ...string) cesWorld {
	t.Helper()
	w := clusterWorld(t, stacktest.WithCluster(func(c *core.Cluster) {
		own := c.Namespaces[0]
		c.Kinds, c.Namespaces = []string{cesKind}, nil
		for _, suffix := range served {
			c.Namespaces = append(c.Namespaces, own+"-"+suffix)
		}
	}))
	t.Cleanup(func() { w.clusterRemove(cesKind, w.Name) })
	return cesWorld{w}
}

// clusterRemove works in a cleanup, when the test's context has ended.
func (w *world) clusterRemove(kind, name string) {
	_, err := w.Resource(kind).Patch(context.Background(), name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
	if err == nil { // If the object was being deleted, the patch has ended it.
		err = w.Resource(kind).Delete(context.Background(), name, metav1.DeleteOptions{})
	}
	if !apierrors.IsNotFound(err) {
		assert.NoError(w.t, err)
	}
}

func (w cesWorld) ns(suffix string) stacktest.Namespace { return w.In(w.Name + "-" + suffix) }

// join makes namespaces that apply's selector matches.
func (w cesWorld) join(suffixes ...string) {
	for _, suffix := range suffixes {
		w.Patch("Namespace", w.ns(suffix).Name, "metadata: {labels: {team: "+w.Name+"}}")
	}
}

func (w cesWorld) apply(fields string) {
	w.Apply(`{apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret, metadata: {name: $NAMESPACE}, spec: {
		namespaceSelectors: [{matchLabels: {team: $NAMESPACE}}], externalSecretSpec: ` + cesSpec + `, ` + fields + `}}`)
}

func (w cesWorld) status() esv1.ClusterExternalSecretStatus {
	var object esv1.ClusterExternalSecret
	require.NoError(w.t, runtime.DefaultUnstructuredConverter.FromUnstructured(w.Get(cesKind, w.Name).Object, &object))
	return object.Status
}

func (w cesWorld) untilProvisioned(suffixes ...string) {
	w.t.Helper()
	var want []string
	for _, suffix := range suffixes {
		want = append(want, w.Name+"-"+suffix)
	}
	w.sync.TickUntil(fmt.Sprint("provisioned in ", want), func() bool { return slices.Equal(w.status().ProvisionedNamespaces, want) })
}

// leftByOperator makes what the operator leaves in the namespaces, in its spelling.
func (w cesWorld) leftByOperator(suffixes ...string) {
	w.join(suffixes...)
	w.apply("")
	uid := w.Patch(cesKind, w.Name, "metadata: {finalizers: ["+esv1.FinalizerClusterExternalSecret+"]}").GetUID()
	var provisioned string
	for _, suffix := range suffixes {
		ns := w.ns(suffix)
		w.Patch("Namespace", ns.Name, "metadata: {finalizers: ["+esv1.NamespaceFinalizerPrefix+w.Name+"]}")
		ns.Apply(fmt.Sprintf(`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: %[1]s,
			ownerReferences: [{apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret, name: %[1]s, uid: %[2]s, controller: true}]},
			spec: {refreshInterval: 1m30s, secretStoreRef: {name: store}, target: {}, data: [{secretKey: a, remoteRef: {key: a, decodingStrategy: None}}]}}`, w.Name, uid))
		provisioned += ns.Name + ","
	}
	w.PatchStatus(cesKind, w.Name, fmt.Sprintf(`status: {externalSecretName: %s, provisionedNamespaces: [%s], conditions: [{type: Ready, status: "True"}]}`, w.Name, provisioned))
}

func (w cesWorld) finalizers(suffix string) []string {
	return w.Get("Namespace", w.Name+"-"+suffix).GetFinalizers()
}

func TestAClusterExternalSecretFollowsTheNamespaces(t *testing.T) {
	w := newCESWorld(t)
	w.join("a")
	w.ns("listed")
	w.apply("namespaces: [$NAMESPACE-listed, absent], externalSecretMetadata: {labels: {l: one}, annotations: {note: two}}")

	w.untilProvisioned("a", "listed")
	es := w.ns("a").Get("ExternalSecret", w.Name)
	assert.True(t, metav1.IsControlledBy(es, w.Get(cesKind, w.Name)))
	assert.Equal(t, map[string]string{"l": "one"}, es.GetLabels())
	assert.Equal(t, map[string]string{"note": "two"}, es.GetAnnotations())
	assert.Equal(t, "90s", stacktest.Field(es, "spec", "refreshInterval"))
	assert.Equal(t, w.Name, w.status().ExternalSecretName)
	assert.Equal(t, []esv1.ClusterExternalSecretCondition{{Type: "Ready", Status: "True"}}, w.status().Conditions)
	assert.Empty(t, w.finalizers("a"))

	w.join("b")
	w.Patch("Namespace", w.Name+"-a", "metadata: {labels: {team: null}}")
	w.untilProvisioned("b", "listed")
	assert.Nil(t, w.ns("a").Find("ExternalSecret", w.Name))

	w.Delete(cesKind, w.Name)
	w.ns("b").WaitForDeletion("ExternalSecret", w.Name)
}

func TestAClusterExternalSecretRepairsItsCopiesAndIgnoresTheirStatus(t *testing.T) {
	w := newCESWorld(t)
	w.join("a")
	w.apply("")
	w.untilProvisioned("a")
	a := w.ns("a")

	a.Patch("ExternalSecret", w.Name, "{metadata: {labels: {stray: x}}, spec: {refreshPolicy: OnChange}}")
	w.sync.TickUntil("the edit is undone", func() bool { return stacktest.Field(a.Get("ExternalSecret", w.Name), "spec", "refreshPolicy") == "" })
	assert.Empty(t, a.Get("ExternalSecret", w.Name).GetLabels())

	a.Delete("ExternalSecret", w.Name)
	w.sync.TickUntil("it is back", func() bool { return a.Find("ExternalSecret", w.Name) != nil })

	w.sync.Settle()
	a.PatchStatus("ExternalSecret", w.Name, "status: {syncedResourceVersion: new}")
	assert.Zero(t, w.sync.Tick().Worked+w.sync.Tick().Worked)
}

func TestAForcedSyncReachesTheCopiesWithoutANewGeneration(t *testing.T) {
	w := newCESWorld(t)
	w.leftByOperator("a")
	for _, value := range []string{"now", ""} {
		w.Patch(cesKind, w.Name, "metadata:\n annotations:\n  "+esv1.AnnotationForceSync+": "+value)
		w.sync.TickUntil("the annotation is mirrored", func() bool {
			return w.ns("a").Get("ExternalSecret", w.Name).GetAnnotations()[esv1.AnnotationForceSync] == value
		})
	}
	assert.EqualValues(t, 1, w.ns("a").Get("ExternalSecret", w.Name).GetGeneration())
}

func TestAClusterExternalSecretLeavesSomeoneElsesExternalSecretAlone(t *testing.T) {
	w := newCESWorld(t)
	w.join("a", "b")
	theirs := w.ns("a").Apply("{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: " + w.Name + "}, spec: {refreshInterval: 5m}}")[0]
	w.apply("")

	w.untilProvisioned("b")
	assert.Equal(t, []esv1.NamespaceFailure{{Namespace: w.Name + "-a", Reason: "external secret already exists in namespace"}}, w.status().FailedNamespaces)
	assert.Equal(t, "one or more namespaces failed", w.status().Conditions[0].Message)
	assert.Equal(t, theirs.GetResourceVersion(), w.ns("a").Get("ExternalSecret", w.Name).GetResourceVersion())

	w.ns("a").Delete("ExternalSecret", w.Name)
	w.untilProvisioned("a", "b")
	assert.Empty(t, w.status().FailedNamespaces)
}

func TestANamespaceThatRefusesItsCopyIsReportedAndRetried(t *testing.T) {
	w := newCESWorld(t)
	w.join("a", "b")
	allow := w.Hook(proxy.Match{Resource: "externalsecrets", Namespace: w.Name + "-a", Writes: true}, proxy.Fail(http.StatusForbidden, "Forbidden"))
	w.apply("")

	w.untilProvisioned("b")
	assert.Contains(t, w.status().FailedNamespaces[0].Reason, "create ExternalSecret")
	allow()
	w.untilProvisioned("a", "b")
}

func TestARenameThatWasNeverReportedLeavesNothingBehind(t *testing.T) {
	w := newCESWorld(t)
	w.leftByOperator("a")
	allow := w.Hook(proxy.Match{Resource: "clusterexternalsecrets/status"}, proxy.Fail(http.StatusInternalServerError, "InternalError"))
	w.apply("externalSecretName: second")
	w.sync.TickUntil("the second exists", func() bool { return w.ns("a").Find("ExternalSecret", "second") != nil })

	w.apply("externalSecretName: third")
	allow()
	w.sync.TickUntil("the third is reported", func() bool { return w.status().ExternalSecretName == "third" })
	copies := w.ns("a").List("ExternalSecret")
	require.Len(t, copies, 1)
	assert.Equal(t, "third", copies[0].GetName())
}

func TestAMalformedSelectorIsReportedAndDeletesNothing(t *testing.T) {
	w := newCESWorld(t)
	w.leftByOperator("a")
	w.Patch(cesKind, w.Name, "spec: {namespaceSelectors: [{matchExpressions: [{key: team, operator: Is}]}]}")

	assert.Contains(t, w.storeUntil(cesKind, w.Name, metav1.ConditionFalse).Message, "spec.namespaceSelectors[0]")
	assert.NotNil(t, w.ns("a").Find("ExternalSecret", w.Name))
}

func TestTakingOverAClusterExternalSecretWritesNothing(t *testing.T) {
	w := newCESWorld(t)
	w.leftByOperator("a", "b")

	stacktest.Eventually(t, "it is visited", func() bool { return w.sync.Tick().Worked > 0 })
	assert.Zero(t, w.sync.Tick().Failed)
	assert.Contains(t, w.sync.Log(), "clusterexternalsecret_status_condition")
	assert.Empty(t, w.Calls(proxy.Match{Service: proxy.Kubernetes, Writes: true}))
}

func TestTheOperatorsFinalizersNeverBlockADeletion(t *testing.T) {
	w := newCESWorld(t)
	w.leftByOperator("deleted", "kept", "unmatched")
	w.Patch("Namespace", w.Name+"-unmatched", "metadata: {labels: {team: null}}")
	w.Delete("Namespace", w.Name+"-deleted")

	w.untilProvisioned("kept")
	assert.Empty(t, w.finalizers("unmatched"))
	released := func() bool {
		deleted := w.Find("Namespace", w.Name+"-deleted")
		return deleted == nil || len(deleted.GetFinalizers()) == 0
	}
	if !released() { // lull's write can conflict with the namespace controller's.
		w.sync.TickUntil("the deleted namespace is released", released)
	}
	assert.NotEmpty(t, w.finalizers("kept"))

	w.Delete(cesKind, w.Name)
	w.sync.TickUntil("it is gone", func() bool { return w.Find(cesKind, w.Name) == nil })
	assert.Empty(t, w.finalizers("kept"))
	assert.Nil(t, w.ns("kept").Find("ExternalSecret", w.Name))
}

func TestDeletingAClusterExternalSecretWithoutCascadeKeepsItsCopies(t *testing.T) {
	w := newCESWorld(t)
	w.leftByOperator("a")
	// The garbage collector orphans only the dependents that it has heard of, and hears of a kind's in order.
	w.Apply(`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, spec: ` + cesSpec + `,
		metadata: {name: later, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: absent, uid: $NAMESPACE}]}}`)
	w.WaitForDeletion("ExternalSecret", "later")
	require.NoError(t, w.Resource(cesKind).Delete(t.Context(), w.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}))

	w.sync.TickUntil("the namespace is released", func() bool { return len(w.finalizers("a")) == 0 })
	assert.NotNil(t, w.ns("a").Find("ExternalSecret", w.Name))
}

func TestAClusterExternalSecretLeavesUnservedNamespacesToTheOperator(t *testing.T) {
	w := newCESWorld(t, "ours")
	w.leftByOperator("theirs")
	w.join("ours", "new")

	w.apply("externalSecretName: renamed")
	w.untilProvisioned("ours", "theirs")
	assert.Equal(t, w.Name, w.status().ExternalSecretName, "the operator has yet to remove its own")

	w.Delete(cesKind, w.Name)
	stacktest.Eventually(t, "the wait is explained", func() bool {
		return len(w.sync.Tick().Warnings) > 0 && w.ns("ours").Find("ExternalSecret", "renamed") == nil
	})
	assert.NotEmpty(t, w.finalizers("theirs"))
	for _, call := range w.Calls(proxy.Match{Resource: "externalsecrets", Writes: true}) {
		assert.Equal(t, w.Name+"-ours", call.Namespace)
	}

	w.Patch("Namespace", w.Name+"-theirs", "metadata: {finalizers: null}")
	w.sync.TickUntil("it is gone", func() bool { return w.Find(cesKind, w.Name) == nil })
}

func TestManyNamespacesCostOneListAndNoInterestEach(t *testing.T) {
	w := newCESWorld(t)
	var suffixes []string
	for i := range 120 {
		suffixes = append(suffixes, fmt.Sprintf("n%03d", i))
	}
	w.join(suffixes...)
	w.apply("")

	w.untilProvisioned(suffixes...)
	assert.Len(t, w.Calls(proxy.Match{Resource: "externalsecrets", Writes: true}), len(suffixes))
	assert.Empty(t, w.Calls(proxy.Match{Resource: "externalsecrets", Operation: "get"}))
	for _, call := range w.Calls(proxy.Match{Service: proxy.DynamoDB}) {
		assert.NotContains(t, string(call.Body), "n119|")
	}
}
