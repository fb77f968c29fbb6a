package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
