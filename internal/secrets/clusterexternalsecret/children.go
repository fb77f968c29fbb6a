package clusterexternalsecret

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
)

var childKind = cluster.Kind{Group: esv1.Group, Name: esv1.KindExternalSecret}

// child is an ExternalSecret with its spec as it was written.
type child struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec json.RawMessage `json:"spec"`

	// deleted is set once this pass has deleted it.
	deleted bool
}

func (c *child) ref() cluster.Ref { return childKind.Named(c.Namespace, c.Name) }

func (p *pass) childName() string { return cmp.Or(p.self.Spec.ExternalSecretName, p.self.Name) }

// provide leaves the ExternalSecret in the selected namespaces, and none of ours in any other
// that is served. It also returns the ExternalSecrets that it found.
func (p *pass) provide(ctx context.Context, selected []string) (results, []*child, error) {
	template, err := p.template(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := p.announce(ctx, selected); err != nil {
		return nil, nil, err
	}
	children, err := p.findChildren(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := p.confirmUnchanged(ctx); err != nil {
		return nil, nil, err
	}
	sites := p.sites(selected, children)
	errs := inParallel(ctx, sites, func(s *site) error { return p.settle(ctx, s, template) })
	outcome := make(results, len(sites))
	for i, s := range sites {
		outcome[i] = result{namespace: s.namespace, wanted: s.wanted, err: errs[i]}
		if s.wanted && len(selected) <= maxWatched {
			p.sawSpec(s)
		}
	}
	return outcome, children, nil
}

// template is the ExternalSecret that each namespace should have.
func (p *pass) template(ctx context.Context) (child, error) {
	resource, err := p.visit.Client.Resource(ctx, childKind)
	if err != nil {
		return child{}, err
	}
	owner, err := p.visit.OwnerReference(ctx, p.self)
	if err != nil {
		return child{}, err
	}
	metadata := p.self.Spec.ExternalSecretMetadata
	annotations := map[string]string{}
	maps.Copy(annotations, metadata.Annotations)
	if forced, ok := p.self.Annotations[esv1.AnnotationForceSync]; ok {
		annotations[esv1.AnnotationForceSync] = forced
	}
	return child{
		TypeMeta: metav1.TypeMeta{APIVersion: resource.APIVersion(), Kind: childKind.Name},
		ObjectMeta: metav1.ObjectMeta{
			Name: p.childName(), Labels: metadata.Labels, Annotations: annotations,
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: p.self.Spec.Raw,
	}, nil
}

// announce puts the name and the interests on record, before any ExternalSecret is read or made.
func (p *pass) announce(ctx context.Context, selected []string) error {
	if name := p.childName(); !slices.Contains(p.state.Value.Names, name) {
		p.state.Value.Names = append(p.state.Value.Names, name)
		if err := p.state.Save(ctx); err != nil {
			return err
		}
	}
	if len(selected) > maxWatched {
		return nil
	}
	refs := make([]cluster.Ref, len(selected))
	for i, namespace := range selected {
		refs[i] = childKind.Named(namespace, p.childName())
	}
	return p.visit.Declare(ctx, refs...)
}

// sawSpec keeps the ExternalSecret's statuses, and this pass's own write, from waking the record.
func (p *pass) sawSpec(s *site) {
	if s.current == nil {
		p.visit.KnowsAbsent(childKind.Named(s.namespace, p.childName()))
		return
	}
	p.visit.KnowsSpec(childKind.Named(s.namespace, s.current.Name), s.current)
}

// findChildren reads the ExternalSecrets of every name that ours may have, in all namespaces.
// That costs one call for 500 namespaces, and needs no label that the operator's would lack.
func (p *pass) findChildren(ctx context.Context) ([]*child, error) {
	names := p.state.Value.Names
	if reported := p.self.Status.ExternalSecretName; reported != "" && !slices.Contains(names, reported) {
		names = append(slices.Clone(names), reported)
	}
	var children []*child
	for _, name := range names {
		named, err := cluster.ListNamed[child](ctx, p.visit.Client, childKind, name)
		if err != nil {
			return nil, fmt.Errorf("list the ExternalSecrets named %s: %w", name, err)
		}
		children = append(children, named.Items...)
	}
	return children, nil
}

// confirmUnchanged reads the source again after its targets, so that a holder which was frozen
// in between cannot put an old spec over a newer one.
func (p *pass) confirmUnchanged(ctx context.Context) error {
	now, err := cluster.Get[metav1.PartialObjectMetadata](ctx, p.visit.Client, p.visit.Ref)
	if err == nil && (now == nil || now.ResourceVersion != p.self.ResourceVersion) {
		return overtaken(p.visit.Ref)
	}
	return err
}

// overtaken is a conflict, which has the pass repeated at once.
func overtaken(ref cluster.Ref) error {
	return apierrors.NewConflict(schema.GroupResource{Group: ref.Kind.Group, Resource: ref.Kind.Name}, ref.Name, errors.New("it has changed since it was read"))
}

// keeps reports whether an ExternalSecret is ours, and not on its way out.
func (p *pass) keeps(c *child) bool {
	return metav1.IsControlledBy(c, p.self) && c.DeletionTimestamp == nil && !c.deleted
}
