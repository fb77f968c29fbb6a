package flux

import (
	"context"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/core"
)

// hasLooseEnds reports whether a halted object has a run to settle, or still shows one. Any other
// is left alone, or its status would claim a generation that nothing has looked at.
func (p *pass) hasLooseEnds() bool {
	return p.memory.Ledger.Open != nil || p.shownReady().Reason == tofu.ReasonProgressing
}

// halt ends a pass that has settled the last run, and may start no other.
func (p *pass) halt(ctx context.Context) (core.Next, error) {
	ready := unknown(ReasonSuspended, "No run starts while lull is paused here")
	if last := p.memory.Last; last != nil && last.Origin.Generation == p.object.Generation {
		ready = last.Ready
	}
	if p.object.DeletionTimestamp == nil {
		if err := p.finishApply(ctx); err != nil {
			return core.Next{}, err
		}
	}
	p.setReady(ready)
	p.remove(tofu.ConditionReconciling)
	return core.WaitForChange(), nil
}

// suspend drops a saved plan, which would be of any age by the time of resuming.
// Its id stays, and is good for the next plan if that has the same changes.
func (p *pass) suspend() {
	p.memory.Ledger.Plan, p.memory.Unreviewed = nil, nil
	if p.condition(tofu.ConditionReconciling).Type != "" {
		p.setReady(unknown(ReasonSuspended, "No run starts while spec.suspend is set"))
		p.remove(tofu.ConditionReconciling)
	}
}

// finishApply writes the outputs of an apply that was under way when the object
// was suspended. Their readers would otherwise keep values that no longer work.
func (p *pass) finishApply(ctx context.Context) error {
	if !p.memory.OutputsDue {
		return nil
	}
	if err := p.checkOutputs(); err != nil {
		return err
	}
	var want desired
	want.Module.Options.Destroy = p.object.Spec.Destroy
	_, err := p.showState(ctx, want)
	p.memory.OutputsDue = err != nil
	return err
}
