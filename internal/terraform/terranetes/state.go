package terranetes

import (
	"context"
	"errors"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/ptr"
	"github.com/lullops/lull/internal/terraform/terranetes/inputs"
)

// showState brings the counts, the state's copy and the connection Secret up to date.
func (p *pass) showState(ctx context.Context, want desired) error {
	state, err := p.countResources(ctx, want)
	if err != nil {
		return err
	}
	// Without an apply there need be no state: the module declares nothing.
	if state == nil && p.memory.Attempt.Changes {
		return no(api.ConditionReady, api.ReasonError, "The plan was applied, but there is no state. Restore it, or set %s to plan from an empty one.", api.AnnotationRetry).
			because("no state was found after the apply").blocks(0)
	}
	if p.memory.Followed = nil; want.StateRef().External {
		p.memory.Followed = markOf(state)
		if err := p.copyState(ctx, want.State, state); err != nil {
			return err
		}
	}
	return p.writeConnectionSecret(ctx)
}

func (p *pass) countResources(ctx context.Context, want desired) (*engine.State, error) {
	state, err := p.runs.State(ctx, want.StateRef())
	if err == nil {
		p.status.Resources, p.status.TerraformVersion = new(ptr.OrZero(state).Resources), ptr.OrZero(state).TerraformVersion
	}
	return state, err
}

// copyState keeps a copy of another backend's state in the state Secret, as
// terranetes does. It writes only over an earlier version of the same state.
func (p *pass) copyState(ctx context.Context, ref engine.StateRef, state *engine.State) error {
	version, unreadable := job.IdentifyState(ptr.OrZero(state).Data)
	if unreadable != nil {
		return nil //nolint:nilerr // There is nothing to copy.
	}
	backend := p.runs.Backend(ref)
	stored, err := backend.Read(ctx)
	if err == nil {
		copied, _ := job.IdentifyState(stored.Data) // What is no state has no lineage.
		if stored.Data == nil || copied.Lineage == version.Lineage && copied.Serial < version.Serial {
			err = backend.Write(ctx, state.Data, stored.Version, p.runs.Save)
		}
	}
	if errors.Is(err, engine.ErrUnreadable) || errors.Is(err, engine.ErrBackendGone) {
		return nil
	}
	return err
}

// defaultState is where terranetes keeps the state, or its copy of it.
func (p *pass) defaultState() engine.StateRef {
	return inputs.StateRef(p.visit.Cluster.TerranetesHome(), p.object)
}
