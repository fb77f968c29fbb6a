package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// SetStatus writes the fields in which after differs from before, if there are any, on the
// record's own object. It fails with a conflict if the object has changed since it was read, so
// a holder that has lost its lease cannot put back an old status. It keeps self's
// resourceVersion current, so it may be called again.
func SetStatus[S any](ctx context.Context, v *Visit, self metav1.Object, before, after S) error {
	operations, err := statusOperations(before, after)
	if err != nil || len(operations) == 0 {
		return err
	}
	if err := v.patch(ctx, v.Ref.Kind, self, "status", operations); err != nil {
		return fmt.Errorf("write the status: %w", err)
	}
	v.Knows(v.Ref.Kind, self)
	return nil
}

// operation is one step of a JSON patch. A merge patch would not do: it cannot write a null
// inside an output, and it would merge a new map into the old one.
type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

func (v *Visit) patch(ctx context.Context, kind Kind, object metav1.Object, subresource string, operations []operation) error {
	// Stating the version makes the API server answer 409 to a stale patch.
	version := operation{Op: "replace", Path: "/metadata/resourceVersion", Value: fmt.Appendf(nil, "%q", object.GetResourceVersion())}
	body, err := json.Marshal(append(operations, version))
	if err != nil {
		return err
	}
	ref := kind.Named(object.GetNamespace(), object.GetName())
	patched, err := Patch[metav1.PartialObjectMetadata](ctx, v.Client, ref, Edit{Type: types.JSONPatchType, Body: body, Subresource: subresource})
	if err == nil {
		object.SetResourceVersion(patched.ResourceVersion)
	}
	return err
}

// statusOperations touches only changed fields, so that those lull's types lack are kept.
func statusOperations[S any](before, after S) ([]operation, error) {
	old, err := fields(before)
	if err != nil {
		return nil, err
	}
	wanted, err := fields(after)
	if err != nil {
		return nil, err
	}
	blank, err := fields(*new(S))
	if err != nil {
		return nil, err
	}
	if (len(old) == 0 || sameFields(old, blank)) && !sameFields(old, wanted) { // There may be no status to add a field to.
		whole, err := json.Marshal(wanted)
		return []operation{{Op: "add", Path: "/status", Value: whole}}, err
	}
	var operations []operation
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !bytes.Equal(old[name], wanted[name]) {
			operations = append(operations, operation{Op: "add", Path: "/status/" + name, Value: wanted[name]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if wanted[name] == nil { // Adding first lets the removal succeed even if the field has gone.
			path := "/status/" + name
			operations = append(operations, operation{Op: "add", Path: path, Value: old[name]}, operation{Op: "remove", Path: path})
		}
	}
	return operations, nil
}

func sameFields(a, b map[string]json.RawMessage) bool {
	return maps.EqualFunc(a, b, func(x, y json.RawMessage) bool { return bytes.Equal(x, y) })
}

func fields[S any](status S) (map[string]json.RawMessage, error) {
	var fields map[string]json.RawMessage
	encoded, err := json.Marshal(status)
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	return fields, err
}
