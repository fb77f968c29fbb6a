package cluster

import (
	"context"
	"errors"

	"github.com/lullops/lull/internal/core"
)

// Interrupted reports whether a pass was cut short: its time is up, its cluster does not answer,
// or its lease has passed to another. That says nothing about the object, so the pass writes no
// status and no event.
func Interrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, core.ErrUnreachable) || errors.Is(err, core.ErrLeaseLost)
}
