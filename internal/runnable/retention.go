package runnable

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
)

// prune deletes the finished runs that the policy does not keep. A failure stops nothing else.
func (p *pass) prune(ctx context.Context) error {
	for _, r := range surplus(p.runs, p.runnable.Spec.RetentionPolicy, p.memory.Current.UID) {
		if err := p.ConfirmLease(ctx); err != nil {
			return err
		}
		if err := p.account.Delete(ctx, p.refOf(r.runRef), r.UID, ""); err != nil {
			p.Log.Warn("old run not deleted", "run", r.Name, "error", err)
			continue
		}
		p.tell(ctx, "StampedObjectRemoved", fmt.Sprintf("Deleted object [%s]", p.qualified(ctx, r.runRef)))
	}
	return nil
}

// surplus picks the runs to delete from a list that has the oldest first.
func surplus(runs []sighting, policy carto.RetentionPolicy, current types.UID) []run {
	successes := cmp.Or(policy.MaxSuccessfulRuns, carto.DefaultRetainedRuns)
	failures := cmp.Or(policy.MaxFailedRuns, carto.DefaultRetainedRuns)
	var doomed []run
	for _, s := range slices.Backward(runs) {
		if !s.Verdict.final() || s.Fate != "" || s.object.GetDeletionTimestamp() != nil {
			continue
		}
		room := &failures
		if s.Verdict.succeeded() {
			room = &successes
		}
		if *room--; *room < 0 && s.UID != current {
			doomed = append(doomed, s.run)
		}
	}
	return doomed
}
