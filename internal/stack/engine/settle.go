package engine

import "context"

// settle learns by reading how a node's open operation, or else its failed create, turned out,
// and ends it if it is over. It returns the node's object if there is one.
func (r *run[M]) settle(ctx context.Context, name string) (*Object[M], error) {
	entry := r.journal.get(name)
	op := entry.Open
	if op == nil {
		op = entry.Attempt
	}
	found, err := r.read(ctx, op.Identity)
	if err != nil {
		return nil, err
	}
	if op.Action == Create {
		return r.settleCreate(ctx, name, op, found)
	}
	if found != nil && found.ID != op.OldID {
		found = nil
	}
	switch {
	case op.Action == Delete && found == nil && op.Replacing:
		return nil, r.succeed(ctx, name, entry.marked().Record)
	case op.Action == Delete && found == nil:
		return nil, r.journal.commit(ctx, nil, name)
	case op.Action == Delete && found.Terminating:
		w := terminating(op.Identity, found)
		w.since = op.Began
		return found, w
	default:
		// An update that did take effect shows as no difference.
		return found, r.fail(ctx, name)
	}
}

func (r *run[M]) settleCreate(ctx context.Context, name string, op *Operation, found *Object[M]) (*Object[M], error) {
	if found != nil && !isForeign(found, op) {
		// The tag, not the spec, says what the object was made from.
		return found, r.succeed(ctx, name, op.made(found.ID, *found.Tag))
	}
	if err := r.fail(ctx, name); err != nil || found == nil {
		return nil, err
	}
	return nil, conflict(op.Identity)
}
