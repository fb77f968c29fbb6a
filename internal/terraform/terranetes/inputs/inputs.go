// Package inputs turns a Configuration, and all that it names or that selects it, into what a
// run needs: the module's address, variables, provider, backend, environment and identity.
package inputs

import (
	"context"
	"errors"
	"slices"

	terranetes "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/identity"
	"github.com/lullops/lull/internal/job"
	runjob "github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/bucket"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/inputhash"
	"github.com/lullops/lull/internal/terraform/policy"
	"github.com/lullops/lull/internal/terraform/ptr"
	"github.com/lullops/lull/internal/terraform/terranetes/blocker"
)

// Resolved is the inputs of one Configuration. Module, Env and Secrets may hold secret values.
type Resolved struct {
	Module runjob.Module
	// State is where lull keeps the state or, if Module.Backend is set, a copy of it.
	State engine.StateRef
	Env   map[string]string
	// Secrets are the values to mask.
	Secrets []string
	// Versions changes when anything that was used from outside the spec does. It is safe to store.
	Versions string
	// Provider is the name of the Provider in use.
	Provider string
	// DefaultPolicies names the Policies whose variables were merged.
	DefaultPolicies []string
	// Labels are those that all the runs have, whatever their stage.
	Labels map[string]string
	// Notices tell of settings that have no effect.
	Notices []string
	// Unverified warns of a module's server that the download cannot identify.
	Unverified string
}

// Resolver resolves inputs. Keep one per invocation.
type Resolver struct {
	tokens identity.Tokens
	roles  *identity.Roles
	region string
	key    *inputhash.Key
}

// New returns a Resolver.
func New(env job.Env) *Resolver {
	return &Resolver{
		roles:  identity.NewRoles(env.AWS, ""),
		region: env.AWS.Region,
		key:    inputhash.NewKey(bucket.Open(env)),
	}
}

// Resolve reads all that a Configuration depends on, and has each of those wake the record,
// present or not. What is wrong with any of them is a *blocker.Error. A destroy is spared the
// rules that only say what may be created.
func (r *Resolver) Resolve(ctx context.Context, visit *cluster.Visit, configuration *terranetes.Configuration, set policy.Set, destroy bool) (Resolved, error) {
	b := newBuilder(visitReader{visit}, visit.Cluster, configuration, set)
	err := b.build(ctx, destroy)
	if err == nil {
		b.Versions, err = b.used.Version(ctx, r.key, configuration.UID)
	}
	if err != nil {
		return Resolved{}, err
	}
	return b.Resolved, nil
}

// builder fills in a Resolved.
type builder struct {
	Resolved
	read     reader
	settings core.TerranetesSettings
	// home is the terranetes namespace.
	home     string
	object   *terranetes.Configuration
	policies policy.Set

	used inputhash.Usage
	// taken counts the bytes read from references.
	taken int

	values      variables
	auth        map[string]string
	provider    *terranetes.Provider
	providerEnv map[string]string
	role        *role
	admitted    bool
	defaults    policy.Defaults
	policyEnv   map[string]string
	executorEnv map[string]string
}

func newBuilder(read reader, record core.Cluster, object *terranetes.Configuration, set policy.Set) *builder {
	return &builder{read: read, settings: record.Terranetes, home: record.TerranetesHome(), object: object, policies: set}
}

type step func(context.Context) error

func (b *builder) build(ctx context.Context, destroy bool) error {
	if !destroy {
		if err := b.checkAllowed(); err != nil {
			return err
		}
	}
	err := b.run(ctx, b.checkModule, b.valueFrom, b.readAuth, b.jobTemplate, b.useProvider,
		b.backend, b.environment, b.checkDefaultsRemain, b.variables, b.tool)
	if err != nil {
		return err
	}
	b.Module.Remote = b.remote()
	b.Unverified = unverified(b.Module.Remote)
	b.Labels = merged(b.settings.JobLabels, ptr.OrZero(b.provider.Spec.Job).Labels, b.object.Labels, ownLabels(b.object), b.Labels)
	slices.Sort(b.Secrets)
	b.Secrets = slices.Compact(b.Secrets)
	return nil
}

// run stops at the first step that fails.
func (b *builder) run(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			if blocked, ok := errors.AsType[*blocker.Error](err); ok {
				blocked.ProviderReady = b.admitted
			}
			return err
		}
	}
	return nil
}

func (b *builder) subject() policy.Subject {
	return policy.Subject{Labels: b.object.Labels, Module: b.object.Spec.Module}
}
