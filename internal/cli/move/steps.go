package move

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
)

// step is one thing that a command does, as it is shown meanwhile and afterwards.
type step struct {
	doing, done string
	run         func(context.Context) error
}

func runSteps(ctx context.Context, s *session.Session, steps ...step) error {
	for _, step := range steps {
		end := s.Err.Progress(step.doing)
		err := step.run(ctx)
		end()
		if err != nil {
			return err
		}
		if step.done != "" {
			s.Out.Printf("%s %s\n", term.Good.Of("✔"), step.done)
		}
	}
	return nil
}

// obstacles are what keeps a step from being done yet, one line each.
type obstacles []string

func (o obstacles) Error() string {
	const most = 20
	lines := make([]string, 0, most+1)
	for _, line := range o[:min(len(o), most)] {
		lines = append(lines, "\n  "+term.Clean(line))
	}
	if len(o) > most {
		lines = append(lines, fmt.Sprintf("\n  and %d more", len(o)-most))
	}
	return strings.Join(lines, "")
}

// await looks until there is no obstacle. When its patience ends, it returns the last that it saw.
func await(ctx context.Context, patience time.Duration, look func(context.Context) (obstacles, error)) error {
	const firstPause, lastPause = 100 * time.Millisecond, 3 * time.Second
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(pause*3/2, lastPause) {
		found, err := look(ctx)
		switch {
		case err != nil || len(found) == 0:
			return err
		case !time.Now().Before(deadline):
			return found
		case !core.Sleep(ctx, pause):
			return ctx.Err()
		}
	}
}

func isObstacle(err error) bool { return errors.As(err, new(obstacles)) }
