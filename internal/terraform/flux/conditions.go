package flux

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/ptr"
)

// Reasons of lull's own, for what tofu-controller has no name for.
const (
	ReasonFieldsIgnored       = "FieldsIgnored"
	ReasonDestroySkipped      = "DestroySkipped"
	ReasonSuspended           = "Suspended"
	ReasonStateUntrusted      = "StateUntrusted"
	ReasonExecutorUnavailable = "ExecutorUnavailable"
	ReasonStateChunked        = "StateChunked"
	ReasonApprovalRequired    = "ApprovalRequired"
	ReasonApplyOutcomeUnknown = "ApplyOutcomeUnknown"
)

// verdict is a condition without its type and times.
type verdict struct {
	Status  metav1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason"`
	Message string                 `json:"message"`
}

func yes(reason, message string) verdict { return verdict{metav1.ConditionTrue, reason, message} }

func no(reason, message string) verdict { return verdict{metav1.ConditionFalse, reason, message} }

func unknown(reason, message string) verdict {
	return verdict{metav1.ConditionUnknown, reason, message}
}

// setReady leaves Stalled to its caller, which sets it again if it still holds.
func (p *pass) setReady(ready verdict) {
	p.set(tofu.ConditionReady, ready)
	if ready.Status == metav1.ConditionUnknown {
		p.set(tofu.ConditionReconciling, yes(tofu.ReasonProgressing, ready.Message))
	} else {
		p.remove(tofu.ConditionReconciling)
	}
	p.remove(tofu.ConditionStalled)
}

// stall keeps the transition time of a stall that the object already shows.
func (p *pass) stall(reason, message string) {
	if shown := meta.FindStatusCondition(p.object.Status.Conditions, tofu.ConditionStalled); shown != nil {
		p.memory.Status.Conditions = append(p.memory.Status.Conditions, *shown)
	}
	p.set(tofu.ConditionStalled, yes(reason, message))
}

func (p *pass) set(kind string, v verdict) {
	p.memory.Status.Conditions = cluster.SetCondition(p.memory.Status.Conditions, metav1.Condition{
		Type: kind, Status: v.Status, Reason: v.Reason, Message: engine.Printable(v.Message), ObservedGeneration: p.object.Generation,
	}, cluster.OnStatus)
}

func (p *pass) remove(kind string) {
	p.memory.Status.Conditions = slices.DeleteFunc(p.memory.Status.Conditions, func(c metav1.Condition) bool { return c.Type == kind })
}

func (p *pass) condition(kind string) metav1.Condition {
	return ptr.OrZero(meta.FindStatusCondition(p.memory.Status.Conditions, kind))
}

// shownReady is Ready as the object shows it, which may not be as the pass has set it.
func (p *pass) shownReady() metav1.Condition {
	return ptr.OrZero(meta.FindStatusCondition(p.object.Status.Conditions, tofu.ConditionReady))
}
