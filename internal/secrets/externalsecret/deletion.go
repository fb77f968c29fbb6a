package externalsecret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
)

// finalize lets a deleted ExternalSecret go. Its Secret goes first if the policy says so.
func (s *sync) finalize(ctx context.Context) error {
	if !slices.Contains(s.es.Finalizers, esv1.FinalizerExternalSecret) {
		return nil
	}
	if s.es.Spec.Target.DeletionPolicy == esv1.DeletionDelete {
		if err := s.readSecret(ctx); err != nil {
			return err
		}
		if s.secret != nil && s.controls(s.secret) {
			if err := s.visit.Client.Delete(ctx, s.secretRef(), s.secret.UID, s.secret.ResourceVersion); err != nil {
				return fail(summaryDelete, err)
			}
		}
	}
	return s.visit.SetFinalizer(ctx, Kind, s.es, esv1.FinalizerExternalSecret, false)
}

// deleteSecret carries out the deletion policy Delete.
func (s *sync) deleteSecret(ctx context.Context) error {
	if s.policy() != esv1.CreationOwner {
		return fail(summaryDelete, fmt.Errorf("deletionPolicy Delete needs creationPolicy Owner, not %s", s.policy()))
	}
	if s.secret == nil {
		return nil
	}
	if err := s.checkController(s.secret); err != nil {
		return err
	}
	if !s.controls(s.secret) {
		return fail(summaryDelete, fmt.Errorf("the Secret %s was not made by this ExternalSecret, so it is left alone", s.secret.Name))
	}
	if err := s.visit.DeleteAsRead(ctx, s.secretRef(), s.secret); err != nil {
		return fail(summaryDelete, err)
	}
	s.secret = nil
	s.visit.KnowsAbsent(s.secretRef())
	s.event(ctx, esv1.ReasonDeleted, messageDeleted)
	return nil
}

// deleteFormerSecrets removes what was made under an earlier spec.target.name.
func (s *sync) deleteFormerSecrets(ctx context.Context) error {
	bound := s.es.Status.Binding.Name
	// A holder that was cut short may have made a Secret that no status names.
	renamed := bound != "" && bound != s.secretRef().Name || (s.visit.Recovered || s.visit.Attempts > 0) && s.es.Generation > 1
	if s.policy() != esv1.CreationOwner || !renamed {
		return nil
	}
	secrets, err := cluster.List[metav1.PartialObjectMetadata](ctx, s.visit.Client, cluster.Secrets, s.es.Namespace, "")
	if err != nil {
		return fail(summaryOrphans, err)
	}
	for _, former := range secrets.Items {
		if former.Name == s.secretRef().Name || !s.controls(former) && !s.created(former) {
			continue
		}
		// A stale holder must not take a newer spec's Secret for a former one.
		if now, err := cluster.Get[metav1.PartialObjectMetadata](ctx, s.visit.Client, s.visit.Ref); err != nil || now == nil || now.Generation != s.es.Generation {
			return fail(summaryOrphans, cmp.Or(err, errors.New("the ExternalSecret changed meanwhile")))
		}
		if err := s.visit.Client.Delete(ctx, cluster.Secrets.Named(former.Namespace, former.Name), former.UID, former.ResourceVersion); err != nil {
			return fail(summaryOrphans, err)
		}
		s.event(ctx, esv1.ReasonDeleted, "secret "+former.Name+" deleted, as it is no longer the target")
	}
	return nil
}
