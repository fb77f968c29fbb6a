package cluster

import (
	"context"
	"time"

	"github.com/lullops/lull/internal/core"
)

// Visit is a leased record together with its cluster.
type Visit struct {
	*core.Run
	// Client is lull's own identity. Never lend it to a manifest.
	Client *Client
	// Ref is the record's object.
	Ref Ref

	shared *core.Shared[sharedRef, []byte]
	// pinned keeps the run to one version of each shared source. If it acted on two, only the
	// later would be on record, and nothing would wake it to redo the rest.
	pinned core.Shared[Ref, []byte]
	// notBefore is when the run last called ReadAnew.
	notBefore time.Time
}

type sharedRef struct {
	cluster string
	ref     Ref
}

// Self reads the record's own object. It returns nil if that is gone.
func Self[T any, P Object[T]](ctx context.Context, v *Visit) (*T, error) {
	object, err := Get[T](ctx, v.Client, v.Ref)
	if err == nil {
		saw[T, P](v, v.Ref, object)
	}
	return object, err
}

// Read reads an object, nil if there is none, and has any change to it wake this record.
func Read[T any, P Object[T]](ctx context.Context, v *Visit, ref Ref) (*T, error) {
	if err := v.Declare(ctx, ref); err != nil {
		return nil, err
	}
	object, err := Get[T](ctx, v.Client, ref)
	if err == nil {
		saw[T, P](v, ref, object)
	}
	return object, err
}

// ReadShared is Read for a source that many records read, such as a template or a credential:
// runs that ask together share one call. Never use it for an object that the run writes.
func ReadShared[T any, P Object[T]](ctx context.Context, v *Visit, ref Ref) (*T, error) {
	if err := v.Declare(ctx, ref); err != nil {
		return nil, err
	}
	body, err := v.pinned.Get(ctx, ref, time.Time{}, func(ctx context.Context) ([]byte, error) {
		since := v.Fresh(v.Subject(ref))
		if since.Before(v.notBefore) {
			since = v.notBefore
		}
		return v.shared.Get(ctx, sharedRef{v.Key.Cluster, ref}, since, func(ctx context.Context) ([]byte, error) {
			return v.Client.get(ctx, ref)
		})
	})
	var object *T
	if body != nil {
		object, err = decode[T](ref, body)
	}
	if err == nil {
		saw[T, P](v, ref, object)
	}
	return object, err
}

// ReadAnew keeps ReadShared from using a read that has already begun. An older read is enough
// for work that a change makes the run do again, but not for what cannot be undone. Call it
// before reading the sources.
func (v *Visit) ReadAnew() { v.notBefore = time.Now() }

// ReadSpec is ReadShared for a reader that only a new spec should wake, not a new status.
// The kind must keep a generation, as custom resources do and Secrets and ConfigMaps do not.
func ReadSpec[T any, P Object[T]](ctx context.Context, v *Visit, ref Ref) (*T, error) {
	if err := v.DeclareSpecs(ctx, []Ref{ref}); err != nil {
		return nil, err
	}
	object, err := ReadShared[T, P](ctx, v, ref)
	if object != nil {
		v.KnowsSpec(ref, P(object))
	}
	return object, err
}

// Select lists by label selector as the given client, in all namespaces if none is given. A
// change to a selected object, or to which are selected, wakes this record.
func Select[T any, P Object[T]](ctx context.Context, v *Visit, as *Client, kind Kind, namespace, selector string) (Listing[T], error) {
	subject := v.Subject(kind.Named(namespace, ""))
	subject.Selector = selector
	if err := v.Watch(ctx, subject); err != nil {
		return Listing[T]{}, err
	}
	listing, err := List[T](ctx, as, kind, namespace, selector)
	if err != nil {
		return Listing[T]{}, err
	}
	seen := core.Versions{}
	for _, item := range listing.Items {
		seen[core.Object{Namespace: P(item).GetNamespace(), Name: P(item).GetName()}.String()] = P(item).GetResourceVersion()
	}
	v.Saw(subject, seen)
	return listing, nil
}
