package runs

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/terraform/engine"
)

func cancelCommand(s *session.Session) *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "cancel OBJECT",
		Short: "Stop an object's run cleanly",
		Long: `Stop the run that is going on. tofu is interrupted once, so that it finishes the resources in
flight; lull then saves the state and frees the lock. A run that has not started never does.
The object's next changes wait for approval, even if that is otherwise automatic.`,
		Example: `  lull cancel terraform/network -n team-a
  lull cancel configuration/bucket --yes --wait=false`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().BoolVar(&wait, "wait", true, "wait until the state is saved and the lock is free")
	s.AddYesFlag(cmd)
	return onTarget(s, cmd, func(ctx context.Context, t *target, _ []string) error { return t.cancel(ctx, wait) })
}

func (t *target) cancel(ctx context.Context, wait bool) error {
	if err := t.known(); err != nil {
		return err
	}
	open := t.runs.Ledger.Open
	if open == nil {
		return fmt.Errorf("no run of %s is going on: to keep one from starting, use `%s`", t.Object, t.line("pause"))
	}
	caller, err := sts.NewFromConfig(t.deployment.AWS).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return fmt.Errorf("ask AWS who you are: %w", err)
	}
	err = t.cli.Confirm(ctx,
		fmt.Sprintf("stop the %s %s of %s, or the run that has followed it", summarize(*open).what(), open.ID, t.Object),
		"keep the state of what it has done so far, and free its lock",
		"make the object's next changes wait for approval")
	if err != nil {
		return err
	}
	for {
		if again, err := t.cancelOpenRun(ctx, aws.ToString(caller.Arn), wait); !again {
			return err
		}
	}
}

// cancelOpenRun reports whether the run was settled before the request came: another may follow it.
func (t *target) cancelOpenRun(ctx context.Context, by string, wait bool) (again bool, err error) {
	ledger, err := t.reread(ctx)
	if err != nil {
		return false, err
	}
	if ledger.Open == nil {
		return false, fmt.Errorf("the run ended before it could be cancelled: see `%s`", t.line("logs"))
	}
	run := summarize(*ledger.Open)
	unstarted, err := t.runs.Cancel(ctx, run.ID, by)
	if err != nil {
		return false, err
	}
	if unstarted { // No result will come to wake plan.
		t.wake(ctx)
	}
	if !wait {
		t.cli.Out.Printf("Asked the %s %s to stop. To see it end:\n  %s\n", run.what(), run.ID, t.line("logs", "-f"))
		return false, nil
	}
	if err := t.awaitEnd(ctx, run.ID); err != nil {
		return false, err
	}
	past, err := t.runs.Past(ctx, run.ID)
	if errors.Is(err, blob.ErrNotFound) || err == nil && past.Outcome.CancelledBy == "" {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	t.cli.Out.Printf("The %s %s has ended: %s. %s\n", run.what(), run.ID, summarize(past.Run).result(), aftermath(t.runs.Ledger))
	return false, nil
}

func (t *target) awaitEnd(ctx context.Context, runID string) error {
	defer t.cli.Err.Progress("Waiting for the run to stop")()
	for {
		ledger, err := t.reread(ctx)
		if err != nil || ledger.Open == nil || ledger.Open.ID != runID {
			return err
		}
		if !core.Sleep(ctx, pollInterval) {
			return ctx.Err()
		}
	}
}

func aftermath(ledger *engine.Ledger) string {
	switch {
	case ledger.Hold != nil:
		return ledger.Hold.Describe()
	case ledger.Unsaved():
		return "Someone else wrote the state meanwhile, so the run's own is only in the bucket."
	}
	return "The state is saved and the lock is free."
}
