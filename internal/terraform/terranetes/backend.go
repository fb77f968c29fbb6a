package terranetes

import (
	"context"
	"errors"
	"fmt"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// checkBackend keeps a backend template that has come or gone from making a
// plan start from an empty state, and create everything a second time.
func (p *pass) checkBackend(ctx context.Context, want desired) error {
	kept, err := p.runs.LastApplied(ctx)
	if kept == nil || kept.StateRef().External == want.StateRef().External {
		return err
	}
	// The count misses what a failed apply made in another backend.
	if !kept.StateRef().External && p.status.Resources != nil && *p.status.Resources == 0 {
		return nil
	}
	token := job.Digest([]byte(kept.Origin.Inputs + "/" + string(p.object.UID)))[:12]
	if p.runs.AcceptState == token {
		return nil
	}
	return no(api.ConditionReady, api.ReasonActionRequired,
		"A backend template was added or removed since the last apply, and lull moves no state. Undo that, or move the state and annotate this object with %s=%s.",
		engine.AnnotationAcceptState, token).blocks(0)
}

// stateMark tells one state in a templated backend from another.
type stateMark struct {
	Lineage   string `json:"lineage,omitempty"`
	Resources int    `json:"resources,omitempty"`
	Inventory string `json:"inventory,omitempty"`
}

func markOf(state *engine.State) *stateMark {
	s := ptr.OrZero(state)
	return &stateMark{Lineage: cluster.Truncate(s.Lineage, maxToken), Resources: s.Resources, Inventory: s.Inventory}
}

// leadsTo reports whether found can be taken for the same state. tofu may give a
// state a new lineage as it moves it, so the same resources count too. A state
// that did not exist yet can only be recognized by its place.
func (known stateMark) leadsTo(found stateMark, samePlace bool) bool {
	switch {
	case known.Lineage != "" && found.Lineage == known.Lineage:
		return true
	case found.Resources == 0:
		return known.Resources == 0
	case known.Lineage == "":
		return samePlace
	}
	return found.Inventory == known.Inventory
}

// checkPlannedState holds a plan that found another state than this object's in a
// templated backend. From an empty one, everything would be created a second time,
// or a destroy would destroy nothing. From someone else's, their resources would go.
func (p *pass) checkPlannedState(ctx context.Context, want desired) error {
	a := &p.memory.Attempt
	if !want.StateRef().External || a.Found != nil {
		return nil
	}
	planned, err := p.runs.PlannedFrom(ctx)
	if planned == nil {
		return err
	}
	known, samePlace, err := p.knownState(ctx, want)
	if err != nil {
		return err
	}
	found := markOf(planned)
	// It names both states, so that one left on the object excuses no later edit.
	token := job.Digest(fmt.Append(nil, known, *found))[:12]
	if known.leadsTo(*found, samePlace) || p.runs.AcceptState == token {
		a.Found = found
		return nil
	}
	if a.Destroy && !a.Astray {
		p.memory.FailedDestroys++ // Or no retry would ever use a mended template.
	}
	a.Astray = true
	what := "an empty state where the backend template points, but this object has resources"
	if found.Resources > 0 {
		what = fmt.Sprintf("another state where the backend template points: it has lineage %q and other resources than this object's, which an apply could destroy", found.Lineage)
	}
	return no(api.ConditionReady, api.ReasonActionRequired,
		"The plan found %s. Mend the template, or move the state and set %s. To go on from the state that was found, annotate this object with %s=%s.",
		what, api.AnnotationRetry, engine.AnnotationAcceptState, token).blocks(0)
}

// knownState gives the state that the object last went on from, and says whether
// the backend is that of the last apply. Before the first, any backend is.
func (p *pass) knownState(ctx context.Context, want desired) (known stateMark, samePlace bool, err error) {
	kept, err := p.runs.LastApplied(ctx)
	if err != nil {
		return known, false, err
	}
	samePlace = kept == nil || ptr.OrZero(kept.Module.Backend).Override == ptr.OrZero(want.Module.Backend).Override
	if followed := p.memory.Followed; followed != nil {
		return *followed, samePlace, nil
	}
	stored, err := p.runs.Backend(p.defaultState()).Read(ctx)
	if err != nil && !errors.Is(err, engine.ErrUnreadable) {
		return known, false, err
	}
	copied, _ := engine.ParseState(stored.Data) // What is no state has no lineage.
	return *markOf(copied), samePlace, nil
}
