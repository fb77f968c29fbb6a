package externalsecret

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/secrets/marks"
	"github.com/lullops/lull/internal/secrets/render"
)

// errTargetUnread has a first sync start again, because its Secret has to be read after all.
var errTargetUnread = errors.New("the Secret has not been read")

// write brings the Secret in line, on condition that it is still as it was read.
func (s *sync) write(ctx context.Context, secret *corev1.Secret, want render.Content) (err error) {
	if s.secret != nil { // The spec was read before the Secret, and may be older than what it holds.
		if err := s.visit.ConfirmLease(ctx); err != nil {
			return err
		}
	}
	s.writing = secret
	manager, reason := marks.Manager(s.es.Name), esv1.ReasonUpdated
	switch {
	case s.secret == nil:
		reason = esv1.ReasonCreated
		secret, err = cluster.Create(ctx, s.visit.Client, cluster.Secrets, secret, manager)
	case s.merges() && s.applySuffices(s.secret, secret):
		secret, err = s.apply(ctx, s.applied(secret, want), manager)
	default:
		secret, err = cluster.Update(ctx, s.visit.Client, cluster.Secrets, secret, manager)
	}
	switch {
	case apierrors.IsAlreadyExists(err) && !s.secretRead:
		return errTargetUnread
	case apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err) && s.secret != nil:
		return apierrors.NewConflict(corev1.Resource("secrets"), s.secretRef().Name, err)
	case err != nil:
		return fail(summaryUpdate, withoutValues(err, want))
	}
	s.secret = secret
	s.visit.Knows(cluster.Secrets, secret)
	s.event(ctx, reason, "secret "+strings.ToLower(reason))
	return nil
}

func (s *sync) apply(ctx context.Context, secret *corev1.Secret, manager string) (*corev1.Secret, error) {
	body, err := json.Marshal(secret)
	if err != nil {
		return nil, err
	}
	return cluster.Patch[corev1.Secret](ctx, s.visit.Client, s.secretRef(), cluster.Edit{Type: types.ApplyPatchType, Body: body, Manager: manager})
}

// applySuffices reports whether a server-side apply gets from one Secret to the other. Removals
// are left to an update: an apply cannot remove what the operator wrote under another entry, and
// with our last key it would remove all that nobody owns, such as keys applied as stringData.
func (t target) applySuffices(current, desired *corev1.Secret) bool {
	return hasAll(desired.Data, current.Data) && hasAll(desired.Labels, current.Labels) && hasAll(desired.Annotations, current.Annotations) &&
		equality.Semantic.DeepEqual(current.OwnerReferences, desired.OwnerReferences) &&
		slices.Equal(current.Finalizers, desired.Finalizers) && // An applied finalizer would go again with the next apply.
		!t.es.Spec.Target.Immutable
}

func hasAll[V any](values, keys map[string]V) bool {
	for key := range keys {
		if _, ok := values[key]; !ok {
			return false
		}
	}
	return true
}

// applied is our part of a merged Secret. Its UID keeps the apply from creating one.
func (t target) applied(desired *corev1.Secret, want render.Content) *corev1.Secret {
	part := &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: desired.Namespace, Name: desired.Name, UID: desired.UID, ResourceVersion: desired.ResourceVersion,
			Labels:      replace(want.Labels, nil, nil),
			Annotations: replace(want.Annotations, nil, map[string]string{esv1.AnnotationDataHash: desired.Annotations[esv1.AnnotationDataHash]}),
		},
		Type: corev1.SecretType(want.Type),
		Data: map[string][]byte{},
	}
	for key, value := range want.Data {
		part.Data[key] = append([]byte{}, value...) // A nil value would be sent as null, which removes the key.
	}
	if managed, ok := desired.Labels[esv1.LabelManaged]; ok {
		part.Labels[esv1.LabelManaged] = managed
	}
	if !isImmutable(desired) {
		part.Immutable = new(false)
	}
	return part
}
