package externalsecret

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/secrets/provider"
	"github.com/lullops/lull/internal/secrets/ready"
)

// The operator's messages, which people's alerts and scripts match on.
const (
	messageSynced   = "secret synced"
	messageRetained = "secret retained due to DeletionPolicy=Retain"
	messageDeleted  = "secret deleted due to DeletionPolicy=Delete"
	messageMissing  = "secret will not be created due to CreationPolicy=Merge"

	summaryProvider     = "could not get secret data from provider"
	summaryUpdate       = "could not update secret"
	summaryImmutable    = "could not update secret, target is immutable"
	summaryDelete       = "could not delete secret"
	summaryOrphans      = "could not delete orphaned secrets"
	summaryOwnership    = "failed to take ownership of target secret"
	summaryOwnedByOther = "target is owned by another ExternalSecret"
	summaryInvalid      = "invalid ExternalSecret"
)

// failure is an error that belongs in the Ready condition.
type failure struct {
	summary string
	cause   error
	// permanent is set when only a change to the ExternalSecret or its Secret can help.
	permanent bool
}

func fail(summary string, cause error) error { return &failure{summary: summary, cause: cause} }

func (f *failure) Error() string { return f.summary + ": " + f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

// succeed sets the Ready condition.
func (s *sync) succeed(reason, message string) {
	s.status.Conditions = ready.Set(s.status.Conditions, metav1.ConditionTrue, reason, message)
}

// report writes the status, with the error in it if that says something about the object.
func (s *sync) report(ctx context.Context, next core.Next, err error) (core.Next, error) {
	failed, ok := errors.AsType[*failure](err)
	passing := cluster.Interrupted(ctx, err) || apierrors.IsConflict(err) || errors.Is(err, provider.ErrStale)
	if err != nil && !errors.Is(err, core.ErrUnreachable) { // That has an alarm of its own.
		s.visit.Raise(core.SecretStale)
	}
	if err != nil && (!ok || passing) {
		return core.Next{}, err
	}
	if ok {
		s.status.Conditions = ready.Set(s.status.Conditions, metav1.ConditionFalse, esv1.ReasonSecretSyncedError, err.Error())
		if failed.permanent {
			next = core.WaitForChange()
		}
	}
	s.count(ctx, ok)
	s.stand(ready.Report(s.status.Conditions))
	if err := cluster.SetStatus(ctx, s.visit, s.es, s.es.Status, s.status); err != nil {
		return core.Next{}, err
	}
	s.meter.Reconciled(ctx, s.visit.Key, ready.Of(s.status.Conditions).Status, time.Since(s.began))
	if s.refreshedFrom != "" { // Only now is the refresh on record.
		s.state.Value.Sources, s.state.Value.Writing = s.refreshedFrom, nil
	}
	if ok && !slices.Equal(s.es.Status.Conditions, s.status.Conditions) {
		s.warn(ctx, esv1.ReasonUpdateFailed, err.Error())
	}
	return next, err
}

// stand puts the verdict on the record. The Secret is stale for as long as that is a failure.
func (s *sync) stand(report core.Report) {
	if s.visit.Report(report); report.Phase == core.Failing {
		s.visit.Raise(core.SecretStale)
	}
}

// count counts attempts. A pass that finds nothing to do is none.
func (s *sync) count(ctx context.Context, failed bool) {
	if !s.attempted && !failed {
		return
	}
	s.meter.Sync(ctx, s.visit.Key, failed)
	if s.state.Value.Syncs++; failed {
		s.state.Value.Errors++
	}
}

func (s *sync) event(ctx context.Context, reason, message string) {
	s.emit(ctx, cluster.Event{Reason: reason, Message: message})
}

func (s *sync) warn(ctx context.Context, reason, message string) {
	s.emit(ctx, cluster.Event{Warning: true, Reason: reason, Message: message})
}

func (s *sync) emit(ctx context.Context, event cluster.Event) {
	event.Source = ready.EventSource
	s.visit.Event(ctx, s.es, event)
}
