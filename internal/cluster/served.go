package cluster

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/lullops/lull/internal/core"
)

// Served is a kind that a job reconciles.
type Served struct {
	Kind Kind
	// Optional means that a cluster without the kind's CRD is worth no warning.
	Optional bool
	// Reconcile has the contract of core.Reconciler. It need not handle a write conflict: if it
	// returns one, it is called again at once.
	Reconcile func(ctx context.Context, visit *Visit) (core.Next, error)
	// Settle has the contract of core.Settler. Only a kind whose work outlasts a run needs it.
	Settle func(ctx context.Context, visit *Visit) (core.Next, error)
}

// Reconcilers adapts a job's kinds to core, for one invocation.
func Reconcilers(pool *Pool, kinds []Served) map[string]core.Reconciler {
	shared := &core.Shared[sharedRef, []byte]{}
	adapt := func(kind Kind, work func(context.Context, *Visit) (core.Next, error)) core.ReconcilerFunc {
		return func(ctx context.Context, run *core.Run) (core.Next, error) {
			client, err := pool.Client(ctx, run.Cluster)
			if err != nil {
				return core.Next{}, err
			}
			next, err := work(ctx, &Visit{Run: run, Client: client, Ref: kind.Named(run.Key.Namespace, run.Key.Name), shared: shared})
			switch {
			case errors.Is(err, core.ErrUnreachable):
				return core.Next{}, err
			case apierrors.IsConflict(err):
				return core.After(core.Backoff(run.Attempts+1) / 20), err
			}
			return next, err
		}
	}
	reconcilers := map[string]core.Reconciler{}
	for _, served := range kinds {
		reconciler := adapt(served.Kind, served.Reconcile)
		reconcilers[served.Kind.Name] = reconciler
		if served.Settle != nil {
			reconcilers[served.Kind.Name] = settler{reconciler, adapt(served.Kind, served.Settle)}
		}
	}
	return reconcilers
}

type settler struct {
	core.Reconciler
	settle core.ReconcilerFunc
}

// Settle implements core.Settler.
func (s settler) Settle(ctx context.Context, run *core.Run) (core.Next, error) {
	return s.settle(ctx, run)
}
