package record

import (
	"context"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/rehearsal"
)

// Rehearse is Reconcile for a rehearsal, in which the memory starts empty and no state is locked.
func Rehearse[T any, P cluster.Object[T], M any](
	ctx context.Context, visit *cluster.Visit, front FrontEnd[M], work func(*T, *M, Binding) (rehearsal.Result, error),
) (rehearsal.Result, error) {
	object, err := cluster.Self[T, P](ctx, visit)
	switch {
	case object == nil:
		return rehearsal.Gone, err
	case P(object).GetDeletionTimestamp() != nil:
		return rehearsal.Deleting, nil
	}
	memory, binding, err := front.openFor(visit, P(object))
	if err != nil {
		return rehearsal.Result{}, err
	}
	binding.Runs.BeginRehearsal()
	return work(object, memory, binding)
}
