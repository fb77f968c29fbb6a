package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PutAsRead makes an object as wanted, if it is still as it was read and the run still has its
// lease. current is what was read, nil if there was none, and wanted is an edited copy of it. It
// returns the object as stored, or nil if it wrote nothing. explain words the error of the write.
func PutAsRead[T any, P Object[T]](ctx context.Context, v *Visit, kind Kind, current, wanted P, explain func(error) error) (*T, error) {
	if equality.Semantic.DeepEqual(current, wanted) {
		return nil, nil
	}
	if err := v.ConfirmLease(ctx); err != nil {
		return nil, err
	}
	write := Update[T, P]
	if current == nil {
		write = Create[T, P]
	}
	written, err := write(ctx, v.Client, kind, wanted, FieldManager)
	if err != nil {
		return nil, explain(err)
	}
	return written, nil
}

// DraftSecret gives PutAsRead's wanted, yet to be edited: a copy of current or, for nil, an empty Secret.
func DraftSecret(ref Ref, current *corev1.Secret) *corev1.Secret {
	if current != nil {
		return current.DeepCopy()
	}
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}, Type: corev1.SecretTypeOpaque}
}

// DeleteAsRead deletes an object if it is still as it was read, and the run still has its lease.
// A holder that was frozen before the read could otherwise delete what its successor has made.
func (v *Visit) DeleteAsRead(ctx context.Context, ref Ref, object metav1.Object) error {
	if err := v.ConfirmLease(ctx); err != nil {
		return err
	}
	return v.Client.Delete(ctx, ref, object.GetUID(), object.GetResourceVersion())
}

// OwnerReference makes the record's own object the controller of another.
func (v *Visit) OwnerReference(ctx context.Context, self metav1.Object) (metav1.OwnerReference, error) {
	resource, err := v.Client.Resource(ctx, v.Ref.Kind)
	return metav1.OwnerReference{
		APIVersion: resource.APIVersion(), Kind: v.Ref.Kind.Name, Name: self.GetName(), UID: self.GetUID(),
		Controller: new(true), BlockOwnerDeletion: new(true),
	}, err
}
