package terranetes

import (
	"cmp"
	"context"
	"errors"
	"time"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/gate"
	"github.com/lullops/lull/internal/terraform/ptr"
)

const (
	rescanAfter = 10 * time.Minute
	maxUnpriced = 512
)

// check takes a finished plan through its pricing and its scan. It leaves a
// stage open, or the attempt in its next phase.
func (p *pass) check(ctx context.Context, want desired) error {
	if err := p.checkPlannedState(ctx, want); err != nil {
		return err
	}
	a := &p.memory.Attempt
	if !a.Rescan.IsZero() && !p.engine.Now().Before(a.Rescan) {
		a.Rescan = time.Time{}
		gate.RetryFailed(&p.memory.Ledger)
	}
	review, err := want.gate.Advance(ctx, p.runs)
	if err != nil || review.Running {
		return err
	}
	cost, scan := ptr.OrZero(review.Cost), ptr.OrZero(review.Verdict)
	if err := errors.Join(p.publishReport(ctx, job.ActionPrice, cost.Report), p.publishReport(ctx, job.ActionScan, scan.Report)); err != nil {
		return err
	}
	a.Costs, a.Monthly, a.Unpriced = review.Cost.Status(), cost.Monthly, cluster.Truncate(cost.Detail, maxUnpriced)
	switch {
	case cost.Malformed:
		p.fail(no(api.ConditionReady, api.ReasonActionRequired, "The cost report in Secret %s cannot be read: %s", p.secretName(costsPrefix), cost.Detail))
	case !review.Passed():
		return p.reject(&scan)
	case a.Changes:
		a.Phase, a.Policy = passed, scan.Policy
	default:
		a.Policy = scan.Policy
		p.end(done)
	}
	return nil
}

// reject holds back a plan that has not passed its scan.
func (p *pass) reject(scan *gate.Verdict) error {
	a, report := &p.memory.Attempt, p.secretName(policyPrefix)
	switch scan.Outcome {
	case gate.Missing:
		if a.Rescan.IsZero() {
			a.Rescan = p.engine.Now().Add(rescanAfter)
		}
		return no(api.ConditionSecurityPolicy, api.ReasonWarning, "%s for Secret %s/%s. It will be made again.",
			scan.Message(), p.visit.Cluster.TerranetesHome(), report).because(scan.Detail).blocks(a.Rescan.Sub(p.engine.Now()))
	case gate.Failed:
		p.fail(no(api.ConditionSecurityPolicy, api.ReasonActionRequired, "%s. The report is in Secret %s.", scan.Message(), report))
	default:
		p.fail(no(api.ConditionSecurityPolicy, api.ReasonError, "%s", scan.Message()).because(scan.Detail))
	}
	return nil
}

// needsPerson says in a sentence why the saved plan needs approval, or nothing.
func (p *pass) needsPerson(want desired) string {
	a := &p.memory.Attempt
	var cost *gate.Cost
	if want.gate.Prices() {
		cost = &gate.Cost{Stage: gate.Stage{Detail: a.Unpriced}, Monthly: a.Monthly}
	}
	caution := p.memory.Ledger.Caution.Explain(a.Destroy)
	switch over := want.ceiling.Holds(cost); {
	case a.Destroy:
		return caution
	case over != "", p.object.Spec.EnableAutoApproval:
		return cmp.Or(over, caution)
	}
	return "Automatic approval is off"
}
