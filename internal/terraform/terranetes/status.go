package terranetes

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/ptr"
	"github.com/lullops/lull/internal/terraform/terranetes/blocker"
)

const defaultResync = 5 * time.Hour

// blockerIn returns nil for an error that is lull's failure and not the object's.
func blockerIn(err error) *blocker.Error {
	blocked, _ := errors.AsType[*blocker.Error](err)
	return blocked
}

// report is the one place that turns an error into a status.
func (p *pass) report(ctx context.Context, next core.Next, err error) (core.Next, error) {
	switch blocked := blockerIn(err); {
	case blocked != nil:
		if blocked.ProviderReady {
			p.set(providerReady)
		}
		p.showProblem(verdictOf(blocked))
		next, err = p.after(blocked.Retry), nil
	case cluster.Interrupted(ctx, err), apierrors.IsConflict(err):
		return core.Next{}, errors.Join(err, ctx.Err())
	case err != nil:
		p.set(no(api.ConditionReady, api.ReasonError, "lull met an error, and will try again").because(err.Error()))
		next = p.record.Retry()
	}
	if p.deleting() && !slices.Contains(p.object.Finalizers, api.Finalizer) {
		if len(p.object.Finalizers) == 0 {
			next = core.After(0) // It is gone, and the next pass retires its record.
		}
		p.tell(ctx, nil)
		return next, err
	}
	p.visit.Report(reportOf(p.status, &p.memory.Ledger))
	if writeErr := p.writeStatus(ctx); writeErr != nil {
		return core.Next{}, errors.Join(err, writeErr)
	}
	if err == nil && len(p.memory.Untold) > 0 {
		next = core.NextTick()
	}
	return next, err
}

// after is when to look again at a blocked object. A block may last for days, so
// only an invocation that lingers anyway stays up for it.
func (p *pass) after(retry time.Duration) core.Next {
	switch {
	case retry == 0:
		return p.resync()
	case retry <= core.Tick && p.visit.Cluster.Mode != core.ModeLinger:
		return core.NextTick()
	}
	return core.After(retry)
}

// resync is when to look at an object that only waits for a change.
func (p *pass) resync() core.Next { return core.At(p.resyncTime()) }

func (p *pass) resyncTime() time.Time {
	return p.engine.Now().Add(durationOr(p.settings.ResyncPeriod, defaultResync))
}

func (p *pass) writeStatus(ctx context.Context) error {
	before := p.object.Status
	after := stamped(before, p.status, p.object.Generation, metav1.NewTime(p.engine.Now()))
	if err := cluster.SetStatus(ctx, p.visit, p.object, before, after); err != nil {
		return err
	}
	p.tell(ctx, callsForAction(before, after))
	return nil
}

// stamped sets the times of what has changed, so that an idle pass writes nothing.
func stamped(before, after api.ConfigurationStatus, generation int64, now metav1.Time) api.ConfigurationStatus {
	after.Conditions = slices.Clone(after.Conditions)
	for i, c := range after.Conditions {
		if c.LastTransitionTime.IsZero() || c != find(before, c.Type) {
			after.Conditions[i].LastTransitionTime = now
		}
	}
	if equality.Semantic.DeepEqual(before, after) && ptr.OrZero(before.LastReconcile).Generation == generation {
		return after
	}
	after.LastReconcile = &api.Pass{Time: now, Generation: generation}
	if find(after, api.ConditionReady).Status == metav1.ConditionTrue {
		after.LastSuccess = after.LastReconcile
	}
	return after
}
