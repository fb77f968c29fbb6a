package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/core"
)

// Served is a kind that a job reconciles.
type Served struct {
	Kind Kind
	// Optional means that a cluster without the kind's CRD is worth no warning.
	Optional bool
	// Reconcile has the contract of core.Reconciler. It need not handle a write conflict: if it
	// returns one, it is called again at once.
	Reconcile func(ctx context.Context, visit *Visit) (core.Next, error)
	// Settle has the contract of core.Settler. Only a kind whose work outlasts a run needs it.
	Settle func(ctx context.Context, visit *Visit) (core.Next, error)
}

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

// Reconcilers adapts a job's kinds to core, for one invocation.
func Reconcilers(pool *Pool, kinds []Served) map[string]core.Reconciler {
	shared := &core.Shared[sharedRef, []byte]{}
	adapt := func(kind Kind, work func(context.Context, *Visit) (core.Next, error)) core.ReconcilerFunc {
		return func(ctx context.Context, run *core.Run) (core.Next, error) {
			client, err := pool.Client(ctx, run.Cluster)
			if err != nil {
				return core.Next{}, err
			}
			next, err := work(ctx, &Visit{Run: run, Client: client, Ref: kind.Named(run.Key.Namespace, run.Key.Name), shared: shared})
			switch {
			case errors.Is(err, core.ErrUnreachable):
				return core.Next{}, err
			case apierrors.IsConflict(err):
				return core.After(core.Backoff(run.Attempts+1) / 20), err
			}
			return next, err
		}
	}
	reconcilers := map[string]core.Reconciler{}
	for _, served := range kinds {
		reconciler := adapt(served.Kind, served.Reconcile)
		reconcilers[served.Kind.Name] = reconciler
		if served.Settle != nil {
			reconcilers[served.Kind.Name] = settler{reconciler, adapt(served.Kind, served.Settle)}
		}
	}
	return reconcilers
}

type settler struct {
	core.Reconciler
	settle core.ReconcilerFunc
}

// Settle implements core.Settler.
func (s settler) Settle(ctx context.Context, run *core.Run) (core.Next, error) {
	return s.settle(ctx, run)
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
		version := SpecVersion(string(P(object).GetUID()), P(object).GetGeneration())
		v.SawSpec(v.Subject(ref), core.Versions{v.Subject(ref).Object.String(): version})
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

// Declare has changes to the objects wake this record. The reads do it themselves; call it
// first to declare several in one write, or before creating an object.
func (v *Visit) Declare(ctx context.Context, refs ...Ref) error {
	return v.DeclareSpecs(ctx, nil, refs...)
}

// DeclareSpecs is Declare for specs, which will be read with ReadSpec, and for others in the same write.
func (v *Visit) DeclareSpecs(ctx context.Context, specs []Ref, others ...Ref) error {
	var subjects []core.Subject
	for _, ref := range slices.Concat(specs, others) {
		if ref.Name == "" {
			return errNoName(ref)
		}
		subjects = append(subjects, v.Subject(ref))
	}
	return v.WatchSpecs(ctx, subjects[:len(specs)], subjects[len(specs):]...)
}

// Knows notes the version of a declared object that the run wrote or otherwise read, so that
// this version does not wake it.
func (v *Visit) Knows(kind Kind, object metav1.Object) {
	subject := v.Subject(kind.Named(object.GetNamespace(), object.GetName()))
	v.Saw(subject, core.Versions{subject.Object.String(): object.GetResourceVersion()})
}

// KnowsAbsent notes that a declared object does not exist.
func (v *Visit) KnowsAbsent(ref Ref) { v.Saw(v.Subject(ref), core.Versions{}) }

// Cause returns the note with which a change to the object woke this record, if one did.
func (v *Visit) Cause(ref Ref) (note string, woke bool) {
	note, woke = v.Causes()[v.Subject(ref)]
	return note, woke
}

func saw[T any, P Object[T]](v *Visit, ref Ref, object *T) {
	if object == nil {
		v.KnowsAbsent(ref)
	} else {
		v.Knows(ref.Kind, P(object))
	}
}

// Subject is the interest in an object, for declaring it together with other kinds of subject.
func (v *Visit) Subject(ref Ref) core.Subject {
	return core.Subject{
		Topic:  core.Topic{Cluster: v.Key.Cluster, Name: ref.Kind.Topic()},
		Object: core.Object{Namespace: ref.Namespace, Name: ref.Name},
	}
}
