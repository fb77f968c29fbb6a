package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/secrets/meter"
	"github.com/lullops/lull/internal/secrets/provider"
	"github.com/lullops/lull/internal/secrets/ready"
)

const (
	defaultInterval = 5 * time.Minute
	// foreignInterval lets a new release or setting make a store lull's with no edit to it.
	foreignInterval = time.Hour
)

const conditionsIgnored = "spec.conditions has an effect only in a ClusterSecretStore: remove it"

// The operator's messages, which people's alerts and scripts match on.
const (
	messageValid    = "store validated"
	summaryClient   = "unable to create client"
	summaryValidate = "unable to validate store"
)

// Reconciler validates both kinds of store. It lasts for one invocation.
type Reconciler struct {
	Stores *Stores
	Meter  *meter.Meter
}

// verdict is the outcome of a validation. The store is Ready unless there is a failure.
type verdict struct {
	reason  string
	failure error
}

// Reconcile is for cluster.Served.
func (r *Reconciler) Reconcile(ctx context.Context, v *cluster.Visit) (core.Next, error) {
	began := time.Now()
	store, err := cluster.Self[esv1.SecretStore](ctx, v) // The two kinds have one shape.
	if err != nil {
		return core.Next{}, err
	}
	if store == nil {
		r.Meter.Reconciled(ctx, v.Key, "", time.Since(began))
		return core.Retire(), nil
	}
	if foreign := r.Stores.foreign(v.Ref, store.Spec); foreign != "" {
		v.Count("left alone: " + foreign)
		r.Meter.Reconciled(ctx, v.Key, "", time.Since(began))
		return core.At(time.Now().Add(foreignInterval)), nil
	}

	outcome, next := r.examine(ctx, v, store.Spec)
	if cluster.Interrupted(ctx, outcome.failure) {
		return core.Next{}, cmp.Or(outcome.failure, ctx.Err())
	}
	if err := report(ctx, v, store, outcome); err != nil {
		return core.Next{}, err
	}
	r.Meter.Reconciled(ctx, v.Key, ready.Of(store.Status.Conditions).Status, time.Since(began))
	return next, outcome.failure
}

// examine judges a store, and says when to do so again.
func (r *Reconciler) examine(ctx context.Context, v *cluster.Visit, spec esv1.SecretStoreSpec) (verdict, core.Next) {
	interval, err := checkSpec(v.Ref.Kind, spec)
	if err != nil {
		return verdict{esv1.ReasonInvalidStoreConfiguration, err}, core.WaitForChange()
	}
	if v.Ref.Kind == Kind && len(spec.Conditions) > 0 {
		v.Warn(fmt.Sprintf("%s: %s", v.Ref, conditionsIgnored))
	}
	outcome := r.validate(ctx, v, &provider.Store{Ref: v.Ref, Spec: spec})
	if outcome.failure != nil {
		interval = min(interval, core.Backoff(v.Attempts+1))
	}
	return outcome, core.After(interval)
}

// checkSpec finds the faults that only an edit can cure, and gives the time between validations.
func checkSpec(kind cluster.Kind, spec esv1.SecretStoreSpec) (time.Duration, error) {
	interval, err := spec.RefreshInterval.Parse()
	if err != nil {
		return 0, fmt.Errorf("spec.refreshInterval: %w", err)
	}
	if interval < 0 {
		return 0, errors.New("spec.refreshInterval is negative: give the time between validations, or 0 for 5m")
	}
	if spec.RetrySettings != nil {
		if _, err := spec.RetrySettings.RetryInterval.Parse(); err != nil {
			return 0, fmt.Errorf("spec.retrySettings.retryInterval: %w", err)
		}
	}
	if kind == ClusterKind {
		if _, err := allows(spec.Conditions, "", nil); err != nil {
			return 0, err
		}
	}
	return cmp.Or(interval, defaultInterval), nil
}

// validate tries the store's credentials. A change to any that it reads wakes the record.
func (r *Reconciler) validate(ctx context.Context, v *cluster.Visit, store *provider.Store) verdict {
	p, err := r.Stores.Provider(store)
	if err != nil {
		return verdict{esv1.ReasonInvalidStoreConfiguration, err}
	}
	reader, err := p.Open(ctx, &provider.Access{Visit: v, Store: store, Namespace: store.Ref.Namespace, Since: v.Due, Tokens: r.Stores.Tokens})
	if err != nil {
		return verdictOf(summaryClient, err)
	}
	return verdictOf(summaryValidate, reader.Validate(ctx))
}

func verdictOf(summary string, err error) verdict {
	switch {
	case err == nil, errors.Is(err, provider.ErrReferent):
		return verdict{reason: esv1.ReasonValid}
	case errors.Is(err, provider.ErrUnverifiable):
		return verdict{reason: esv1.ReasonValidationUnknown}
	default:
		return verdict{esv1.ReasonInvalidProviderConfig, fmt.Errorf("%s: %w", summary, err)}
	}
}

// report writes the status and an event, if the verdict is news, and updates the store to match.
func report(ctx context.Context, v *cluster.Visit, store *esv1.SecretStore, outcome verdict) error {
	before, after := store.Status, statusAfter(store.Status, outcome)
	v.Report(ready.Report(after.Conditions))
	if err := cluster.SetStatus(ctx, v, store, before, after); err != nil {
		return err
	}
	store.Status = after
	if !slices.Equal(before.Conditions, after.Conditions) {
		v.Event(ctx, store, cluster.Event{
			Warning: outcome.reason != esv1.ReasonValid, Source: ready.EventSource,
			Reason: outcome.reason, Message: ready.Of(after.Conditions).Message,
		})
	}
	return nil
}

func statusAfter(status esv1.SecretStoreStatus, outcome verdict) esv1.SecretStoreStatus {
	if outcome.failure != nil {
		status.Conditions = ready.Set(status.Conditions, metav1.ConditionFalse, outcome.reason, outcome.failure.Error())
		return status
	}
	// lull only reads, but the field describes the provider, and a PushSecret controller may
	// be using the same store.
	status.Capabilities = cmp.Or(status.Capabilities, esv1.ReadWrite)
	if old := ready.Of(status.Conditions); old.Status == metav1.ConditionTrue && old.Reason == outcome.reason {
		return status // The operator's wording is no reason to write.
	}
	message := messageValid
	if outcome.reason == esv1.ReasonValidationUnknown {
		message = provider.ErrUnverifiable.Error()
	}
	status.Conditions = ready.Set(status.Conditions, metav1.ConditionTrue, outcome.reason, message)
	return status
}
