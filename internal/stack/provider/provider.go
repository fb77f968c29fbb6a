// Package provider reaches a Stack's objects for the engine, always as the Stack's ServiceAccount.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/rules"
)

type (
	manifest = *unstructured.Unstructured
	desired  = engine.Desired[manifest]
	object   = engine.Object[manifest]
)

// Observer hears of what the provider reads and does. It is called from several goroutines.
type Observer interface {
	// WillRead comes before each read.
	WillRead(ctx context.Context, id engine.Identity) error
	// DidRead gets nil for an object that is absent. Its error fails the read.
	DidRead(id engine.Identity, found manifest) error
	// WillChange comes between the read of an object and a write on that version. Its error stops the write.
	WillChange(ctx context.Context) error
	// DidWrite gets the object as stored, or nil after a Delete. For a change to nothing but
	// lull's own marks, the action is Keep.
	DidWrite(action engine.Action, id engine.Identity, stored manifest)
}

// Provider implements engine.Provider for one run of one Stack.
type Provider struct {
	// Account acts as the Stack's ServiceAccount.
	Account  *cluster.Client
	StackUID types.UID
	Observer Observer
	// Preview keeps Diff from finishing an earlier Create.
	Preview bool

	// versions maps an identity, or one with nothing but a group and a kind, to an API version.
	versions sync.Map
}

// Prefer has an object read in its template's version, which is the one that expressions mean.
// The identity may be zero.
func (p *Provider) Prefer(kind cluster.Kind, id engine.Identity) {
	p.versions.LoadOrStore(engine.Identity{Group: kind.Group, Kind: kind.Name}, kind.Version)
	p.versions.Store(id, kind.Version)
}

// Ref names an object in whichever version the cluster prefers.
func Ref(id engine.Identity) cluster.Ref {
	return cluster.Kind{Group: id.Group, Name: id.Kind}.Named(id.Namespace, id.Name)
}

func refOf(m manifest) cluster.Ref {
	return cluster.KindOf(m.GetAPIVersion(), m.GetKind()).Named(m.GetNamespace(), m.GetName())
}

func identityOf(m manifest) engine.Identity {
	return engine.Identity{Group: refOf(m).Kind.Group, Kind: m.GetKind(), Namespace: m.GetNamespace(), Name: m.GetName()}
}

// Read implements engine.Provider.
func (p *Provider) Read(ctx context.Context, id engine.Identity) (*object, error) {
	if err := p.Observer.WillRead(ctx, id); err != nil {
		return nil, err
	}
	found, err := p.get(ctx, id)
	if err != nil {
		return nil, classify(err)
	}
	if err := p.Observer.DidRead(id, found); err != nil || found == nil {
		return nil, err
	}
	return p.describe(found), nil
}

// get takes an object for absent only if no version of its kind is served.
func (p *Provider) get(ctx context.Context, id engine.Identity) (manifest, error) {
	preferred, known := p.versions.Load(id)
	if !known {
		preferred, _ = p.versions.Load(engine.Identity{Group: id.Group, Kind: id.Kind})
	}
	ref := Ref(id)
	ref.Kind.Version, _ = preferred.(string)
	found, err := cluster.Get[unstructured.Unstructured](ctx, p.Account, ref)
	for range 2 { // The first try may go by a discovery that is out of date.
		if !errors.Is(err, cluster.ErrNoKind) {
			return found, err
		}
		found, err = cluster.Get[unstructured.Unstructured](ctx, p.Account, Ref(id))
	}
	if errors.Is(err, cluster.ErrNoKind) {
		return nil, nil
	}
	return found, err
}

func (p *Provider) describe(m manifest) *object {
	return &object{
		ID: string(m.GetUID()), Tag: p.tagOf(m), Body: m,
		Terminating: m.GetDeletionTimestamp() != nil, Finalizers: m.GetFinalizers(),
		HoldsData: rules.LosesData(m), Container: rules.IsContainer(m), Expires: rules.IsSpent(m),
	}
}

// Check implements engine.Provider. Validation and admission come before storage, so a name that
// is taken means that both have passed.
func (p *Provider) Check(ctx context.Context, want desired, tag engine.Tag) error {
	_, err := p.post(ctx, p.Account.DryRun(), want, tag)
	return err
}

// Create implements engine.Provider. It is a POST, since an apply would adopt what is in the way.
func (p *Provider) Create(ctx context.Context, want desired, tag engine.Tag) (*object, error) {
	if err := p.Observer.WillRead(ctx, want.Identity); err != nil {
		return nil, err
	}
	created, err := p.post(ctx, p.Account, want, tag)
	if err != nil {
		return nil, err
	}
	p.Observer.DidWrite(engine.Create, want.Identity, created)
	if handed, err := p.handOver(ctx, created); err == nil { // Otherwise the next Diff does it.
		created = handed
	}
	return p.describe(created), nil
}

