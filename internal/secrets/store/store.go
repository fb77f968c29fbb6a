// Package store finds the stores that an ExternalSecret names, and opens them for it. Its
// Reconciler validates each store for the sake of its status, which no ExternalSecret waits for.
package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/identity"
	"github.com/lullops/lull/internal/secrets/provider"
)

// The two kinds of store.
var (
	Kind        = cluster.Kind{Group: esv1.Group, Name: esv1.KindSecretStore}
	ClusterKind = cluster.Kind{Group: esv1.Group, Name: esv1.KindClusterSecretStore}
)

const switchedOff = "ClusterSecretStores are switched off"

// Stores is the way to the stores during one invocation.
type Stores struct {
	// Providers holds each provider by its field's name in spec.provider.
	Providers map[string]provider.Provider
	// Class is the value of spec.controller that lull answers to, besides the empty one.
	Class string
	// NoClusterStores leaves ClusterSecretStores, and all who name one, alone.
	NoClusterStores bool
	Tokens          *identity.Tokens
}

// Found is the outcome of looking for a store.
type Found struct {
	provider.Store
	// Version changes with the store's spec. It is empty if there is no such store.
	Version string
	// Foreign says why the store is not lull's to serve, if it is not.
	Foreign string
}

// RefOf resolves a reference made in a namespace.
func RefOf(namespace string, ref esv1.StoreRef) cluster.Ref {
	if ref.Kind == esv1.KindClusterSecretStore {
		return ClusterKind.Named("", ref.Name)
	}
	return Kind.Named(namespace, ref.Name)
}

// Find reads a store, whose arrival or new spec then wakes the record.
func (s *Stores) Find(ctx context.Context, v *cluster.Visit, ref cluster.Ref) (*Found, error) {
	found := &Found{Store: provider.Store{Ref: ref}}
	if s.SwitchedOff(ref) {
		found.Foreign = switchedOff
		return found, nil
	}
	// The two kinds have one shape.
	object, err := cluster.ReadSpec[esv1.SecretStore](ctx, v, ref)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", ref, err)
	}
	if object != nil {
		found.Spec, found.Version = object.Spec, cluster.SpecVersion(string(object.UID), object.Generation)
		found.Foreign = s.foreign(ref, object.Spec)
	}
	return found, nil
}

// SwitchedOff reports whether a store is of a kind that lull must not even read.
func (s *Stores) SwitchedOff(ref cluster.Ref) bool {
	return ref.Kind == ClusterKind && s.NoClusterStores
}

// OtherClass says why an object of a controller class is not lull's, if it is not.
func (s *Stores) OtherClass(class string) string {
	if class != "" && class != s.Class {
		return "another controller class"
	}
	return ""
}

// foreign says why a store is not lull's to serve, if it is not.
func (s *Stores) foreign(ref cluster.Ref, spec esv1.SecretStoreSpec) string {
	if s.SwitchedOff(ref) {
		return switchedOff
	}
	var unserved string
	if names := spec.Provider.Names(); len(names) == 1 && s.Providers[names[0]] == nil {
		unserved = fmt.Sprintf("no provider %.40s", names[0])
	}
	return cmp.Or(s.OtherClass(spec.Controller), unserved)
}

// Provider returns the provider of a store that is not foreign.
func (s *Stores) Provider(store *provider.Store) (provider.Provider, error) {
	names := store.Spec.Provider.Names()
	if len(names) != 1 {
		return nil, fmt.Errorf("spec.provider must have exactly one provider, not [%s]", strings.Join(names, ", "))
	}
	return s.Providers[names[0]], nil
}

// Open gives a reader for the ExternalSecret being visited. It does not wait for the store to be
// Ready: a store that cannot be used says why here. since is provider.Access.Since.
func (s *Stores) Open(ctx context.Context, v *cluster.Visit, found *Found, since time.Time) (provider.Reader, error) {
	if found.Version == "" {
		return nil, fmt.Errorf("it does not exist: create it, or name another %s", found.Ref.Kind.Name)
	}
	if found.Ref.Kind == ClusterKind {
		if err := admit(ctx, v, found.Spec.Conditions); err != nil {
			return nil, err
		}
	}
	p, err := s.Provider(&found.Store)
	if err != nil {
		return nil, err
	}
	return p.Open(ctx, &provider.Access{Visit: v, Store: &found.Store, Namespace: v.Key.Namespace, Since: since, Tokens: s.Tokens})
}
