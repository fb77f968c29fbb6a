package flux

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/depends"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/flux/inputs"
	"github.com/lullops/lull/internal/terraform/flux/planstore"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// deletionInputs marks the origin of the runs that destroy a deleted object's resources.
const deletionInputs = "deletion"

// finalize lets a deleted object go, once nothing depends on it and any destroy
// is done. Its state stays.
func (p *pass) finalize(ctx context.Context) (core.Next, error) {
	if !slices.Contains(p.object.Finalizers, tofu.Finalizer) {
		return core.WaitForChange(), depends.Blockers(ctx, p.visit, p.object)
	}
	if err := depends.Blockers(ctx, p.visit, p.object); err != nil {
		return core.Next{}, err
	}
	switch spec := &p.object.Spec; {
	case !spec.DestroyResourcesOnDeletion, p.destroyed():
	case spec.PlanOnly:
		p.warn(ctx, ReasonDestroySkipped, "Nothing is destroyed, since spec.planOnly is set")
	default:
		if next, err := p.destroy(ctx); err != nil || !p.destroyed() {
			return next, err
		}
	}
	if err := errors.Join(planstore.Remove(ctx, p.visit, p.object), p.removeOutputs(ctx)); err != nil {
		return core.Next{}, err
	}
	if err := depends.Release(ctx, p.visit, p.object); err != nil {
		return core.Next{}, err
	}
	return core.Next{}, p.visit.SetFinalizer(ctx, Terraforms, p.object, tofu.Finalizer, false)
}

func (p *pass) destroyed() bool {
	last := p.memory.Last
	return last.is(succeeded) && last.Origin.Inputs == deletionInputs
}

// destroy takes the destroy one step further. It needs no approval, and is
// retried until it works.
func (p *pass) destroy(ctx context.Context) (core.Next, error) {
	want, _ := p.newDesired(auto) // A malformed interval must not block a deletion.
	want.maxFailures = 0
	request, missing := p.destroyRequest(ctx)
	if missing != nil && faultIn(missing) == nil {
		return core.Next{}, missing
	}
	status := &p.memory.Status
	request.Module.Options.Destroy = true
	request.Origin = engine.Origin{Revision: cmp.Or(status.LastAppliedRevision, status.LastAttemptedRevision), Generation: p.object.Generation, Inputs: deletionInputs}
	want.Request = request

	empty, err := p.nothingToDestroy(ctx, request, missing != nil)
	switch {
	case err != nil:
		return p.refuse(ctx, want, p.memory.Last, err)
	case empty:
		if hold := p.memory.Ledger.Hold; hold != nil {
			p.warn(ctx, ReasonApplyOutcomeUnknown, hold.Describe())
		}
		p.acceptEmptyPlan(want)
		return core.Next{}, nil
	case p.object.Spec.Suspend:
		p.suspend()
		return core.Next{}, fault.Stall(ReasonSuspended, "Deletion waits: spec.suspend keeps the destroy from starting. Unset it, or unset spec.destroyResourcesOnDeletion to keep the resources.")
	case missing != nil:
		return retryFault(missing, want.schedule), missing
	}
	return p.advance(ctx, want)
}

// destroyRequest gives what was last applied. Every second retry takes the
// present source and inputs if they are there and name the same state, since a
// password may have changed. With a fault, the request has only a State.
func (p *pass) destroyRequest(ctx context.Context) (engine.Request, error) {
	kept, err := p.runs.LastApplied(ctx)
	if err != nil {
		return engine.Request{}, err
	}
	if m := p.memory; kept != nil && (m.Counted.Inputs != deletionInputs || m.Status.ReconciliationFailures%2 == 0) {
		return *kept, nil
	}
	present, err := p.request(ctx)
	switch {
	case kept != nil && (err != nil || !sameState(*kept, present)):
		return *kept, nil
	case err != nil:
		return engine.Request{State: inputs.StateRef(p.object)}, err
	}
	return present, nil
}

func sameState(a, b engine.Request) bool {
	x, y := ptr.OrZero(a.Module.Backend), ptr.OrZero(b.Module.Backend)
	return a.State.String() == b.State.String() && a.StateRef().External == b.StateRef().External &&
		x.Override == y.Override && maps.Equal(x.Config, y.Config)
}

// nothingToDestroy reports whether a destroy would certainly find nothing. Only
// tofu can read an external state, so without a module to run, the status must
// show that no apply was ever tried.
func (p *pass) nothingToDestroy(ctx context.Context, request engine.Request, unresolved bool) (bool, error) {
	if unresolved && mayBeExternal(&p.object.Spec) {
		return p.condition(tofu.ConditionApply).Type == "" && p.memory.Status.LastAppliedRevision == "", nil
	}
	return p.runs.IsEmpty(ctx, request.StateRef())
}

func mayBeExternal(spec *tofu.TerraformSpec) bool {
	backend := ptr.OrZero(spec.BackendConfig)
	return spec.Cloud != nil || backend.Disable || backend.CustomConfiguration != "" || backend.ConfigPath != "" || len(spec.BackendConfigsFrom) > 0
}
