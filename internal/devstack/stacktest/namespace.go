package stacktest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// Namespace acts on one namespace, and on cluster-scoped objects, as the administrator.
// Kinds are named as for kubectl: "Secret", "jobs" or "Provider.terraform.appvia.io".
type Namespace struct {
	Name string

	t testing.TB
	// whole is the test that t is a step of, if any. What a step starts must last for the later ones.
	whole testing.TB
}

// In returns the same helpers for another namespace, which it creates if need be.
func (n Namespace) In(name string) Namespace {
	n.t.Helper()
	other := Namespace{Name: name, t: n.t, whole: n.whole}
	other.create()
	return other
}

// For returns the same helpers for a subtest, so that their failures are its own.
func (n Namespace) For(t testing.TB) Namespace {
	return Namespace{Name: n.Name, t: t, whole: cmp.Or(n.whole, n.t)}
}

// create also makes the default ServiceAccount, rather than wait for its controller to.
func (n Namespace) create() {
	n.t.Helper()
	n.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: $NAMESPACE}}")
	n.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
}

// Resource returns the client for a kind, for what the other methods do not cover.
func (n Namespace) Resource(kind string) dynamic.ResourceInterface {
	n.t.Helper()
	require.NotNil(n.t, shared.kube, "this package's TestMain asked for no cluster")
	resource, err := shared.kube.Resource(n.t.Context(), kind, n.Name)
	require.NoError(n.t, err)
	return resource
}

// Apply applies YAML documents server-side, with the namespace's name in place of each $NAMESPACE,
// and returns the stored objects.
func (n Namespace) Apply(manifest string) []*unstructured.Unstructured {
	n.t.Helper()
	objects, err := n.TryApply(manifest)
	require.NoError(n.t, err)
	return objects
}

// TryApply is Apply for a manifest that the API server may refuse.
func (n Namespace) TryApply(manifest string) ([]*unstructured.Unstructured, error) {
	n.t.Helper()
	require.NotNil(n.t, shared.kube, "this package's TestMain asked for no cluster")
	return shared.kube.Apply(n.t.Context(), n.Name, []byte(strings.ReplaceAll(manifest, "$NAMESPACE", n.Name)))
}

// Get returns an object that must exist.
func (n Namespace) Get(kind, name string) *unstructured.Unstructured {
	n.t.Helper()
	object := n.Find(kind, name)
	require.NotNil(n.t, object, "there is no %s %s/%s", kind, n.Name, name)
	return object
}

// Find returns an object, or nil if there is none.
func (n Namespace) Find(kind, name string) *unstructured.Unstructured {
	n.t.Helper()
	object, err := n.Resource(kind).Get(n.t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(n.t, err)
	return object
}

// List returns the objects of a kind that match all the label selectors.
func (n Namespace) List(kind string, selectors ...string) []unstructured.Unstructured {
	n.t.Helper()
	list, err := n.Resource(kind).List(n.t.Context(), metav1.ListOptions{LabelSelector: strings.Join(selectors, ",")})
	require.NoError(n.t, err)
	return list.Items
}

// Patch applies a merge patch, written in YAML or JSON, and returns the result.
func (n Namespace) Patch(kind, name, patch string) *unstructured.Unstructured {
	n.t.Helper()
	return n.patch(kind, name, patch)
}

// PatchStatus is Patch for the status subresource. The patch begins with "status:".
func (n Namespace) PatchStatus(kind, name, patch string) *unstructured.Unstructured {
	n.t.Helper()
	return n.patch(kind, name, patch, "status")
}

func (n Namespace) patch(kind, name, patch string, subresources ...string) *unstructured.Unstructured {
	n.t.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	require.NoError(n.t, err)
	object, err := n.Resource(kind).Patch(n.t.Context(), name, types.MergePatchType, data, metav1.PatchOptions{}, subresources...)
	require.NoError(n.t, err)
	return object
}

// Delete deletes an object as kubectl does, its dependents in the background. It does not wait for finalizers.
func (n Namespace) Delete(kind, name string) {
	n.t.Helper()
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	require.NoError(n.t, n.Resource(kind).Delete(n.t.Context(), name, options))
}

// SecretData returns a Secret's decoded values, or nil if there is no such Secret.
func (n Namespace) SecretData(name string) map[string]string {
	n.t.Helper()
	secret := n.Find("Secret", name)
	if secret == nil {
		return nil
	}
	encoded, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	data := map[string]string{}
	for key, value := range encoded {
		decoded, err := base64.StdEncoding.DecodeString(value)
		require.NoError(n.t, err)
		data[key] = string(decoded)
	}
	return data
}

// Field returns the value at a path as text, or "" if the object is nil or has none.
func Field(object *unstructured.Unstructured, path ...string) string {
	if object == nil {
		return ""
	}
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// Condition returns an object's condition of a type, or the zero value if the object is nil or has none.
func Condition(object *unstructured.Unstructured, conditionType string) metav1.Condition {
	var typed struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if yaml.Unmarshal([]byte(describe(object)), &typed) == nil {
		for _, condition := range typed.Status.Conditions {
			if condition.Type == conditionType {
				return condition
			}
		}
	}
	return metav1.Condition{}
}

func describe(object *unstructured.Unstructured) string {
	if object == nil {
		return "absent"
	}
	object = object.DeepCopy()
	object.SetManagedFields(nil)
	text, err := yaml.Marshal(object.Object)
	if err != nil {
		return err.Error()
	}
	return string(text)
}
