package runnable

import (
	"errors"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/expr"
)

// annotationSensitive is on a run that holds values of the selected Secret.
const annotationSensitive = "lull.dev/sensitive"

func isSecret(object *unstructured.Unstructured) bool {
	return object != nil && kindOf(object) == runKind{"v1", "Secret"}
}

func withoutValues(secret *unstructured.Unstructured) *unstructured.Unstructured {
	public := secret.DeepCopy()
	delete(public.Object, "data")
	unstructured.RemoveNestedField(public.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return public
}

// checkNameIsPublic refuses a run whose kind or name takes more than the public roots to render,
// because those go into messages, events and the record.
func checkNameIsPublic(template, public map[string]any, rendered *unstructured.Unstructured) error {
	naming := map[string]any{"apiVersion": template["apiVersion"], "kind": template["kind"], "metadata": template["metadata"]}
	if metadata, isMap := template["metadata"].(map[string]any); isMap {
		naming["metadata"] = map[string]any{"name": metadata["name"], "generateName": metadata["generateName"]}
	}
	expanded, err := expr.Expand(naming, public)
	named := &unstructured.Unstructured{Object: expanded}
	if err != nil || kindOf(named) != kindOf(rendered) || named.GetName() != rendered.GetName() || named.GetGenerateName() != rendered.GetGenerateName() {
		return errors.New("apiVersion, kind, metadata.name and metadata.generateName are shown in events and logs, " +
			"so they must not come from the selected Secret's values: use its name or labels")
	}
	return nil
}

// needsValues reports whether a rendering takes more than the public roots.
func needsValues(template, public map[string]any, rendered *unstructured.Unstructured) bool {
	expanded, err := expr.Expand(template, public)
	return err != nil || !reflect.DeepEqual(expanded, rendered.Object)
}

// markSensitive puts on the run what the change feed cannot find out, since it may not read the Secret.
func markSensitive(object *unstructured.Unstructured) {
	annotations := object.GetAnnotations()
	annotations[annotationSensitive] = "true"
	object.SetAnnotations(annotations)
}

// isSensitive reports whether a run's outputs and messages must be kept out of the record.
func isSensitive(object *unstructured.Unstructured) bool {
	return object.GetAnnotations()[annotationSensitive] == "true"
}

func (f finding) withheld() finding {
	if f.Message != "" {
		f.Message = "the run's message is withheld, since it may quote a Secret: read it on the run"
	}
	return f
}
