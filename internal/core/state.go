package core

import (
	"context"
	"fmt"

	"github.com/lullops/lull/internal/format"
)

// maxState leaves room in DynamoDB's 400 KB item for the rest of the record.
const maxState = 256 << 10

// State is a reconciler's durable memory of one object, stored as JSON with its format. Change
// Value freely: it is stored when the run ends, with or without an error. It must hold no secret.
type State[S any] struct {
	Value S
	// Found is false when nothing was on record for this object: it is new, it has been
	// recreated, or the record was lost.
	Found bool

	owner string
	run   *Run
}

// StateOwner is the UID of the object whose state is on record, if any. A reconciler that must
// settle the work of a deleted or recreated object first opens the state under this UID.
func (r *Run) StateOwner() string { return r.record.State.Owner }

// OpenState gives the state of the object with the given UID. Any other object's state is
// discarded, so a recreated object inherits nothing. One of a newer format is refused, and stays
// on record as it is.
func OpenState[S any](run *Run, uid string) (*State[S], error) {
	state := &State[S]{owner: uid, run: run}
	if stored := run.record.State; stored.Owner == uid && len(stored.Data) > 0 {
		var err error
		if state.Value, err = format.Decode[S](format.Memory, "the record of "+run.Key.String(), stored.Data); err != nil {
			return nil, err
		}
		state.Found = true
	}
	run.encodeState = state.encode
	return state, nil
}

// Save stores Value now. It fails with ErrLeaseLost if the record has another holder, so
// success is the licence for the effect that Value announces.
func (s *State[S]) Save(ctx context.Context) error {
	stored, err := s.encode()
	if err != nil {
		return err
	}
	if err := s.run.inv.Store.Save(ctx, s.run.Key, s.run.leaseForSave(), stored); err != nil {
		return fmt.Errorf("save the state of %s: %w", s.run.Key, err)
	}
	s.run.record.State = stored
	return nil
}

func (s *State[S]) encode() (StoredState, error) {
	data, err := format.Encode(format.Memory, s.Value)
	if err != nil {
		return StoredState{}, fmt.Errorf("encode the state of %s: %w", s.run.Key, err)
	}
	if len(data) > maxState {
		return StoredState{}, fmt.Errorf("the state of %s has %d bytes, over the limit of %d", s.run.Key, len(data), maxState)
	}
	return StoredState{Owner: s.owner, Data: data}, nil
}
