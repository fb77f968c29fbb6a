// Package kubestate keeps state where Terraform's kubernetes backend does, in a
// Secret guarded by a Lease, so that lull, tofu-controller and a person with
// tofu all see the same state and the same lock.
package kubestate

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/terraform/engine"
)

const (
	lockInfo    = "app.terraform.io/lock-info"
	suffixLabel = "tfstateSecretSuffix"
)

var leases = cluster.Kind{Group: coordinationv1.GroupName, Version: "v1", Name: "Lease"}

// Backend is one state in one cluster. It implements engine.Backend.
type Backend struct {
	Client *cluster.Client
	Ref    engine.StateRef
}

// Validate reports why a state could not be stored, before any is made.
func Validate(ref engine.StateRef) error {
	b := Backend{Ref: ref}
	if problems := validation.IsDNS1123Subdomain(b.LeaseName()); len(problems) > 0 {
		return fmt.Errorf("%.300q cannot name a Secret: %s", ref.Name(), strings.Join(problems, "; "))
	}
	return metavalidation.ValidateLabels(b.labels(), field.NewPath("labels")).ToAggregate()
}

// LeaseName is that of the lock, in the namespace of the state.
func (b Backend) LeaseName() string { return "lock-" + b.Ref.Name() }

func (b Backend) labels() map[string]string {
	labels := map[string]string{
		"tfstate":                      "true",
		suffixLabel:                    b.Ref.Suffix,
		"tfstateWorkspace":             b.Ref.Workspace,
		"app.kubernetes.io/managed-by": "terraform",
	}
	maps.Copy(labels, b.Ref.Labels)
	return labels
}

func (b Backend) lease(ctx context.Context) (*coordinationv1.Lease, error) {
	lease, err := cluster.Get[coordinationv1.Lease](ctx, b.Client, leases.Named(b.Ref.Namespace, b.LeaseName()))
	if err != nil {
		return nil, fmt.Errorf("read the lock of state %s: %w", b.Ref, err)
	}
	return lease, nil
}

func holderOf(lease *coordinationv1.Lease) *engine.Lock {
	if lease == nil || lease.Spec.HolderIdentity == nil || *lease.Spec.HolderIdentity == "" {
		return nil
	}
	var lock engine.Lock
	_ = json.Unmarshal([]byte(lease.Annotations[lockInfo]), &lock) // It is held even if it does not say by whom.
	lock.ID = *lease.Spec.HolderIdentity
	return &lock
}

// Holder implements engine.Backend.
func (b Backend) Holder(ctx context.Context) (*engine.Lock, error) {
	lease, err := b.lease(ctx)
	return holderOf(lease), err
}

// Lock implements engine.Backend.
func (b Backend) Lock(ctx context.Context, lock engine.Lock) error {
	lease, err := b.lease(ctx)
	if err != nil {
		return err
	}
	if holder := holderOf(lease); holder != nil {
		return &engine.LockedError{Holder: *holder}
	}
	info, err := json.Marshal(lock)
	if err != nil {
		return err
	}
	write := cluster.Update[coordinationv1.Lease]
	if lease == nil {
		write = cluster.Create[coordinationv1.Lease]
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: b.Ref.Namespace, Name: b.LeaseName(), Labels: b.labels()}}
	}
	lease.Spec.HolderIdentity = &lock.ID
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, lockInfo, string(info))
	if _, err := write(ctx, b.Client, leases, lease, cluster.FieldManager); err != nil {
		return fmt.Errorf("lock state %s: %w", b.Ref, markGone(err, lease.ResourceVersion == ""))
	}
	return nil
}

// Unlock implements engine.Backend.
func (b Backend) Unlock(ctx context.Context, id string) error {
	lease, err := b.lease(ctx)
	if holder := holderOf(lease); holder == nil || holder.ID != id {
		return err
	}
	lease.Spec.HolderIdentity = nil
	delete(lease.Annotations, lockInfo)
	if _, err := cluster.Update(ctx, b.Client, leases, lease, cluster.FieldManager); err != nil {
		return fmt.Errorf("unlock state %s: %w", b.Ref, err)
	}
	return nil
}

// RemoveFreeLock deletes the Lease of a state that is no longer used, unless someone holds it.
func (b Backend) RemoveFreeLock(ctx context.Context) error {
	lease, err := b.lease(ctx)
	if lease == nil || holderOf(lease) != nil {
		return err
	}
	return b.Client.Delete(ctx, leases.Named(lease.Namespace, lease.Name), lease.UID, lease.ResourceVersion)
}
