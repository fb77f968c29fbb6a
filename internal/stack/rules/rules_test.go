package rules

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	api "github.com/lullops/lull/api/stack/v1alpha1"
)

func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte("{" + text + "}"))
	require.NoError(t, err)
	var u unstructured.Unstructured
	require.NoError(t, u.UnmarshalJSON(encoded))
	return &u
}

const (
	aJob       = "apiVersion: batch/v1, kind: Job, "
	aConfigMap = "apiVersion: v1, kind: ConfigMap, "
	aTerraform = "apiVersion: infra.contrib.fluxcd.io/v1alpha2, kind: Terraform, "
	aSync      = "apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {generation: 2}, "
	isReady    = `conditions: [{type: Ready, status: "True"}]`
)

func TestOnlyARefusalWhollyAboutImmutabilityCallsForAReplacement(t *testing.T) {
	spec := field.NewPath("spec")
	invalid := func(causes ...*field.Error) error {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "K"}, "n", causes)
	}
	frozen := field.Invalid(spec, map[string]string{"a": `it's "b"`}, "field is immutable")
	for name, tc := range map[string]struct {
		err      error
		replaces bool
	}{
		"an immutable field":    {invalid(frozen), true},
		"a cluster IP":          {invalid(field.Invalid(spec, []string{"None"}, "may not change once set")), true},
		"a role":                {invalid(field.Invalid(spec, "r", "cannot change roleRef")), true},
		"a StatefulSet":         {invalid(field.Forbidden(spec, "updates to statefulset spec for fields other than 'replicas' are forbidden")), true},
		"one other cause":       {invalid(frozen, field.Required(spec, "")), false},
		"no cause":              {invalid(), false},
		"an echoed value":       {invalid(field.Invalid(spec, `" is immutable`, "must be a number")), false},
		"a value in the detail": {invalid(field.Invalid(spec, 1, "'x is immutable' is no port")), false},
		"a value in a diff":     {invalid(field.Forbidden(spec, "not allowed\n+ is immutable")), false},
		"another object's UID":  {invalid(field.Invalid(field.NewPath("metadata", "uid"), "u", "field is immutable")), false},
		"a conflict":            {apierrors.NewConflict(schema.GroupResource{}, "n", errors.New("is immutable")), false},
		"a denial":              {apierrors.NewForbidden(schema.GroupResource{}, "n", errors.New("is immutable")), false},
		"a server's fault":      {apierrors.NewInternalError(errors.New("is immutable")), false},
	} {
		assert.Equal(t, tc.replaces, len(ImmutableFields(tc.err)) > 0, name)
	}
}

func TestAnObjectIsReadyOrFailedByTheRulesOfItsKind(t *testing.T) {
	for text, want := range map[string][2]bool{
		aConfigMap + "data: {}": {true, false},
		aConfigMap + `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`: {},
		aJob + `status: {startTime: "2026-01-01T00:00:00Z", active: 1}`:      {},
		aJob + `status: {conditions: [{type: Complete, status: "True"}]}`:    {true, false},
		aJob + `status: {conditions: [{type: Failed, status: "True"}]}`:      {false, true},
		aTerraform + "spec: {}": {},
		aTerraform + "metadata: {generation: 2}, status: {observedGeneration: 1," + isReady + "}": {},
		aTerraform + "metadata: {generation: 2}, status: {observedGeneration: 2," + isReady + "}": {true, false},
		aSync + "status: {syncedResourceVersion: 1-a," + isReady + "}":                            {},
		aSync + "status: {syncedResourceVersion: 2-a," + isReady + "}":                            {true, false},
		"apiVersion: apps/v1, kind: Deployment, spec: {replicas: 1}":                              {},
	} {
		got := Judge(object(t, text), nil)
		assert.Equal(t, want, [2]bool{got.Ready, got.Failed}, text)
	}
}

func TestReadyWhenReplacesTheRulesButNotTheGeneration(t *testing.T) {
	one := []api.Expectation{{Path: "status.active", Equals: []byte("1")}}
	assert.True(t, Judge(object(t, aJob+"status: {active: 1}"), one).Ready)
	assert.False(t, Judge(object(t, aJob+`status: {active: "1"}`), one).Ready)
	assert.False(t, Judge(object(t, aJob+"status: {}"), one).Ready)
	assert.False(t, Judge(object(t, aJob+"metadata: {generation: 2}, status: {active: 1, observedGeneration: 1}"), one).Ready)
}

func TestWhatADeletionCosts(t *testing.T) {
	assert.True(t, LosesData(object(t, "apiVersion: v1, kind: PersistentVolumeClaim")))
	assert.True(t, LosesData(object(t, aTerraform+"spec: {destroyResourcesOnDeletion: true}")))
	const aSet = "apiVersion: apps/v1, kind: StatefulSet, spec: "
	assert.True(t, LosesData(object(t, aSet+"{persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}")))
	assert.False(t, LosesData(object(t, aSet+"{persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}}")))
	assert.False(t, LosesData(object(t, aTerraform+"spec: {}")))

	child := object(t, aJob+"metadata: {namespace: a, ownerReferences: [{uid: u}]}")
	for other, want := range map[string]bool{
		"apiVersion: v1, kind: Namespace, metadata: {name: a}":                                                          true,
		"apiVersion: v1, kind: Namespace, metadata: {name: b}":                                                          false,
		aConfigMap + "metadata: {uid: u}":                                                                               true,
		aConfigMap + "metadata: {uid: v, name: a}":                                                                      false,
		"apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: batch, names: {kind: Job}}": true,
	} {
		assert.Equal(t, want, DiesWith(child, object(t, other)), other)
	}
}

func TestWhichFieldsAreFixedOrServerSet(t *testing.T) {
	assert.True(t, IsFixed(object(t, aJob+"spec: {}"), "spec.template.spec.containers[0].image"))
	assert.True(t, IsFixed(object(t, aJob+"spec: {}"), "spec"))
	assert.False(t, IsFixed(object(t, aJob+"spec: {}"), "spec.templates"))
	assert.True(t, IsFixed(object(t, aConfigMap+"immutable: true"), "data.a"))
	assert.False(t, IsFixed(object(t, aConfigMap+"data: {}"), "data.a"))
	for path, want := range map[string]bool{"": true, "metadata": true, "['status'].a": true, "metadata.name": false, "spec.status": false} {
		assert.Equal(t, want, IsServerSet(path), path)
	}
}
