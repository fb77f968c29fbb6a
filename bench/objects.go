package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/yaml"
)

const itemPrefix = "item-"

// itemName is the name of a row's i-th object.
func itemName(i int) string { return fmt.Sprintf("%s%05d", itemPrefix, i) }

// createItems creates n objects of a kind from a manifest, with each one's name in the place of $NAME.
func (w *world) createItems(ctx context.Context, kind, manifest string, n int) error {
	client, err := w.kube.Resource(ctx, kind, namespace)
	if err != nil {
		return err
	}
	text, err := yaml.YAMLToJSON([]byte(manifest))
	if err != nil {
		return err
	}
	return inParallel(ctx, n, func(ctx context.Context, i int) error {
		var object unstructured.Unstructured
		if err := object.UnmarshalJSON([]byte(strings.ReplaceAll(string(text), "$NAME", itemName(i)))); err != nil {
			return err
		}
		_, err := client.Create(ctx, &object, metav1.CreateOptions{})
		return err
	})
}

// list returns all objects of a kind.
func list[Object any](ctx context.Context, w *world, kind string) ([]Object, error) {
	client, err := w.kube.Resource(ctx, kind, namespace)
	if err != nil {
		return nil, err
	}
	all, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	objects := make([]Object, len(all.Items))
	for i, item := range all.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &objects[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// arrivals follows, by their metadata alone, the objects that a contender makes.
type arrivals struct {
	objects metadata.ResourceInterface
	version string
	// made counts the items that have an object so far.
	made atomic.Int64
}

// arrivalsFromNow misses nothing that is made after it returns.
func (w *world) arrivalsFromNow(ctx context.Context, resource schema.GroupVersionResource) (*arrivals, error) {
	client, err := metadata.NewForConfig(w.stack.Admin)
	if err != nil {
		return nil, err
	}
	objects := client.Resource(resource).Namespace(namespace)
	now, err := objects.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return nil, err
	}
	return &arrivals{objects: objects, version: now.ResourceVersion}, nil
}

// await returns once n items have each come to own an object.
func (a *arrivals) await(ctx context.Context, n int) error {
	// A busy API server closes a watch that falls behind.
	for owners := map[string]bool{}; len(owners) < n; {
		if err := a.watch(ctx, owners, n); err != nil {
			return fmt.Errorf("%d of %d objects were made: %w", len(owners), n, cmp.Or(context.Cause(ctx), err))
		}
	}
	return nil
}

func (a *arrivals) watch(ctx context.Context, owners map[string]bool, n int) error {
	watcher, err := a.objects.Watch(ctx, metav1.ListOptions{ResourceVersion: a.version})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		object, ok := event.Object.(*metav1.PartialObjectMetadata)
		if !ok {
			return apierrors.FromObject(event.Object)
		}
		a.version = object.ResourceVersion
		for _, owner := range object.OwnerReferences {
			owners[owner.Name] = true
		}
		a.made.Store(int64(len(owners)))
		if len(owners) >= n {
			break
		}
	}
	return nil
}
