package flux

import (
	"context"
	"encoding/json"
	"strings"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/depends"
	"github.com/lullops/lull/internal/terraform/flux/inputs"
)

// mode is what becomes of a plan with changes.
type mode int

const (
	// manual applies the plan whose id is in approvePlan.
	manual mode = iota
	auto
	// planOnly applies nothing.
	planOnly
	// driftOnly does not even save a plan.
	driftOnly
)

func modeOf(spec *tofu.TerraformSpec) mode {
	disabled := spec.ApprovePlan == tofu.ApprovePlanDisable
	switch {
	case disabled && !spec.DisableDriftDetection && !spec.Destroy:
		return driftOnly
	case spec.PlanOnly:
		return planOnly
	case !disabled && (spec.Force || spec.ApprovePlan == tofu.ApprovePlanAuto):
		return auto
	}
	return manual
}

// desired is what an object, its source and its inputs ask for.
type desired struct {
	engine.Request
	schedule
	mode     mode
	approval engine.Approval
	guard    guard
	// blocked is the fault of a dependency that holds back any run.
	blocked error
}

// newDesired has all but the Request.
func (p *pass) newDesired(m mode) (want desired, err error) {
	want.mode = m
	want.approval = engine.Approval{Any: m == auto, HoldToken: p.object.Annotations[engine.AnnotationApprovePlan]}
	want.approval.Personal = m == auto || m == manual && p.object.Spec.ApprovePlan != tofu.ApprovePlanDisable
	if m == manual {
		want.approval.Name = p.object.Spec.ApprovePlan
	}
	want.schedule, err = parseSchedule(&p.object.Spec, p.minInterval)
	return want, err
}

func (p *pass) resolve(ctx context.Context) (desired, error) {
	want, err := p.newDesired(modeOf(&p.object.Spec))
	if err != nil {
		return want, err
	}
	if err := p.checkOutputs(); err != nil {
		return want, err
	}
	if want.Request, err = p.request(ctx); err != nil && want.Origin.Revision == "" {
		return want, err
	}
	want.blocked = depends.Check(ctx, p.visit, p.object, want.Origin.Revision, p.settings.CrossNamespace)
	// A missing input is often the output of a dependency that has not run yet.
	if want.blocked != nil && (err != nil || faultIn(want.blocked) == nil) {
		return want, want.blocked
	}
	if err == nil {
		err = p.resolveGuard(ctx, &want)
	}
	return want, err
}

// request reads the source and the inputs. If only the inputs fail, it still
// gives the revision.
func (p *pass) request(ctx context.Context) (engine.Request, error) {
	artifact, err := p.sources.Find(ctx, p.visit, p.object)
	if err != nil {
		return engine.Request{}, err
	}
	origin := engine.Origin{Revision: artifact.Revision, Generation: p.object.Generation}
	resolved, err := p.inputs.Resolve(ctx, p.visit, p.object)
	if err != nil {
		return engine.Request{Origin: origin}, err
	}
	p.warnOfIgnored(ctx, resolved.Ignored)
	origin.Inputs, err = digestInputs(p.object.Spec, artifact.Digest, resolved)
	return engine.Request{
		Origin: origin, State: resolved.State, Module: resolved.Module, Env: resolved.Env, Secrets: resolved.Secrets, Source: artifact.Download,
	}, err
}

// digestInputs leaves out approvePlan, so that an approval does not void its own plan.
func digestInputs(spec tofu.TerraformSpec, artifact string, resolved inputs.Resolved) (string, error) {
	spec.ApprovePlan = ""
	encoded, err := json.Marshal(struct {
		Spec               tofu.TerraformSpec
		Artifact, Versions string
		Tool               job.Tool
	}{spec, artifact, resolved.Versions, resolved.Module.Tool})
	return job.Digest(encoded), err
}

func (p *pass) warnOfIgnored(ctx context.Context, fields []string) {
	if len(fields) > 0 && p.memory.Warned != p.object.Generation {
		p.memory.Warned = p.object.Generation
		p.warn(ctx, ReasonFieldsIgnored, "lull runs no pod, so these fields have no effect: "+strings.Join(fields, ", "))
	}
}

func (p *pass) credentials(ctx context.Context) (engine.Credentials, error) {
	return p.inputs.Credentials(ctx, p.visit, p.object)
}
