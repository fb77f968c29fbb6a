package terranetes

import (
	"context"
	"errors"
	"time"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine"
)

// explain tells a person why the engine started no run, and what to do.
func (p *pass) explain(err error) error {
	step := api.ConditionTerraformPlan
	switch {
	case p.deleting():
		step = api.ConditionReady
	case p.memory.Attempt.in(passed):
		step = api.ConditionTerraformApply
	}
	if untrusted, ok := errors.AsType[*engine.StateError](err); ok {
		return no(api.ConditionReady, api.ReasonActionRequired, "%s", untrusted.Advice(p.bucket)).blocks(core.Tick)
	}
	if locked, ok := errors.AsType[*engine.LockedError](err); ok {
		return no(step, api.ReasonWarning, "Waiting, since %v. If its holder is gone, release it with tofu force-unlock.", locked).blocks(core.Tick)
	}
	if tool, ok := errors.AsType[*engine.ToolError](err); ok && !errors.Is(err, context.Canceled) {
		return no(step, api.ReasonActionRequired, "The version of spec.terraformVersion, or the default one, cannot be had: %v", tool).blocks(5 * time.Minute)
	}
	if misplaced, ok := errors.AsType[*engine.PlacementError](err); ok {
		return no(api.ConditionReady, api.ReasonActionRequired, "Nothing runs, since %v", misplaced).blocks(5 * time.Minute)
	}
	if errors.Is(err, engine.ErrHeld) {
		return no(step, api.ReasonActionRequired, "%s", p.memory.Ledger.HoldPrompt()).blocks(0)
	}
	return err
}
