package planstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
)

var errForeign = errors.New("exists and is not a plan of this object")

type holder[T any] interface {
	cluster.Object[T]
	DeepCopy() *T
}

// shelf is the Secrets or ConfigMaps that hold one form of an object's plan.
type shelf[T any, P holder[T]] struct {
	visit  *cluster.Visit
	object *tofu.Terraform
	form   form
	fill   func(holder P, data []byte)
}

// converge deletes before it writes, since tfctl joins all that carries the labels.
func (s shelf[T, P]) converge(ctx context.Context, pieces []piece) error {
	found, err := s.find(ctx, pieces)
	if err != nil {
		return err
	}
	stale := maps.Clone(found)
	for _, p := range pieces {
		if current := found[p.name]; current != nil && !s.owns(current) {
			return fmt.Errorf("%s %w", p.name, errForeign)
		}
		delete(stale, p.name)
	}
	for name, current := range stale {
		if current == nil || !s.owns(current) {
			continue
		}
		if err := s.visit.DeleteAsRead(ctx, s.ref(name), current); err != nil {
			return err
		}
	}
	for _, p := range pieces {
		if err := s.put(ctx, p, found[p.name]); err != nil {
			return err
		}
	}
	return nil
}

// find reads by label, which covers earlier workspaces, and by name, since old plans have no labels.
func (s shelf[T, P]) find(ctx context.Context, pieces []piece) (map[string]P, error) {
	selector := labels.Set{labelName: s.form.label(s.object)}.String()
	listing, err := cluster.List[T](ctx, s.visit.Client, s.form.kind, s.object.Namespace, selector)
	if err != nil {
		return nil, err
	}
	found := map[string]P{}
	for _, item := range listing.Items {
		found[P(item).GetName()] = item
	}
	names := []string{s.form.name(s.object)}
	for _, p := range pieces {
		names = append(names, p.name)
	}
	for _, name := range names {
		if _, read := found[name]; read || !validName(name) {
			continue
		}
		if found[name], err = cluster.Get[T](ctx, s.visit.Client, s.ref(name)); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s shelf[T, P]) put(ctx context.Context, p piece, current P) error {
	owner, err := s.visit.OwnerReference(ctx, s.object)
	if err != nil {
		return err
	}
	owner.Controller, owner.BlockOwnerDeletion = nil, nil
	wanted := P(new(T))
	if current != nil {
		wanted = current.DeepCopy()
	}
	wanted.SetNamespace(s.object.Namespace)
	wanted.SetName(p.name)
	wanted.SetLabels(labels.Merge(wanted.GetLabels(), p.labels))
	wanted.SetAnnotations(labels.Merge(wanted.GetAnnotations(), p.annotations))
	wanted.SetOwnerReferences(append(slices.DeleteFunc(wanted.GetOwnerReferences(), s.isOwner), owner))
	s.fill(wanted, p.data)
	_, err = cluster.PutAsRead[T](ctx, s.visit, s.form.kind, current, wanted, func(err error) error { return err })
	return err
}

func (s shelf[T, P]) owns(current P) bool {
	return slices.ContainsFunc(current.GetOwnerReferences(), s.isOwner)
}

// isOwner also accepts a deleted object of the same name, whose plans the garbage collector may
// not have reached. A controller reference marks the outputs Secret, which is no plan.
func (s shelf[T, P]) isOwner(owner metav1.OwnerReference) bool {
	return owner.Kind == tofu.KindTerraform && owner.Name == s.object.Name && strings.HasPrefix(owner.APIVersion, tofu.Group+"/") &&
		(owner.Controller == nil || !*owner.Controller)
}

func (s shelf[T, P]) ref(name string) cluster.Ref { return s.form.kind.Named(s.object.Namespace, name) }
