package flux

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// mayUnlock reports whether the object asks for a lock to be broken.
func mayUnlock(spec *tofu.TerraformSpec, id string) bool {
	state := ptr.OrZero(spec.TFState)
	return state.ForceUnlock == tofu.ForceUnlockAuto || state.ForceUnlock == tofu.ForceUnlockYes && state.LockIdentifier == id
}

// meetLock deals with the lock of a managed state that kept a step from
// starting: it breaks the lock and starts the step, or returns a fault.
func (p *pass) meetLock(ctx context.Context, want desired, step action, locked *engine.LockedError) error {
	id, reason := locked.Holder.ID, tofu.ReasonTFExecPlanFailed
	if step == apply {
		reason = tofu.ReasonTFExecApplyFailed
	}
	p.noteLock(id)
	if !mayUnlock(&p.object.Spec, id) {
		return fault.New(reason, "error acquiring the lock of %s: %v", want.State, locked)
	}
	err := p.forceUnlock(ctx, want, id)
	if errors.Is(err, engine.ErrLiveLock) {
		return fault.New(reason, "error acquiring the lock of %s: %v, and it is not broken, since %v", want.State, locked, err)
	}
	if err != nil {
		return err
	}
	return p.start(ctx, want, step)
}

// unlockExternal has the next run break the lock that tofu met in the last.
func (p *pass) unlockExternal(ctx context.Context, want desired) error {
	id := p.memory.Status.Lock.Pending
	if want.StateRef().External && p.condition(tofu.ConditionStateLocked).Status == metav1.ConditionTrue && mayUnlock(&p.object.Spec, id) {
		return p.forceUnlock(ctx, want, id)
	}
	return nil
}

func (p *pass) forceUnlock(ctx context.Context, want desired, id string) error {
	if err := p.runs.ForceUnlock(ctx, want.StateRef(), id); err != nil {
		return err
	}
	p.noteUnlock(ctx, id)
	return nil
}

func (p *pass) noteUnlock(ctx context.Context, id string) {
	message := "Terraform Force Unlock with Lock Identifier: " + id
	p.set(tofu.ConditionStateLocked, no(tofu.ReasonForceUnlock, message))
	p.warn(ctx, tofu.ReasonForceUnlock, message)
}

// noteLock shows the lock that keeps runs from working.
func (p *pass) noteLock(id string) {
	if lock := &p.memory.Status.Lock; lock.Pending != id {
		*lock = tofu.LockStatus{Pending: id, LastApplied: lock.Pending}
	}
	p.set(tofu.ConditionStateLocked, yes(tofu.ReasonLockHeld, "Terraform Locked with Lock Identifier: "+id))
}

func (p *pass) noteNoLock() {
	p.memory.Status.Lock = tofu.LockStatus{}
	p.remove(tofu.ConditionStateLocked)
}
