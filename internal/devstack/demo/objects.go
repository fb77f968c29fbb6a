package demo

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// namespace is that of the examples.
const namespace = "default"

// reported is the part of a status that all of lull's kinds share.
type reported struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		Conditions         []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

func get[T any](ctx context.Context, d *demo, kind, name string) (object T, err error) {
	resource, err := d.kube.Resource(ctx, kind, namespace)
	if err != nil {
		return object, err
	}
	found, err := resource.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return object, err
	}
	return convert[T](found)
}

func list[T any](ctx context.Context, d *demo, kind string) (objects T, err error) {
	resource, err := d.kube.Resource(ctx, kind, namespace)
	if err != nil {
		return objects, err
	}
	found, err := resource.List(ctx, metav1.ListOptions{})
	if err != nil {
		return objects, err
	}
	return convert[T](found)
}

func convert[T any](from json.Marshaler) (to T, err error) {
	encoded, err := from.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(encoded, &to)
	}
	return to, err
}

// awaitCondition waits until a condition is true and, if the status says, of the present spec.
func (d *demo) awaitCondition(ctx context.Context, kind, name, condition string) error {
	return d.await(ctx, func() error {
		object, err := get[reported](ctx, d, kind, name)
		if err != nil {
			return err
		}
		status := object.Status
		if status.ObservedGeneration != 0 && status.ObservedGeneration != object.Generation {
			return fmt.Errorf("the status of %s %s is not yet that of its spec", kind, name)
		}
		if !meta.IsStatusConditionTrue(status.Conditions, condition) {
			return fmt.Errorf("%s %s is not %s: its conditions are %+v", kind, name, condition, status.Conditions)
		}
		return nil
	})
}
