package runnable

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/expr"
)

// rendering is a template as expanded for one Runnable.
type rendering struct {
	object *unstructured.Unstructured
	// digest is stored. Whatever changes it for the same manifests runs every Runnable again.
	digest string
	// sensitive means that the object holds values of the selected Secret.
	sensitive bool
}

func render(runnable *carto.Runnable, template *carto.ClusterRunTemplate, selected *unstructured.Unstructured) (rendering, error) {
	var source map[string]any
	if err := kjson.Unmarshal(template.Spec.Template, &source); err != nil {
		return rendering{}, fmt.Errorf("spec.template is not an object: %w", err)
	}
	self, err := asRoot(*runnable)
	if err != nil {
		return rendering{}, err
	}
	roots := map[string]any{"runnable": self, "selected": nil}
	if selected != nil {
		roots["selected"] = selected.Object
	}
	expanded, err := expr.Expand(source, roots)
	if err != nil {
		return rendering{}, err
	}
	object := &unstructured.Unstructured{Object: expanded}
	if err := check(object, runnable.Namespace); err != nil {
		return rendering{}, err
	}

	sensitive := false
	if isSecret(selected) {
		roots["selected"] = withoutValues(selected).Object
		if err := checkNameIsPublic(source, roots, object); err != nil {
			return rendering{}, err
		}
		sensitive = needsValues(source, roots, object)
	}

	labels := map[string]string{}
	maps.Copy(labels, object.GetLabels())
	labels[carto.LabelRunnableName], labels[carto.LabelRunTemplateName] = labelValue(runnable.Name), labelValue(template.Name)
	object.SetLabels(labels)
	object.SetNamespace(runnable.Namespace)
	encoded, err := json.Marshal(object.Object)
	return rendering{object: object, digest: "sha256:" + hash(encoded), sensitive: sensitive}, err
}

// asRoot gives a Runnable as tags see it: an optional field that is unset has its zero value.
func asRoot(runnable carto.Runnable) (map[string]any, error) {
	runnable.Spec.RunTemplateRef.Kind = carto.KindClusterRunTemplate
	var root map[string]any
	encoded, err := json.Marshal(runnable)
	if err == nil {
		err = kjson.Unmarshal(encoded, &root)
	}
	if err != nil {
		return nil, fmt.Errorf("read the Runnable: %w", err)
	}
	for section, zeros := range map[string]map[string]any{
		"metadata": {"labels": nil, "annotations": nil, "ownerReferences": nil, "finalizers": nil, "generateName": ""},
		"spec":     {"inputs": nil, "selector": nil, "serviceAccountName": ""},
	} {
		set, _ := root[section].(map[string]any)
		maps.Copy(zeros, set)
		root[section] = zeros
	}
	return root, nil
}

// check refuses what is not an object of the namespace, and what Unstructured would silently drop.
func check(object *unstructured.Unstructured, namespace string) error {
	if err := checkKind(object); err != nil {
		return err
	}
	metadata, _ := object.Object["metadata"].(map[string]any)
	for _, field := range []string{"name", "generateName", "namespace"} {
		if _, isString := metadata[field].(string); !isString && metadata[field] != nil {
			return fmt.Errorf("metadata.%s: must be a string", field)
		}
	}
	if object.GetName() == "" && object.GetGenerateName() == "" {
		return errors.New("metadata: set generateName or, for a single run, name")
	}
	if len(object.GetName()) > validation.DNS1123SubdomainMaxLength {
		return fmt.Errorf("metadata.name: must have at most %d characters", validation.DNS1123SubdomainMaxLength)
	}
	if rendered := object.GetNamespace(); rendered != "" && rendered != namespace {
		return errors.New("metadata.namespace: cannot set namespace in resource template")
	}
	return errors.Join(checkStrings(metadata, "labels"), checkStrings(metadata, "annotations"))
}

func checkKind(object *unstructured.Unstructured) error {
	if object.GetAPIVersion() == "" || object.GetKind() == "" {
		return errors.New("apiVersion and kind must both be set, as strings")
	}
	return nil
}

func checkStrings(metadata map[string]any, field string) error {
	values, isMap := metadata[field].(map[string]any)
	if !isMap && metadata[field] != nil {
		return fmt.Errorf("metadata.%s: must be a map of strings", field)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if _, isString := values[key].(string); !isString {
			return fmt.Errorf("metadata.%s.%s: must be a string: quote the value, or the input that it comes from", field, key)
		}
	}
	return nil
}
