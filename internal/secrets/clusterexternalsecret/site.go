package clusterexternalsecret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/internal/cluster"
)

// A namespace that fails with one of these waits for the ExternalSecret that is in the way.
var (
	errTaken   = errors.New("external secret already exists in namespace")
	errLeaving = errors.New("external secret is being deleted, and will be made again once it is gone")
)

// site is one namespace's share of a pass.
type site struct {
	namespace string
	wanted    bool
	// current has the name in use, whoever owns it. stale are our own that must go.
	current *child
	stale   []*child
}

// sites sorts what was found by namespace.
func (p *pass) sites(selected []string, children []*child) []*site {
	sites := map[string]*site{}
	for _, namespace := range selected {
		sites[namespace] = &site{namespace: namespace, wanted: true}
	}
	for _, c := range children {
		switch s := sites[c.Namespace]; {
		case s != nil && s.wanted && c.Name == p.childName():
			s.current = c
		case p.serves(c.Namespace) && p.keeps(c):
			s = cmp.Or(s, &site{namespace: c.Namespace})
			s.stale, sites[c.Namespace] = append(s.stale, c), s
		}
	}
	return slices.SortedFunc(maps.Values(sites), func(a, b *site) int { return cmp.Compare(a.namespace, b.namespace) })
}

// settle deletes before it creates, because the old and the new may have the same target.
func (p *pass) settle(ctx context.Context, s *site, template child) error {
	for _, stale := range s.stale {
		if err := p.visit.Client.Delete(ctx, stale.ref(), stale.UID, stale.ResourceVersion); err != nil {
			return fmt.Errorf("delete ExternalSecret %s: %w", stale.Name, err)
		}
		stale.deleted = true
	}
	switch {
	case !s.wanted:
		return nil
	case s.current == nil:
		return p.create(ctx, s, template)
	case !metav1.IsControlledBy(s.current, p.self):
		return errTaken
	case s.current.DeletionTimestamp != nil:
		return errLeaving
	default:
		return p.update(ctx, s, template)
	}
}

func (p *pass) create(ctx context.Context, s *site, template child) error {
	template.Namespace = s.namespace
	created, err := cluster.Create(ctx, p.visit.Client, childKind, &template, cluster.FieldManager)
	if apierrors.IsAlreadyExists(err) {
		return overtaken(template.ref())
	}
	if err != nil {
		return fmt.Errorf("create ExternalSecret %s: %w", template.Name, err)
	}
	s.current = created
	return nil
}

func (p *pass) update(ctx context.Context, s *site, template child) error {
	patch, err := patchFor(s.current, &template)
	if patch == nil {
		return err
	}
	patched, err := cluster.Patch[child](ctx, p.visit.Client, s.current.ref(), cluster.Edit{Type: types.JSONPatchType, Body: patch})
	if apierrors.IsNotFound(err) {
		return overtaken(s.current.ref())
	}
	if err != nil {
		return fmt.Errorf("update ExternalSecret %s: %w", template.Name, err)
	}
	s.current = patched
	return nil
}
