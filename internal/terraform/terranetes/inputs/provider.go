package inputs

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	terranetes "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/policy"
	"github.com/lullops/lull/internal/terraform/ptr"
	"github.com/lullops/lull/internal/terraform/terranetes/blocker"
	"github.com/lullops/lull/internal/terraform/terranetes/provider"
)

const providerFile = "provider.tf.json"

func (b *builder) useProvider(ctx context.Context) (err error) {
	if b.provider, err = b.findProvider(ctx); err != nil {
		return err
	}
	b.Provider = b.provider.Name
	if err := b.run(ctx, b.checkProvider, b.providerBlock, b.providerSecret, b.findRole); err != nil {
		return err
	}
	if len(ptr.OrZero(b.provider.Spec.Job).Annotations) > 0 {
		b.Notices = append(b.Notices, "spec.job.annotations of Provider "+b.Provider+" has no effect, since lull runs no pod")
	}
	spec, err := json.Marshal(b.provider.Spec)
	b.used.NoteSecret("provider", b.Provider, string(spec))
	b.admitted = true
	return err
}

func (b *builder) findProvider(ctx context.Context) (*terranetes.Provider, error) {
	r := reference{field: "spec.providerRef", condition: terranetes.ConditionProviderReady, retry: retryAbsent}
	if name := ptr.OrZero(b.object.Spec.ProviderRef).Name; name != "" {
		r.Ref = provider.Kind.Named("", name)
		return load(ctx, r, b.read.provider)
	}
	all, err := b.read.providers(ctx)
	if err != nil {
		return nil, err
	}
	var (
		chosen *terranetes.Provider
		names  []string
	)
	for _, candidate := range all {
		if candidate.Annotations[terranetes.AnnotationDefaultProvider] == "true" {
			chosen, names = candidate, append(names, candidate.Name)
		}
	}
	slices.Sort(names)
	switch len(names) {
	case 0:
		return nil, r.fail(`none is given, and no Provider has the annotation %s: "true": name one`, terranetes.AnnotationDefaultProvider)
	case 1:
		return chosen, nil
	}
	return nil, r.fail("none is given, and Providers %s all claim to be the default: name one", strings.Join(names, ", "))
}

func (b *builder) providerFault(format string, args ...any) *blocker.Error {
	return needsAction(terranetes.ConditionProviderReady, "Provider %s %s", b.Provider, fmt.Sprintf(format, args...))
}

// checkProvider validates the spec itself, since Ready may be about an older one.
func (b *builder) checkProvider(context.Context) error {
	if err := provider.Validate(b.provider.Spec, b.home); err != nil {
		return b.providerFault("is invalid: %v", err)
	}
	if ready := provider.Ready(b.provider); ready.Status != metav1.ConditionTrue {
		blocked := b.providerFault("is not ready")
		blocked.Reason, blocked.Detail, blocked.Retry = terranetes.ReasonWarning, ready.Message, retryUnready
		return blocked
	}
	switch selected, err := policy.Selects(b.provider.Spec.Selector, b.policies.NamespaceLabels, b.object.Labels); {
	case err != nil:
		return b.providerFault("cannot be used: its spec.%v", err)
	case !selected:
		return b.providerFault("does not select this Configuration, so its use is not permitted: name another, or have its spec.selector widened")
	}
	return nil
}

func (b *builder) providerBlock(context.Context) error {
	spec := b.provider.Spec
	body, err := decodeObject(spec.Configuration)
	if err != nil {
		return b.providerFault("is invalid: spec.configuration is not an object")
	}
	if spec.Provider == "azurerm" && body["features"] == nil {
		body["features"] = struct{}{}
	}
	content, err := encodeLine(map[string]map[string]any{"provider": {spec.Provider: body}})
	b.Module.Files = append(b.Module.Files, job.File{Path: providerFile, Content: content})
	return err
}

func (b *builder) providerSecret(ctx context.Context) (err error) {
	switch spec := b.provider.Spec; {
	case spec.Source == terranetes.SourceSecret:
		b.providerEnv, err = b.secretKeys(ctx, b.providerReference("secretRef", cluster.Secrets.Named(b.home, spec.SecretRef.Name)))
	case spec.SecretRef != nil:
		b.Notices = append(b.Notices, "spec.secretRef of Provider "+b.Provider+" is not used, since its source is injected")
	}
	return err
}

func (b *builder) providerReference(field string, ref cluster.Ref) reference {
	return reference{field: "spec." + field + " of Provider " + b.Provider, Ref: ref, condition: terranetes.ConditionProviderReady, retry: retryAbsent}
}
