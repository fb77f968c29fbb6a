package flux

import (
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/flux/planstore"
	"github.com/lullops/lull/internal/terraform/flux/webhook"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// maxDriftText bounds the plan in a message, which is also in the record.
const maxDriftText = 16 << 10

// review takes a plan run that has ended through its guard and webhooks, gives
// it an id and copies it to the cluster. It is repeated after an error, and after
// each stage that it starts.
func (p *pass) review(ctx context.Context, want desired) error {
	m, run := p.memory, p.memory.Unreviewed
	changes := m.Ledger.Plan != nil
	var err error
	switch {
	case !run.Origin.SameInputs(want.Origin), want.mode == driftOnly && !m.Current.DriftCheck:
		m.dropPlan()
	case m.Current.DriftCheck && !changes:
		m.Status.Plan.Pending = ""
		p.end(want.Origin, succeeded, yes(tofu.ReasonNoDrift, "No drift: "+want.Origin.Revision))
	case changes && want.mode != driftOnly:
		var passed bool
		if passed, err = p.passGuard(ctx, want); passed {
			err = p.reviewPlan(ctx, want, run.ID)
		}
	default:
		err = p.reviewPlan(ctx, want, run.ID)
	}
	if errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrTooLarge) {
		m.dropPlan()
		p.end(want.Origin, failed, no(tofu.ReasonTFExecPlanFailed, err.Error()))
	} else if err != nil || m.Ledger.Open != nil {
		return err
	}
	m.Unreviewed = nil
	if changes && m.Last == nil && m.Ledger.Plan != nil {
		// Those who watch the object see the plan before its apply.
		return p.writeStatus(ctx)
	}
	return nil
}

func (p *pass) reviewPlan(ctx context.Context, want desired, runID string) error {
	m := p.memory
	files, mask, err := p.readPlan(ctx, runID, !ptr.OrZero(want.Module.Backend).NoPlanFile)
	if err != nil {
		return err
	}
	drift := cluster.Truncate(strings.TrimSpace(string(files.Text)), maxDriftText)
	if m.Current.DriftCheck {
		m.Status.LastDriftDetectedAt = p.now()
	}
	if want.mode == driftOnly {
		m.dropPlan()
		p.end(want.Origin, waiting, no(tofu.ReasonDriftDetected, drift))
		return nil
	}
	err = p.webhooks.Check(ctx, p.visit, p.object, files.JSON, mask)
	if rejection := faultIn(err); rejection != nil {
		m.dropPlan()
		p.set(tofu.ConditionPlan, no(rejection.Reason, rejection.Message))
		p.end(want.Origin, failed, no(rejection.Reason, rejection.Message))
		return nil
	}
	if err != nil {
		return err
	}
	if files.ID, err = p.name(ctx, want, runID); err != nil {
		return err
	}
	if p.object.DeletionTimestamp == nil {
		if err := planstore.Publish(ctx, p.visit, p.object, files); err != nil {
			return err
		}
	}
	status := &m.Status
	status.LastPlannedRevision, status.LastPlannedGeneration, status.LastPlanAt = want.Origin.Revision, want.Origin.Generation, p.now()
	status.Plan.IsDriftDetectionPlan, status.Plan.IsDestroyPlan = m.Current.DriftCheck, want.Module.Options.Destroy
	if m.Ledger.Plan == nil {
		p.acceptEmptyPlan(want)
	} else {
		p.acceptChanges(ctx, want, files.ID, drift)
	}
	return nil
}

