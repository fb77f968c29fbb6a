package runnable

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/identity"
)

func (p *pass) accountName() string {
	return cmp.Or(p.runnable.Spec.ServiceAccountName, carto.DefaultServiceAccountName)
}

// assumeAccount does not use Tokens.Client, since Cartographer has a reason for each step.
func (p *pass) assumeAccount(ctx context.Context) error {
	account, err := identity.Account(ctx, p.Visit, p.runnable.Namespace, p.accountName())
	if err != nil {
		return fault{error: err, reason: carto.ReasonServiceAccountError}
	}
	token, err := p.tokens.Token(ctx, p.Client, account, identity.MinLifetime)
	if err != nil {
		return fault{error: err, reason: carto.ReasonServiceAccountTokenError}
	}
	if p.account, err = p.Client.As(token); err != nil {
		return fault{error: err, reason: carto.ReasonClientBuilderError}
	}
	return nil
}

func (p *pass) templateRef() cluster.Ref {
	return templates.Named("", p.runnable.Spec.RunTemplateRef.Name)
}

func (p *pass) readTemplate(ctx context.Context) (err error) {
	ref := p.templateRef()
	if p.template, err = cluster.ReadSpec[carto.ClusterRunTemplate](ctx, p.Visit, ref); p.template != nil {
		return nil
	}
	missing := err == nil
	if missing {
		err = errors.New("there is no such ClusterRunTemplate: create it, or correct spec.runTemplateRef.name")
	}
	return fault{fmt.Errorf("unable to get run template [%s]: %w", ref.Name, err), carto.ReasonRunTemplateNotFound, missing}
}

func (p *pass) selectObject(ctx context.Context) error {
	selector := p.runnable.Spec.Selector
	if selector == nil {
		return nil
	}
	matches, err := p.listSelected(ctx, selector)
	listed := err == nil
	switch {
	case len(matches) == 1:
		p.selected = matches[0]
		return nil
	case len(matches) > 1:
		err = errors.New("selector matched multiple objects")
	case listed:
		err = errors.New("selector did not match any objects")
	}
	err = fmt.Errorf("unable to resolve selector [%s], apiVersion [%s], kind [%s]: %w",
		labels.Set(selector.MatchingLabels), selector.Resource.APIVersion, selector.Resource.Kind, err)
	return fault{err, carto.ReasonTemplateStampFailure, listed}
}

func (p *pass) listSelected(ctx context.Context, selector *carto.Selector) ([]*unstructured.Unstructured, error) {
	matching, err := labels.ValidatedSelectorFromSet(selector.MatchingLabels)
	if err != nil {
		return nil, err
	}
	kind, namespace := cluster.KindOf(selector.Resource.APIVersion, selector.Resource.Kind), ""
	resource, err := p.account.Resource(ctx, kind)
	if err != nil {
		return nil, err
	}
	if resource.Namespaced {
		namespace = p.runnable.Namespace
	}
	listing, err := cluster.Select[unstructured.Unstructured](ctx, p.Visit, p.account, kind, namespace, matching.String())
	return listing.Items, err
}

func (p *pass) render(ctx context.Context) (err error) {
	if p.rendered, err = render(p.runnable, p.template, p.selected); err != nil {
		return p.unstampable(err)
	}
	kind := kindOf(p.rendered.object).watched()
	resource, err := p.account.Resource(ctx, kind)
	if err != nil {
		return p.rejected(err)
	}
	if !resource.Namespaced {
		return p.unstampable(fmt.Errorf("kind: %s is cluster-scoped, and a run must be in its Runnable's namespace", kind))
	}
	return nil
}

func (p *pass) unstampable(cause error) error {
	err := fmt.Errorf("unable to stamp object for run template [%s]: %w", p.template.Name, cause)
	return fault{error: err, reason: carto.ReasonTemplateStampFailure, lasting: true}
}

func (p *pass) rejected(cause error) error {
	object := p.rendered.object
	err := fmt.Errorf("unable to apply object [%s/%s] for run template [%s]: %w",
		object.GetNamespace(), cmp.Or(object.GetName(), object.GetGenerateName()), p.template.Name, cause)
	return fault{error: err, reason: carto.ReasonStampedObjectRejectedByAPIServer}
}
