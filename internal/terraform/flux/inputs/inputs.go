// Package inputs turns a Terraform object, and the Secrets and ConfigMaps that
// it names, into what a run needs besides its source: variables, files,
// environment, backend and identity.
package inputs

import (
	"cmp"
	"context"
	"slices"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/identity"
	"github.com/lullops/lull/internal/job"
	runjob "github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/bucket"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/inputhash"
)

// ReasonInvalidSpec is Ready's reason for a field that only an edit can mend.
const ReasonInvalidSpec = "InvalidSpec"

// Resolved is the inputs of one object. All but State, Versions and Ignored may hold secret values.
type Resolved struct {
	Module runjob.Module
	// State is where lull keeps the state if Module.Backend is nil.
	State engine.StateRef
	Env   map[string]string
	// Secrets are the values to mask.
	Secrets []string
	// Versions changes when anything that was used from outside the spec does. It is safe to store.
	Versions string
	// Ignored names the fields that are set and could change a result, but have no effect.
	Ignored []string
}

// Resolver resolves inputs. Keep one per invocation.
type Resolver struct {
	settings Settings
	tokens   identity.Tokens
	roles    *identity.Roles
	region   string
	key      *inputhash.Key
}

// New returns a Resolver.
func New(env job.Env, settings Settings) *Resolver {
	return &Resolver{
		settings: settings,
		roles:    identity.NewRoles(env.AWS, ""),
		region:   env.AWS.Region,
		key:      inputhash.NewKey(bucket.Open(env)),
	}
}

// Resolve reads all that the object names, and has each of those wake the record, present or
// not. What is wrong with any of them is a *fault.Error.
func (r *Resolver) Resolve(ctx context.Context, visit *cluster.Visit, object *tofu.Terraform) (Resolved, error) {
	account, err := findAccount(ctx, visit, object)
	if err != nil {
		return Resolved{}, err
	}
	b := newBuilder(object, r.settings, r.reader(visit, account))
	b.hasAccount = account != nil
	if err := b.build(ctx); err != nil {
		return Resolved{}, err
	}
	if account != nil {
		b.used.Note(account.Name, account.Annotations[identity.RoleAnnotation])
		if account.Annotations[identity.RoleAnnotation] != "" {
			shutOutRole(b.Env)
		}
	}
	b.Versions, err = b.used.Version(ctx, r.key, object.UID)
	return b.Resolved, err
}

// builder fills in a Resolved.
type builder struct {
	Resolved
	object     *tofu.Terraform
	spec       *tofu.TerraformSpec
	settings   Settings
	hasAccount bool
	// offline takes every reference for optional, since none can be read.
	offline bool
	read    readFunc
	loaded  map[cluster.Ref]*data
	used    inputhash.Usage
	// taken counts the bytes read from references.
	taken int
}

func newBuilder(object *tofu.Terraform, settings Settings, read readFunc) *builder {
	return &builder{object: object, spec: &object.Spec, settings: settings, read: read, loaded: map[cluster.Ref]*data{}}
}

func (b *builder) build(ctx context.Context) error {
	if breaksGlass(b.object) != "" {
		return fault.Stall(tofu.ReasonAccessDenied, "Breaking the glass is not allowed")
	}
	b.Module = runjob.Module{
		Path:      b.spec.Path,
		Workspace: cmp.Or(b.spec.Workspace, tofu.DefaultWorkspace),
		VarFiles:  b.spec.TFVarsFiles,
		Upgrade:   b.spec.UpgradeOnInit == nil || *b.spec.UpgradeOnInit,
	}
	b.Ignored = ignoredPodFields(b.spec.RunnerPodTemplate.Spec)
	for _, step := range b.steps() {
		if err := step(ctx); err != nil {
			return err
		}
	}
	slices.Sort(b.Secrets)
	b.Secrets = slices.Compact(b.Secrets)
	return nil
}

func (b *builder) steps() []func(context.Context) error {
	return []func(context.Context) error{b.options, b.tool, b.backend, b.cliConfig, b.environment, b.fileMappings, b.variables}
}

// breaksGlass gives the field that asks for a shell in the runner, if one does.
func breaksGlass(object *tofu.Terraform) string {
	if _, asked := object.Annotations[tofu.AnnotationBreakTheGlass]; asked {
		return `metadata.annotations["` + tofu.AnnotationBreakTheGlass + `"]`
	}
	if object.Spec.BreakTheGlass {
		return "spec.breakTheGlass"
	}
	return ""
}

func (b *builder) mask(value string) {
	if value != "" {
		b.Secrets = append(b.Secrets, value)
	}
}
