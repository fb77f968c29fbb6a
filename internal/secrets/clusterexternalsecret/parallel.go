package clusterexternalsecret

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/lullops/lull/internal/core"
)

// writers is how many namespaces are written at once.
const writers = 16

// inParallel gives each item's error. One that fails stops no other, unless the whole cluster
// has failed: each would then wait for the same timeout.
func inParallel[T any](ctx context.Context, items []T, do func(T) error) []error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(writers)
	for i, item := range items {
		group.Go(func() error {
			if errs[i] = context.Cause(ctx); errs[i] == nil {
				errs[i] = do(item)
			}
			if errors.Is(errs[i], core.ErrUnreachable) {
				stop(errs[i])
			}
			return nil
		})
	}
	_ = group.Wait() // The failures are in errs.
	return errs
}
