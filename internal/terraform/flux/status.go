package flux

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/fault"
)

// report is the one place that turns an error into a status.
func (p *pass) report(ctx context.Context, next core.Next, err error) (core.Next, error) {
	switch problem := faultIn(err); {
	case problem != nil:
		// It is the object's failure and not lull's, so core does not back off from it.
		p.setReady(no(problem.Reason, problem.Message))
		if err = nil; problem.Stalled {
			p.stall(problem.Reason, problem.Message)
		}
	case cluster.Interrupted(ctx, err), apierrors.IsConflict(err):
		return core.Next{}, errors.Join(err, ctx.Err())
	case err != nil:
		p.setReady(no(tofu.ReasonReconciliationFailed, err.Error()))
		next = p.record.Retry()
	}
	if p.object.DeletionTimestamp != nil && len(p.object.Finalizers) == 0 {
		return core.After(0), err // It is gone, and the next pass retires its record.
	}
	p.visit.Report(reportOf(p.memory, p.condition(tofu.ConditionReady), &p.object.Spec))
	if writeErr := p.writeStatus(ctx); writeErr != nil {
		return core.Next{}, errors.Join(err, writeErr)
	}
	return next, err
}

func (p *pass) writeStatus(ctx context.Context) error {
	before := p.shownReady()
	status := p.memory.Status
	status.ObservedGeneration, status.Conditions = p.object.Generation, slices.Clone(status.Conditions)
	if p.object.Spec.EnableInventory {
		status.Inventory = p.inventory
	}
	if err := cluster.SetStatus(ctx, p.visit, p.object, p.object.Status, status); err != nil {
		return err
	}
	p.object.Status = status
	switch ready := p.condition(tofu.ConditionReady); {
	case ready.Status != metav1.ConditionFalse, ready.Reason == before.Reason && ready.Message == before.Message:
	case ready.Reason == tofu.ReasonDependencyNotReady:
		p.inform(ctx, ready.Reason, ready.Message)
	default:
		p.warn(ctx, ready.Reason, ready.Message)
	}
	return nil
}

func (p *pass) warn(ctx context.Context, reason, message string) {
	p.visit.Event(ctx, p.object, cluster.Event{Warning: true, Reason: reason, Message: engine.Printable(message)})
}

func (p *pass) inform(ctx context.Context, reason, message string) {
	p.visit.Event(ctx, p.object, cluster.Event{Reason: reason, Message: engine.Printable(message)})
}

// faultIn returns nil for an error that is lull's failure and not the object's.
func faultIn(err error) *fault.Error {
	problem, _ := errors.AsType[*fault.Error](err)
	return problem
}
