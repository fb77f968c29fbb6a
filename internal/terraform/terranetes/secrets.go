package terranetes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
)

// The Secrets of a Configuration are named by a prefix and its UID.
const (
	policyPrefix = "policy-"
	costsPrefix  = "costs-"
	logsPrefix   = "logs-"
)

func (p *pass) secretName(prefix string) string { return prefix + string(p.object.UID) }

// refusedError means that a Secret cannot be written until a person acts.
type refusedError struct {
	ref   cluster.Ref
	cause string
}

func (e *refusedError) Error() string {
	return fmt.Sprintf("Secret %s/%s %s", e.ref.Namespace, e.ref.Name, e.cause)
}

// putSecret gives a Secret exactly this data, over the version that was read,
// or creates it if current is nil. It never writes someone else's.
func (p *pass) putSecret(ctx context.Context, ref cluster.Ref, current *corev1.Secret, data map[string][]byte, controls bool) (*corev1.Secret, error) {
	if current != nil && !p.owns(current) {
		return nil, &refusedError{ref, "exists and does not belong to this Configuration"}
	}
	wanted := cluster.DraftSecret(ref, current)
	wanted.Data = data
	if err := p.claim(ctx, wanted, controls); err != nil {
		return nil, err
	}
	written, err := cluster.PutAsRead(ctx, p.visit, cluster.Secrets, current, wanted, func(err error) error {
		if apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
			return &refusedError{ref, "cannot be written: " + err.Error()}
		}
		return fmt.Errorf("write %s: %w", ref, err)
	})
	return cmp.Or(written, current), err
}

// claim labels a Secret and, in the Configuration's namespace, ties it to the Configuration.
func (p *pass) claim(ctx context.Context, secret *corev1.Secret, controls bool) error {
	for key, value := range p.ownLabels() {
		metav1.SetMetaDataLabel(&secret.ObjectMeta, key, value)
	}
	if secret.Namespace != p.object.Namespace {
		return nil
	}
	owner, err := p.visit.OwnerReference(ctx, p.object)
	if !controls {
		owner.Controller, owner.BlockOwnerDeletion = nil, nil
	}
	secret.OwnerReferences = append(slices.DeleteFunc(secret.OwnerReferences, p.isNamesake), owner)
	return err
}

// owns also accepts the Secret of a deleted Configuration of the same name,
// which the garbage collector may not have reached yet.
func (p *pass) owns(secret metav1.Object) bool {
	if secret.GetNamespace() != p.object.Namespace {
		return strings.HasSuffix(secret.GetName(), string(p.object.UID))
	}
	return slices.ContainsFunc(secret.GetOwnerReferences(), p.isNamesake) || secret.GetLabels()[api.LabelConfigurationUID] == string(p.object.UID)
}

func (p *pass) isNamesake(owner metav1.OwnerReference) bool {
	return owner.Kind == api.KindConfiguration && owner.Name == p.object.Name && strings.HasPrefix(owner.APIVersion, api.Group+"/")
}

// deleteSecret removes a Secret if it is this Configuration's.
func (p *pass) deleteSecret(ctx context.Context, ref cluster.Ref) error {
	secret, err := cluster.Get[metav1.PartialObjectMetadata](ctx, p.visit.Client, ref)
	if secret == nil || !p.owns(secret) {
		return err
	}
	return p.visit.DeleteAsRead(ctx, ref, secret)
}
