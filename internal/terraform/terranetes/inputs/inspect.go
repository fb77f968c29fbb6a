package inputs

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	terranetes "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/inspect"
	"github.com/lullops/lull/internal/terraform/policy"
	"github.com/lullops/lull/internal/terraform/ptr"
	"github.com/lullops/lull/internal/terraform/terranetes/provider"
)

// Inspect takes a Configuration through the steps that need no other object.
func Inspect(ctx context.Context, s *inspect.Subject, object *terranetes.Configuration) {
	alone := *object
	alone.Spec.ValueFrom = slices.Clone(object.Spec.ValueFrom)
	for i, from := range object.Spec.ValueFrom {
		alone.Spec.ValueFrom[i].Optional = true
		if from.Context != "" {
			s.Need(fmt.Sprintf("spec.valueFrom[%d].context", i), contexts.Named("", from.Context))
		}
	}
	if name := ptr.OrZero(object.Spec.ProviderRef).Name; name != "" {
		s.Need("spec.providerRef", provider.Kind.Named("", name))
	}
	b := newBuilder(noValues{}, core.Cluster{}, &alone, policy.Set{})
	if err := b.checkAllowed(); object.Spec.Plan != nil {
		s.Note(inspect.Unsupported, "%v", err)
	} else {
		s.Refuse(err)
	}
	s.Refuse(b.checkModule(ctx), b.valueFrom(ctx), b.variables(ctx), b.tool(ctx))
}

// noValues finds none of the objects that spec.valueFrom names, and is asked for no others.
type noValues struct{ reader }

func (noValues) secret(context.Context, cluster.Ref) (*corev1.Secret, error) { return nil, nil }

func (noValues) context(context.Context, cluster.Ref) (*terranetes.Context, error) { return nil, nil }
