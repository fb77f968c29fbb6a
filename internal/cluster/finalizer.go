package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetFinalizer adds a finalizer to an object or removes it, unless that is so already, and
// updates the object to match. It fails with a conflict if the object has changed.
func (v *Visit) SetFinalizer(ctx context.Context, kind Kind, object metav1.Object, finalizer string, present bool) error {
	if slices.Contains(object.GetFinalizers(), finalizer) == present {
		return nil
	}
	finalizers := slices.DeleteFunc(append([]string{}, object.GetFinalizers()...), func(f string) bool { return f == finalizer })
	if present {
		finalizers = append(finalizers, finalizer)
	}
	value, err := json.Marshal(finalizers)
	if err != nil {
		return err
	}
	ref := kind.Named(object.GetNamespace(), object.GetName())
	if err := v.patch(ctx, kind, object, "", []operation{{Op: "add", Path: "/metadata/finalizers", Value: value}}); err != nil {
		return fmt.Errorf("write the finalizers of %s: %w", ref, err)
	}
	object.SetFinalizers(finalizers)
	if ref == v.Ref {
		v.Knows(kind, object)
	}
	return nil
}
