package clusters

import (
	"context"
	"fmt"

	"github.com/lullops/lull/internal/cli/session"
)

// step is one change. Each can be made again, and the record comes last, so an interrupted
// command is finished by repeating it.
type step struct {
	what string
	do   func(context.Context) error
}

func takeSteps(ctx context.Context, s *session.Session, steps []step) error {
	var whats []string
	for _, step := range steps {
		whats = append(whats, step.what)
	}
	if err := s.Confirm(ctx, whats...); err != nil {
		return err
	}
	for i, step := range steps {
		done := s.Err.Progress(fmt.Sprintf("Step %d of %d", i+1, len(steps)))
		err := step.do(ctx)
		done()
		if err != nil {
			return fmt.Errorf("could not %s: %w\nMend that and run the same command again", step.what, err)
		}
	}
	return nil
}
