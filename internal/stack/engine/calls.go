package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
)

// begin makes an operation durable. No Begin, no call.
func (r *run[M]) begin(ctx context.Context, name string, entry Entry, op Operation) error {
	op.Seq, op.Began = r.journal.nextSeq(), r.now()
	entry.Open, entry.Attempt = &op, nil
	return r.journal.put(ctx, name, entry)
}

// succeed ends the open operation and rewrites the record, in one write.
func (r *run[M]) succeed(ctx context.Context, name string, record *Record) error {
	entry := r.journal.get(name)
	entry.Record, entry.Open, entry.Attempt = record, nil, nil
	return r.journal.put(ctx, name, entry)
}

// fail ends the open operation and leaves the record alone.
func (r *run[M]) fail(ctx context.Context, name string) error {
	entry := r.journal.get(name)
	if entry.Open == nil {
		return nil
	}
	if entry.Open.Action == Create {
		entry.Attempt = entry.Open
	}
	entry.Open = nil
	return r.journal.put(ctx, name, entry)
}

// callFailed ends the operation if the error is definite. Otherwise it stays open.
func (r *run[M]) callFailed(ctx context.Context, name, verb string, id Identity, err error) error {
	if _, definite := errors.AsType[*Refusal](err); definite {
		if err := r.fail(ctx, name); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s %s: %w", verb, id, err)
}

// create makes the object of a node whose recorded one, if any, is known to be gone.
func (r *run[M]) create(ctx context.Context, n *Node, want Desired[M]) error {
	entry := r.journal.get(n.Name).marked()
	entry.Dependencies, entry.Protect, entry.Retain = n.Dependencies, n.Protect, n.Retain
	op := Operation{Action: Create, Identity: want.Identity, Token: rand.Text(), Replacing: entry.Record != nil}
	if entry.Attempt != nil && entry.Attempt.Identity == want.Identity {
		op.Token = entry.Attempt.Token
	}
	if r.Position != nil {
		var err error
		if op.Since, err = r.Position(ctx, want.Identity); err != nil {
			return fmt.Errorf("prepare to create %s: %w", want.Identity, err)
		}
	}
	if err := r.begin(ctx, n.Name, entry, op); err != nil {
		return err
	}
	tag := tagOf(n, op.Token, want)
	live, err := r.Provider.Create(ctx, want, tag)
	if errors.Is(err, ErrExists) {
		return r.nameTaken(ctx, n, tag)
	}
	if err != nil {
		return r.callFailed(ctx, n.Name, "create", want.Identity, err)
	}
	r.moved.Store(true)
	if err := r.succeed(ctx, n.Name, op.made(live.ID, tag)); err != nil {
		return err
	}
	return r.judge(ctx, n, live)
}

// made is the record of the object that a create has made.
func (op *Operation) made(id string, tag Tag) *Record {
	record := recordOf(op.Identity, id, tag)
	record.Since = op.Since
	return record
}

// nameTaken settles a create that found an object, which an earlier attempt may have made.
func (r *run[M]) nameTaken(ctx context.Context, n *Node, tag Tag) error {
	live, err := r.settle(ctx, n.Name)
	switch {
	case err != nil:
		return err
	case live == nil:
		return errors.New("an object had the name a moment ago")
	case !live.Tag.equal(tag):
		r.again.Store(true)
		return &wait{phase: PhaseWaiting, reason: ReasonNotReady, message: "its object was made from an earlier spec"}
	default:
		return r.judge(ctx, n, live)
	}
}

func (r *run[M]) update(ctx context.Context, n *Node, want Desired[M], live *Object[M]) error {
	entry := r.journal.get(n.Name)
	if err := r.begin(ctx, n.Name, entry, Operation{Action: Update, Identity: want.Identity, OldID: live.ID}); err != nil {
		return err
	}
	tag := tagOf(n, entry.Record.Token, want)
	updated, err := r.Provider.Update(ctx, want, live, tag)
	if err != nil {
		return r.callFailed(ctx, n.Name, "update", want.Identity, err)
	}
	record := recordOf(want.Identity, live.ID, tag)
	if entry.Record.Hash == want.Hash {
		record.UnreadySince = entry.Record.UnreadySince // Undoing drift does not restart the timeout.
	}
	if err := r.succeed(ctx, n.Name, record); err != nil {
		return err
	}
	return r.judge(ctx, n, updated)
}

// delete returns nil once the object is gone and its record is marked or dropped.
func (r *run[M]) delete(ctx context.Context, name string, live *Object[M], replacing bool) error {
	entry := r.journal.get(name)
	id := entry.Record.Identity
	if err := r.begin(ctx, name, entry, Operation{Action: Delete, Identity: id, OldID: live.ID, Replacing: replacing}); err != nil {
		return err
	}
	if err := r.Provider.Delete(ctx, id, live); err != nil {
		return r.callFailed(ctx, name, "delete", id, err)
	}
	r.moved.Store(true)
	survivor, err := r.settle(ctx, name)
	if err == nil && survivor != nil {
		return fmt.Errorf("delete %s: the request was accepted, yet the object is not terminating", id)
	}
	return err
}

func (r *run[M]) retag(ctx context.Context, id Identity, live *Object[M], tag *Tag) (*Object[M], error) {
	if err := r.journal.failed(); err != nil {
		return nil, err
	}
	live, err := r.Provider.Retag(ctx, id, live, tag)
	if err != nil {
		return nil, fmt.Errorf("change lull's marks on %s: %w", id, err)
	}
	return live, nil
}

func (r *run[M]) read(ctx context.Context, id Identity) (*Object[M], error) {
	object, err := r.Provider.Read(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", id, err)
	}
	if object == nil {
		return nil, nil
	}
	if err := checkTag(id, object.Tag); err != nil {
		return nil, err
	}
	return object, nil
}

// readRecorded returns the very object that an entry records, or nil.
func (r *run[M]) readRecorded(ctx context.Context, entry Entry) (*Object[M], error) {
	if !entry.hasObject() {
		return nil, nil
	}
	object, err := r.read(ctx, entry.Record.Identity)
	if object == nil || object.ID != entry.Record.ID {
		return nil, err
	}
	return object, nil
}
