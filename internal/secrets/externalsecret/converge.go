package externalsecret

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/secrets/generator"
	"github.com/lullops/lull/internal/secrets/marks"
	"github.com/lullops/lull/internal/secrets/ready"
	"github.com/lullops/lull/internal/secrets/window"
)

// converge refreshes the Secret if that is due or it has been tampered with.
func (s *sync) converge(ctx context.Context) (next core.Next, err error) {
	if err := validate(&s.es.Spec); err != nil {
		return next, &failure{summary: summaryInvalid, cause: err, permanent: true}
	}
	if err := s.prepare(ctx); err != nil {
		return next, err
	}
	switch {
	case s.isSealed():
		return core.WaitForChange(), nil
	case s.wasWritten():
		err = s.resume(ctx)
	case s.mustRefresh():
		err = s.refresh(ctx)
	case ready.Of(s.status.Conditions).Status != metav1.ConditionTrue && !s.freshness().heldBack(s.began):
		s.succeed(esv1.ReasonSecretSynced, messageSynced) // Whatever failed is no longer asked for.
	}
	if err != nil {
		return next, err
	}
	if s.state.Value.Sources == "" {
		s.state.Value.Sources = s.sources.version()
	}
	return s.freshness().next(time.Now()), nil
}

func (s *sync) mustRefresh() bool {
	return s.freshness().due(s.began) || s.needsRepair(s.secret) || s.hasNewHost()
}

// prepare does what must come before the providers are read.
func (s *sync) prepare(ctx context.Context) error {
	subjects := []core.Subject{s.visit.Subject(s.secretRef())}
	if s.freshness().followsEvents() {
		subjects = append(subjects, s.sources.subjects()...)
	}
	if err := s.visit.Watch(ctx, subjects...); err != nil {
		return err
	}
	if s.es.Spec.Target.DeletionPolicy == esv1.DeletionDelete {
		if err := s.visit.SetFinalizer(ctx, Kind, s.es, esv1.FinalizerExternalSecret, true); err != nil {
			return err
		}
	}
	// The Secret is read before its sources and written on that version, so a holder that was
	// frozen cannot put back an old value. A first sync saves the read: a create is as safe.
	first := len(s.status.Conditions) == 0 && s.status.SyncedResourceVersion == "" && s.visit.Attempts == 0 && !s.visit.Recovered
	if !first || s.policy() != esv1.CreationOwner && s.policy() != esv1.CreationOrphan {
		if err := s.readSecret(ctx); err != nil {
			return err
		}
	}
	s.sources.loadTemplates(ctx)
	return nil
}

// isSealed reports whether an immutable Secret has been written, which is the end of it.
func (s *sync) isSealed() bool {
	return s.es.Spec.Target.Immutable && s.secret != nil && ready.Of(s.status.Conditions).Reason == esv1.ReasonSecretSynced
}

// wasWritten reports whether a pass that was cut short got its generated values into the Secret.
func (s *sync) wasWritten() bool {
	writing := s.state.Value.Writing
	return writing != nil && s.secret != nil && writing.Seal == seal(s.secret.Data, []byte(s.version()))
}

// resume finishes such a pass. What has changed since then still needs a refresh of its own.
func (s *sync) resume(ctx context.Context) error {
	if err := s.conclude(ctx, s.state.Value.Writing.Began); err != nil {
		return err
	}
	if f := s.freshness(); f.rotates || !f.due(s.began) {
		return nil
	}
	s.refreshedFrom = "" // The Secret was not made from the sources as they are now.
	return s.refresh(ctx)
}

// hasNewHost reports whether the Secret to merge into has appeared or been replaced.
func (s *sync) hasNewHost() bool {
	if !s.merges() || s.secret == nil {
		return false
	}
	known := s.state.Value.Merged
	return known != "" && known != s.secret.UID || ready.Of(s.status.Conditions).Reason == esv1.ReasonSecretMissing
}

func (s *sync) version() string {
	digest := marks.VersionDigest(s.status.SyncedResourceVersion, s.profile.digest())
	return digest.Version(s.es.Generation, s.es.Labels, s.es.Annotations)
}

func (s *sync) freshness() freshness {
	interval, _ := s.es.Spec.RefreshInterval.ParseOr(esv1.DefaultRefreshInterval) // It has been validated.
	windows, _ := window.Parse(s.es.Spec.SyncWindows)                             // A refresh reports the bad ones.
	f := freshness{
		profile:      s.profile,
		policy:       s.es.Spec.RefreshPolicy,
		interval:     interval,
		windows:      windows,
		synced:       s.status.SyncedResourceVersion != "",
		edited:       s.status.SyncedResourceVersion != s.version(),
		refreshed:    s.status.RefreshTime.Time,
		reconfigured: s.state.Value.Sources != "" && s.state.Value.Sources != s.sources.version(),
		announced:    s.visit.Requested() || slices.ContainsFunc(s.sources.subjects(), s.wokeUs),
		generates:    len(s.sources.generators) > 0,
		rotates:      s.sources.anyGenerator((*generator.Found).Rotates),
	}
	if exact := s.state.Value.Refreshed; exact.Unix() == f.refreshed.Unix() {
		f.refreshed = exact
	}
	return f
}

func (s *sync) wokeUs(subject core.Subject) bool {
	_, woke := s.visit.Causes()[subject]
	return woke
}
