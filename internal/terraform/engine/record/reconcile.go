package record

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/terraform/engine"
)

// ReasonBuildAtRisk is that of the Warning event for a build that lull cannot look after.
const ReasonBuildAtRisk = "BuildAtRisk"

// ReasonApproved is that of the event that names who approved a plan.
const ReasonApproved = "PlanApproved"

// FrontEnd describes one whose memory of an object is an M.
type FrontEnd[M any] struct {
	Engine *engine.Engine
	// Bucket is where the Engine keeps runs.
	Bucket string
	Ledger func(*M) *engine.Ledger
}

// Reconcile reads the visited object and hands it to work with its memory. If the
// record is that of a deleted object, even one of the same name, that object's
// last run is first seen to its end.
func Reconcile[T any, P cluster.Object[T], M any](
	ctx context.Context, visit *cluster.Visit, front FrontEnd[M], work func(*T, *M, Binding) (core.Next, error),
) (core.Next, error) {
	object, err := cluster.Self[T, P](ctx, visit)
	if err != nil {
		return core.Next{}, err
	}
	if owner := visit.StateOwner(); owner != "" && (object == nil || owner != string(P(object).GetUID())) {
		if settled, err := front.settle(ctx, visit, owner); !settled {
			return core.NextTick(), err
		}
	}
	if object == nil {
		return core.Retire(), nil
	}
	memory, binding, err := front.openFor(visit, P(object))
	if err != nil {
		return core.NextTick(), err
	}
	binding.Runs.Warn = func(ctx context.Context, message string) {
		visit.Event(ctx, P(object), cluster.Event{Warning: true, Reason: ReasonBuildAtRisk, Message: engine.Printable(message)})
	}
	if ledger := binding.Runs.Ledger; ledger.TakeApproval(P(object).GetAnnotations()) {
		message := fmt.Sprintf("%s approved the plan of run %s", ledger.Proposal.ApprovedBy, ledger.Proposal.ID)
		visit.Event(ctx, P(object), cluster.Event{Reason: ReasonApproved, Message: engine.Printable(message)})
	}
	binding.Runs.Ledger.NoteProgress(P(object))
	next, err := work(object, memory, binding)
	binding.Runs.Ledger.NoteProgress(P(object))
	binding.raiseAlarms(err)
	return next, err
}

// settle sees the last run of a deleted object to its end and discards the inputs
// that were kept for it. It reports whether both are done.
func (f FrontEnd[M]) settle(ctx context.Context, visit *cluster.Visit, uid string) (bool, error) {
	_, binding, err := f.open(visit, uid)
	if err != nil {
		return false, err
	}
	if _, err := binding.Poll(ctx); err != nil || binding.Runs.Ledger.Open != nil {
		binding.raiseAlarms(err)
		return false, err
	}
	err = binding.Runs.Discard(ctx)
	return err == nil, err
}

// openFor opens the memory of a live object, whose annotations have a say in its runs.
func (f FrontEnd[M]) openFor(visit *cluster.Visit, object metav1.Object) (*M, Binding, error) {
	memory, binding, err := f.open(visit, string(object.GetUID()))
	if err != nil {
		return nil, Binding{}, err
	}
	binding.Runs.AcceptState = object.GetAnnotations()[engine.AnnotationAcceptState]
	binding.Runs.Placement = engine.PlacementOf(object.GetAnnotations())
	return memory, binding, nil
}

func (f FrontEnd[M]) open(visit *cluster.Visit, uid string) (*M, Binding, error) {
	state, err := core.OpenState[M](visit.Run, uid)
	if err != nil {
		return nil, Binding{}, err
	}
	return &state.Value, bind(visit, f.Engine, f.Bucket, uid, f.Ledger(&state.Value), state.Save), nil
}
