package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/stack/engine"
	"github.com/lullops/lull/internal/stack/rules"
)

// maxNodeMessage keeps the status of the largest Stack well within what etcd stores.
const maxNodeMessage = 600

// report writes the status, and tells of a Stack that has become ready or has stalled.
func (p *pass) report(ctx context.Context, failure error) error {
	if p.result == nil && apierrors.IsConflict(failure) {
		return nil // The Stack has changed, and is read again at once.
	}
	before := p.stack.Status
	after := before
	after.ObservedGeneration, after.Preview = p.stack.Generation, nil
	verdict := verdictOn(failure)
	if p.result != nil {
		verdict = *p.result
		describeNodes(&after, verdict.Nodes)
	}
	if p.previewing() && verdict.State == engine.Ready { // Nothing is kept up, so it must not pass for ready.
		verdict = engine.Result{State: engine.Reconciling, Reason: engine.ReasonPreview, Message: "nothing would change"}
	}
	after.Conditions = conditions(before.Conditions, verdict, p.stack.Generation)
	p.Report(reportOf(verdict))
	if err := cluster.SetStatus(ctx, p.Visit, p.stack, before, after); err != nil {
		return err
	}
	was := cmp.Or(meta.FindStatusCondition(before.Conditions, api.ConditionReady), &metav1.Condition{})
	is := meta.FindStatusCondition(after.Conditions, api.ConditionReady)
	if verdict.State != engine.Reconciling && (was.Reason != is.Reason || was.ObservedGeneration != is.ObservedGeneration) {
		p.Event(ctx, p.stack, cluster.Event{Warning: verdict.State == engine.Stalled, Reason: is.Reason, Message: is.Message})
	}
	return nil
}

// verdictOn sums up a pass that ended before the engine ran.
func verdictOn(failure error) engine.Result {
	if s, isStall := errors.AsType[stall](failure); isStall {
		return engine.Result{State: engine.Stalled, Reason: s.reason, Message: s.Error()}
	}
	if errors.Is(failure, format.ErrNewer) {
		return engine.Result{State: engine.Stalled, Reason: engine.ReasonNewerFormat, Message: failure.Error()}
	}
	return engine.Result{State: engine.Reconciling, Reason: engine.ReasonCallFailed, Message: fmt.Sprint(failure)}
}

func describeNodes(status *api.StackStatus, nodes []engine.NodeResult) {
	status.Resources = nil
	ready := 0
	for _, node := range nodes {
		status.Resources = append(status.Resources, api.ResourceStatus{
			Name: node.Name, Object: api.ObjectReference(node.Identity), UID: node.ID, Phase: string(node.Phase),
			PendingReplacement: node.PendingReplacement, Reason: node.Reason, Message: cluster.Truncate(node.Message, maxNodeMessage),
		})
		if node.Action != "" && node.Action != engine.Keep {
			status.Preview = append(status.Preview, api.Change{Name: node.Name, Action: string(node.Action), Reason: cluster.Truncate(node.Why, maxNodeMessage)})
		}
		if node.Phase == engine.PhaseReady {
			ready++
		}
	}
	status.ReadyResources = fmt.Sprintf("%d/%d", ready, len(nodes))
}

func conditions(old []metav1.Condition, verdict engine.Result, generation int64) []metav1.Condition {
	condition := metav1.Condition{
		Type: string(verdict.State), Status: metav1.ConditionTrue, ObservedGeneration: generation,
		Reason: cmp.Or(verdict.Reason, string(verdict.State)), Message: verdict.Message,
	}
	ready := condition
	if ready.Type = api.ConditionReady; verdict.State != engine.Ready {
		ready.Status = metav1.ConditionFalse
	}
	all := cluster.SetCondition(cluster.SetCondition(old, ready, cluster.OnStatus), condition, cluster.OnStatus)
	return slices.DeleteFunc(all, func(c metav1.Condition) bool {
		return c.Type != condition.Type && (c.Type == api.ConditionReconciling || c.Type == api.ConditionStalled)
	})
}

// tellDeeds makes one event for each sort of change, however many objects it was made to.
func (p *pass) tellDeeds(ctx context.Context) {
	if p.children == nil {
		return
	}
	for _, action := range []engine.Action{engine.Delete, engine.Create, engine.Update} {
		if objects := p.children.deeds[action]; len(objects) > 0 {
			slices.Sort(objects)
			done := string(action) + "d"
			p.Event(ctx, p.stack, cluster.Event{Reason: done, Message: done + " " + rules.Some(objects)})
		}
	}
}
