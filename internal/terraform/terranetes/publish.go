package terranetes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/ptr"
)

const (
	policyKey = "results_json.json"
	costsKey  = "costs.json"
	// locationKey takes the place of a report that no Secret can hold.
	locationKey = "location"

	// maxLog lets the logs of all stages share one Secret.
	maxLog = corev1.MaxSecretSize / 5
)

// noteLog has a run's output published. That of a pricing is the operator's.
func (p *pass) noteLog(run *engine.Run) {
	if p.settings.NoWatchers || run.Action == job.ActionPrice || run.Outcome.Verdict == engine.Abandoned {
		return
	}
	if p.memory.Logs == nil {
		p.memory.Logs = map[string]string{}
	}
	p.memory.Logs[stageOf(run.Action, run.Destroy)+".log"] = run.ID
}

// publishLogs puts the output of each stage's last run where the Configuration's
// users can read it. It is a Secret, since a module can print anything.
func (p *pass) publishLogs(ctx context.Context) error {
	if len(p.memory.Logs) == 0 {
		return nil
	}
	ref := cluster.Secrets.Named(p.object.Namespace, p.secretName(logsPrefix))
	current, err := cluster.Get[corev1.Secret](ctx, p.visit.Client, ref)
	if err != nil {
		return err
	}
	data := map[string][]byte{}
	maps.Copy(data, ptr.OrZero(current).Data)
	for key, runID := range p.memory.Logs {
		text, err := p.runs.Log(ctx, runID)
		if err != nil && !errors.Is(err, blob.ErrTooLarge) {
			return err
		}
		heading := fmt.Sprintf("Run %s. The whole log is %s\n", runID, p.location(runID, job.LogKey))
		data[key] = append([]byte(heading), text[max(0, len(text)-maxLog):]...)
	}
	if _, err := p.putSecret(ctx, ref, current, data, false); p.forgive(err) != nil {
		return err
	}
	p.memory.Logs = nil
	return nil
}

// publishReport copies a stage's report to both namespaces. With none, it
// removes that of an earlier plan.
func (p *pass) publishReport(ctx context.Context, action job.Action, report []byte) error {
	prefix, key := policyPrefix, policyKey
	if action == job.ActionPrice {
		prefix, key = costsPrefix, costsKey
	}
	data := map[string][]byte{key: report}
	if len(report) > corev1.MaxSecretSize {
		data = map[string][]byte{locationKey: []byte(p.location(p.memory.Ledger.Review.Stages[action].RunID, job.ReportKey))}
	}
	for _, namespace := range slices.Compact([]string{p.visit.Cluster.TerranetesHome(), p.object.Namespace}) {
		ref := cluster.Secrets.Named(namespace, p.secretName(prefix))
		current, err := cluster.Get[corev1.Secret](ctx, p.visit.Client, ref)
		switch {
		case err != nil:
		case report != nil:
			_, err = p.putSecret(ctx, ref, current, data, false)
		case current != nil:
			err = p.deleteSecret(ctx, ref)
		}
		if p.forgive(err) != nil {
			return err
		}
	}
	return nil
}

// forgive keeps a copy that is only for reading from holding up the work.
func (p *pass) forgive(err error) error {
	if refused, ok := errors.AsType[*refusedError](err); ok {
		p.warn(EventNotPublished, refused.Error())
		return nil
	}
	return err
}

func (p *pass) location(runID, name string) string {
	return "s3://" + p.bucket + "/" + p.runs.Owner.Prefix(runID) + name
}