// readPlan reads the forms of a plan that the object has a use for. One that is
// too large is left out, unless a webhook must judge it. A plan that is not
// saved has only its text.
func (p *pass) readPlan(ctx context.Context, runID string, saved bool) (files planstore.Plan, mask func(string) string, err error) {
	readable, judged := p.object.Spec.StoreReadablePlan, webhook.Wanted(p.object)
	for _, file := range []struct {
		name   string
		into   *[]byte
		wanted bool
	}{
		{job.PlanKey, &files.Binary, saved},
		{job.PlanJSONKey, &files.JSON, saved && (judged || readable == tofu.ReadablePlanJSON)},
		{job.PlanTextKey, &files.Text, p.memory.Current.DriftCheck || readable == tofu.ReadablePlanHuman},
	} {
		if !file.wanted {
			continue
		}
		*file.into, err = p.runs.PlanFile(ctx, runID, file.name)
		absent := errors.Is(err, blob.ErrTooLarge) || errors.Is(err, blob.ErrNotFound)
		if err != nil && (!absent || judged && file.name == job.PlanJSONKey) {
			return files, nil, fmt.Errorf("read the plan: %w", err)
		}
	}
	var secrets []string
	if judged || files.Text != nil {
		if secrets, err = p.runs.Secrets(ctx, runID); err != nil {
			return files, nil, err
		}
	}
	mask = job.NewMasker(secrets).Replace
	files.Text = []byte(mask(string(files.Text)))
	return files, mask, nil
}

// name returns a plan's id. An empty plan uses up that of its revision too, so
// that an approval given before it cannot release a later one.
func (p *pass) name(ctx context.Context, want desired, runID string) (string, error) {
	id, ledger := planID(want.Origin.Revision), &p.memory.Ledger
	if ledger.Plan == nil {
		_, err := p.runs.UseName(ctx, id, runID)
		return id, err
	}
	if want.mode != manual && ptr.OrZero(ledger.Offer).Revision != want.Origin.Revision {
		ledger.Offer = nil // Only an approval has a reason to outlive its revision.
	}
	return p.runs.Offer(ctx, id)
}

func (p *pass) acceptEmptyPlan(want desired) {
	destroy, message := want.Module.Options.Destroy, "Plan no changes"
	if destroy {
		message = "No objects need to be destroyed"
	}
	p.memory.Status.Plan.Pending = ""
	p.set(tofu.ConditionPlan, no(tofu.ReasonTerraformPlannedNoChanges, message))
	p.succeed(want.Origin, destroy, tofu.ReasonTerraformPlannedNoChanges, message)
}

func (p *pass) acceptChanges(ctx context.Context, want desired, id, drift string) {
	m := p.memory
	isNew := m.Status.Plan.Pending != id
	m.Status.Plan.Pending = id
	p.set(tofu.ConditionPlan, yes(tofu.ReasonTerraformPlannedWithChanges, "Plan generated"))
	if !m.Current.DriftCheck {
		m.InStep = nil
	}
	switch err := m.Ledger.Permits(want.approvalOf(m)); {
	case err == nil:
		if m.Current.DriftCheck {
			p.warn(ctx, tofu.ReasonDriftDetected, drift)
		}
		p.setReady(unknown(tofu.ReasonTerraformPlannedWithChanges, "Plan generated"))
	case errors.Is(err, engine.ErrHeld):
		p.end(want.Origin, waiting, no(ReasonApplyOutcomeUnknown, m.withCost(m.Ledger.HoldPrompt())))
	case want.mode == auto && want.caution(m) != "":
		p.end(want.Origin, waiting, no(ReasonApprovalRequired, m.withCost(annotationPrompt(id)+" "+want.caution(m)+".")))
	case want.mode == auto:
		p.end(want.Origin, waiting, no(ReasonCostCeilingExceeded, m.withCost(annotationPrompt(id))))
	default:
		message := m.withCost(prompt(want.mode, want.approval.Name, id))
		if isNew && want.mode == manual {
			p.inform(ctx, tofu.ReasonTerraformPlanSucceed, message)
		}
		ready := unknown(tofu.ReasonTerraformPlannedWithChanges, message)
		if m.Current.DriftCheck {
			ready = no(tofu.ReasonDriftDetected, message+"\n"+drift)
		}
		p.end(want.Origin, waiting, ready)
	}
}

func (p *pass) now() *metav1.Time { return new(metav1.NewTime(p.engine.Now())) }