func (p *Provider) post(ctx context.Context, client *cluster.Client, want desired, tag engine.Tag) (manifest, error) {
	created, err := cluster.Create(ctx, client.Strict(), refOf(want.Manifest).Kind, p.tagged(want.Manifest, encode(tag)), manager)
	if apierrors.IsAlreadyExists(err) {
		return nil, engine.ErrExists
	}
	return created, classify(err, want.Manifest)
}

// Diff implements engine.Provider, by a dry run of the apply that Update would make.
func (p *Provider) Diff(ctx context.Context, want desired, live *object) (engine.Diff, error) {
	before, err := p.baseline(ctx, want, live.Body)
	if err != nil {
		return engine.Diff{}, classify(err, live.Body)
	}
	live.Body = before // A hand-over has given it the version on which the next write depends.
	after, err := p.apply(ctx, p.Account.DryRun(), want, live, "", before.GetAnnotations()[annotationTag])
	if fixed := rules.ImmutableFields(err); len(fixed) > 0 {
		return engine.Diff{Action: engine.Replace, Why: rules.Some(fixed) + " cannot be changed"}, nil
	}
	if err != nil {
		return engine.Diff{}, classify(err, want.Manifest, before)
	}
	if changed := rules.ChangedFields(before.Object, after.Object); len(changed) > 0 {
		return engine.Diff{Action: engine.Update, Why: "it differs in " + rules.Some(changed)}, nil
	}
	return engine.Diff{Action: engine.Keep}, nil
}

// baseline is the live object, made fit to compare with the result of an apply.
func (p *Provider) baseline(ctx context.Context, want desired, live manifest) (_ manifest, err error) {
	if live.GetAPIVersion() != want.Manifest.GetAPIVersion() {
		if live, err = p.readAgain(ctx, refOf(want.Manifest), live); err != nil {
			return nil, err
		}
	}
	if p.Preview {
		return live, nil
	}
	return p.handOver(ctx, live)
}

func (p *Provider) readAgain(ctx context.Context, ref cluster.Ref, live manifest) (manifest, error) {
	found, err := cluster.Get[unstructured.Unstructured](ctx, p.Account, ref)
	if err == nil && (found == nil || found.GetUID() != live.GetUID()) {
		err = &engine.Refusal{Reason: "Conflict", Message: fmt.Sprintf("%s has just been deleted", ref), Cure: engine.CureRetry}
	}
	return found, err
}

// Update implements engine.Provider.
func (p *Provider) Update(ctx context.Context, want desired, live *object, tag engine.Tag) (*object, error) {
	updated, err := p.change(ctx, live.Body, func(version string) (manifest, error) {
		return p.apply(ctx, p.Account, want, live, version, encode(tag))
	})
	if err != nil {
		return nil, classify(err, want.Manifest, live.Body)
	}
	p.Observer.DidWrite(engine.Update, want.Identity, updated)
	return p.describe(updated), nil
}

// change makes a write conditional on the version that was read, so that one which arrives late
// cannot undo a successor's. Others may write meanwhile, so a conflict has the object read again.
func (p *Provider) change(ctx context.Context, live manifest, write func(version string) (manifest, error)) (manifest, error) {
	for try := 1; ; try++ {
		if err := p.Observer.WillChange(ctx); err != nil {
			return nil, err
		}
		written, err := write(live.GetResourceVersion())
		if !apierrors.IsConflict(err) || try == writeTries {
			return written, err
		}
		if live, err = p.readAgain(ctx, refOf(live), live); err != nil {
			return nil, err
		}
	}
}

func (p *Provider) apply(ctx context.Context, client *cluster.Client, want desired, live *object, version, tag string) (manifest, error) {
	m := p.tagged(want.Manifest, tag)
	m.SetResourceVersion(version)
	m.SetUID(types.UID(live.ID)) // So that it can neither create an object nor change a successor.
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return cluster.Patch[unstructured.Unstructured](ctx, client.Strict(), refOf(m), cluster.Edit{Type: types.ApplyPatchType, Body: body, Manager: manager})
}

// Delete implements engine.Provider.
func (p *Provider) Delete(ctx context.Context, id engine.Identity, live *object) error {
	err := p.Account.Delete(ctx, refOf(live.Body), types.UID(live.ID), "")
	if err == nil {
		p.Observer.DidWrite(engine.Delete, id, nil)
	}
	return classify(err, live.Body)
}
