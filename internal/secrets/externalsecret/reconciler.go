// Package externalsecret keeps each ExternalSecret's Secret in step with its providers.
//
// A pass reads the object and its stores (reconciler.go, sources.go) and asks whether anything is
// due (converge.go). If so, it gathers and renders the values (refresh.go) and writes the Secret
// (write.go). The status comes last (report.go). freshness.go and desired.go only decide: they
// make no call.
package externalsecret

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/secrets/generator"
	"github.com/lullops/lull/internal/secrets/meter"
	"github.com/lullops/lull/internal/secrets/provider/batch"
	"github.com/lullops/lull/internal/secrets/store"
)

// Kind is the kind that Reconciler serves.
var Kind = cluster.Kind{Group: esv1.Group, Name: esv1.KindExternalSecret}

// Reconciler lasts for one invocation.
type Reconciler struct {
	Stores     *store.Stores
	Generators *generator.Generators
	Profile    Profile
	Meter      *meter.Meter
	Crowd      *batch.Crowd
}

// sync is one pass over one ExternalSecret.
type sync struct {
	target
	visit   *cluster.Visit
	state   *core.State[state]
	sources *sources
	meter   *meter.Meter
	began   time.Time

	// secret is nil if there is none, or if it has not been read.
	secret     *corev1.Secret
	secretRead bool
	// writing is what the pass last tried to make of the Secret.
	writing *corev1.Secret
	// status is what will be written, and attempted whether the providers were asked.
	status    esv1.ExternalSecretStatus
	attempted bool
	// refreshedFrom is the sources' version, once a refresh has succeeded.
	refreshedFrom string
}

// Reconcile is for cluster.Served.
func (r *Reconciler) Reconcile(ctx context.Context, v *cluster.Visit) (core.Next, error) {
	defer r.Crowd.Join(v.Backlog)()
	began := time.Now()
	es, err := cluster.Self[esv1.ExternalSecret](ctx, v)
	if err != nil {
		return core.Next{}, err
	}
	if es == nil {
		r.Meter.Reconciled(ctx, v.Key, "", time.Since(began))
		return core.Retire(), nil
	}
	s, err := r.newSync(v, es, began)
	if err != nil {
		return core.Next{}, err
	}
	if err := v.DeclareSpecs(ctx, slices.DeleteFunc(s.sources.storeRefs(), r.Stores.SwitchedOff)); err != nil {
		return core.Next{}, err
	}

	foreign, err := s.sources.load(ctx)
	switch {
	case foreign != "":
		v.Count("left alone: " + foreign)
		r.Meter.Reconciled(ctx, v.Key, "", time.Since(began))
		return core.WaitForChange(), nil
	case es.DeletionTimestamp != nil && !errors.Is(err, core.ErrUnreachable): // A store that cannot be read must not block a deletion.
		return core.Next{}, s.finalize(ctx)
	case err != nil:
		return s.report(ctx, core.Next{}, fail(summaryProvider, err))
	}
	next, err := s.converge(ctx)
	return s.report(ctx, next, err)
}

func (r *Reconciler) newSync(v *cluster.Visit, es *esv1.ExternalSecret, began time.Time) (s *sync, err error) {
	applyDefaults(es)
	s = &sync{
		target:  target{es: es, profile: r.Profile.orFor(es.APIVersion)},
		visit:   v,
		sources: newSources(r, v, &es.Spec),
		began:   began,
		meter:   r.Meter,
		status:  es.Status,
	}
	s.state, err = core.OpenState[state](v.Run, string(es.UID))
	return s, err
}

func (s *sync) secretRef() cluster.Ref {
	return cluster.Secrets.Named(s.es.Namespace, s.es.Spec.Target.Name)
}

func (s *sync) readSecret(ctx context.Context) (err error) {
	if s.secretRead {
		return nil
	}
	if s.secret, err = cluster.Read[corev1.Secret](ctx, s.visit, s.secretRef()); err != nil {
		return fail(summaryUpdate, err)
	}
	s.secretRead = true
	return nil
}
