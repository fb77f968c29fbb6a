package inputs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/terraform/flux/fault"
)

// tokenLifetime leaves a run at least half of it, which outlasts the runner's timeout.
const tokenLifetime = time.Hour

// findAccount returns nil if the object names no account and the default one is absent.
func findAccount(ctx context.Context, visit *cluster.Visit, object *tofu.Terraform) (*corev1.ServiceAccount, error) {
	name := cmp.Or(object.Spec.ServiceAccountName, tofu.DefaultServiceAccountName)
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, fault.Stall(tofu.ReasonAccessDenied, "spec.serviceAccountName: %.300q cannot name a ServiceAccount", name)
	}
	ref := cluster.ServiceAccounts.Named(object.Namespace, name)
	account, err := cluster.ReadShared[corev1.ServiceAccount](ctx, visit, ref)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", ref, err)
	}
	if account == nil && name != tofu.DefaultServiceAccountName {
		return nil, fault.Stall(tofu.ReasonAccessDenied, "spec.serviceAccountName: %s not found; create it, or name another", ref)
	}
	return account, nil
}

// reader reads as the account. Without one it reads as lull, and the builder keeps to the
// object's namespace.
func (r *Resolver) reader(visit *cluster.Visit, account *corev1.ServiceAccount) readFunc {
	return func(ctx context.Context, ref cluster.Ref) (_ *data, err error) {
		if err := visit.Declare(ctx, ref); err != nil {
			return nil, err
		}
		client := visit.Client
		if account != nil {
			if client, err = r.tokens.Client(ctx, client, account, tokenLifetime); err != nil {
				return nil, err
			}
		}
		if ref.Kind == cluster.Secrets {
			return readData(ctx, visit, client, ref, func(secret *corev1.Secret) data { return secret.Data })
		}
		return readData(ctx, visit, client, ref, configMapData)
	}
}

func readData[T any, P cluster.Object[T]](ctx context.Context, visit *cluster.Visit, as *cluster.Client, ref cluster.Ref, content func(*T) data) (*data, error) {
	object, err := cluster.Get[T](ctx, as, ref)
	if err != nil {
		return nil, err
	}
	if object == nil {
		visit.KnowsAbsent(ref)
		return nil, nil
	}
	visit.Knows(ref.Kind, P(object))
	return new(content(object)), nil
}

func configMapData(config *corev1.ConfigMap) data {
	content := data{}
	maps.Copy(content, config.BinaryData)
	for key, value := range config.Data {
		content[key] = []byte(value)
	}
	return content
}
