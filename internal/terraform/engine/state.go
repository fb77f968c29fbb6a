package engine

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
)

// State is a state file and what a status says of it.
type State struct {
	// Data holds secret values.
	Data    []byte
	Lineage string
	// Resources counts the instances of managed resources.
	Resources int
	// Inventory is a digest of what those are, whatever their addresses and the lineage.
	Inventory        string
	TerraformVersion string
}

// State returns a state, or nil if there is none. For a backend that is tofu's
// own, it is the copy from the last good apply or empty plan, which is made
// only if the Module's Backend has KeepCopy.
func (s *Session) State(ctx context.Context, ref StateRef) (*State, error) {
	data, err := s.stateFile(ctx, ref)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	state, err := ParseState(data)
	if err != nil {
		return nil, fmt.Errorf("state %s: %w", ref, err)
	}
	return state, nil
}

// ParseState describes a state file. Its error is ErrUnreadable.
func ParseState(data []byte) (*State, error) {
	var file struct {
		Lineage          string `json:"lineage"`
		TerraformVersion string `json:"terraform_version"`
		Resources        []struct {
			Mode      string     `json:"mode"`
			Type      string     `json:"type"`
			Instances []instance `json:"instances"`
		} `json:"resources"`
	}
	if json.Unmarshal(data, &file) != nil {
		return nil, ErrUnreadable
	}
	state := &State{Data: data, Lineage: file.Lineage, TerraformVersion: clip(file.TerraformVersion, maxAddress)}
	var identities []string
	for _, resource := range file.Resources {
		if resource.Mode == "managed" {
			for _, instance := range resource.Instances {
				identities = append(identities, resource.Type+" "+instance.identity)
			}
		}
	}
	slices.Sort(identities)
	state.Resources, state.Inventory = len(identities), job.Digest([]byte(strings.Join(identities, "\n")))
	return state, nil
}

// instance keeps no attributes, which together would be a second copy of the state.
type instance struct {
	// identity is its id and ARN or, if it has no id, all of its attributes.
	identity string
}

func (i *instance) UnmarshalJSON(data []byte) error {
	var whole struct {
		Attributes map[string]json.RawMessage `json:"attributes"`
	}
	if err := json.Unmarshal(data, &whole); err != nil {
		return err
	}
	telling := whole.Attributes
	if id := telling["id"]; len(id) > 0 && string(id) != "null" {
		telling = map[string]json.RawMessage{"id": id, "arn": telling["arn"]}
	}
	text, err := json.Marshal(telling)
	i.identity = string(text)
	return err
}

func (s *Session) stateFile(ctx context.Context, ref StateRef) ([]byte, error) {
	if !ref.External {
		data, _, err := s.trustedState(ctx, ref)
		return data, err
	}
	pulled, err := s.Store.Get(ctx, s.Owner.keptKey(keptState), job.MaxState)
	if errors.Is(err, blob.ErrNotFound) {
		return nil, nil
	}
	return pulled.Data, err
}

// PlannedFrom returns what the last plan found in a backend that is tofu's own
// and has KeepCopy. With no state there, it is the zero State. It is nil if that
// cannot be told, as with an encrypted plan.
func (s *Session) PlannedFrom(ctx context.Context) (*State, error) {
	if s.Ledger.Review == nil {
		return nil, ErrStalePlan
	}
	name, saved := job.PulledKey, s.Ledger.Plan != nil
	if saved {
		name = job.PlanKey
	}
	data, err := s.PlanFile(ctx, s.Ledger.Review.RunID, name)
	switch {
	case errors.Is(err, blob.ErrTooLarge):
		return nil, nil
	case errors.Is(err, blob.ErrNotFound) && saved:
		return nil, ErrStalePlan
	case err != nil && !errors.Is(err, blob.ErrNotFound):
		return nil, err
	case saved:
		data = stateInPlan(data)
	case len(bytes.TrimSpace(data)) == 0:
		return &State{}, nil
	}
	state, _ := ParseState(data) // What cannot be read tells nothing.
	return state, nil
}

// stateInPlan returns the state that a plan file starts from, or nil.
func stateInPlan(plan []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(plan), int64(len(plan)))
	if err != nil {
		return nil
	}
	file, err := archive.Open("tfstate")
	if err != nil {
		return nil
	}
	defer file.Close()
	state, _ := io.ReadAll(io.LimitReader(file, maxPlanFile)) // A part of it is no JSON.
	return state
}
