package operate

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/core"
)

func resumeCommand(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume " + scopeUsage,
		Short: "End a pause",
		Long: `End a pause. What changed or fell due meanwhile is taken up by the next tick.

Name the scope as it was paused: pauses of wider and narrower scopes stay, and are listed. The exit
code is 3 if a wider one still holds what you named.`,
		Example: `  lull resume terraform/network -n team-a
  lull resume cluster/prod --yes`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeScope(s),
		RunE:              func(cmd *cobra.Command, args []string) error { return resume(cmd.Context(), s, args[0]) },
	}
	s.AddYesFlag(cmd)
	return cmd
}

func resume(ctx context.Context, s *session.Session, arg string) error {
	scope, cluster, err := findScope(ctx, s, arg)
	if err != nil {
		return err
	}
	d, err := s.Deployment(ctx)
	if err != nil {
		return err
	}
	outcome := fmt.Sprintf("There is no pause of %s.", scope)
	if old, found := haltAt(cluster, scope); found {
		if err := s.Confirm(ctx, "end "+old.describe(time.Now()), "act on what has changed meanwhile, from the next tick"); err != nil {
			return err
		}
		if err := d.Table.Resume(ctx, scope); err != nil {
			return err
		}
		outcome = fmt.Sprintf("Ended the pause of %s.", scope)
	}
	s.Out.Printf("%s\n", outcome)

	others, stillHeld := overlapping(cluster, scope)
	var next []string
	for _, other := range others {
		s.Out.Printf("There is still %s\n", other.describe(time.Now()))
		next = append(next, other.ending())
	}
	printNext(s.Out, next...)
	return findings(nil, stillHeld)
}

// overlapping lists the other halts that lie around or within a scope, and reports whether any
// holds all of it.
func overlapping(cluster core.Cluster, scope core.Scope) (others []pauseStatus, held bool) {
	for _, halt := range haltsOf(cluster) {
		around, within := halt.Scope.Covers(core.Key(scope)), scope.Covers(core.Key(halt.Scope))
		if (around || within) && (halt.Scope != scope || halt.Releasing) {
			others, held = append(others, halt), held || around
		}
	}
	return others, held
}
