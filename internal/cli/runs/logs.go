package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/runner/blob"
)

type logsOptions struct {
	run    string
	limit  int
	follow bool
}

// logsResult is the history, and the log of one run.
type logsResult struct {
	History []runSummary `json:"history"`
	Run     runSummary   `json:"run"`
	Log     string       `json:"log"`
}

func logsCommand(s *session.Session) *cobra.Command {
	var o logsOptions
	cmd := &cobra.Command{
		Use:   "logs OBJECT",
		Short: "Show an object's runs, and the log of the last",
		Long: `Show the last runs of a Terraform object or a Configuration, and the log of one, with secret
values masked. It reads only the table and the bucket, so it works while the cluster is down.
For any other kind, it says where the logs are.`,
		Example: `  lull logs terraform/network -n team-a
  lull logs terraform/network -f
  lull logs configuration/bucket --run 20260102T030405Z-abcdefghij`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: s.CompleteObject(kinds...),
		RunE:              func(cmd *cobra.Command, args []string) error { return logs(cmd.Context(), s, args[0], o) },
	}
	cmd.Flags().StringVar(&o.run, "run", "", "show the log of the run with this `id` (default: the last)")
	cmd.Flags().IntVar(&o.limit, "limit", 10, "how many runs to list")
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "go on printing the log until the run has ended")
	s.AddOutputFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("follow", "output")
	return cmd
}

func logs(ctx context.Context, s *session.Session, arg string, o logsOptions) error {
	if o.limit < 1 {
		return session.Usagef("--limit is %d: give 1 or more", o.limit)
	}
	if object, err := s.Object(ctx, arg); err != nil {
		return err
	} else if !slices.Contains(kinds, object.Kind.Name) {
		return pointToLogs(ctx, s, object)
	}
	t, err := openTarget(ctx, s, arg)
	if err != nil {
		return err
	}
	result, err := t.readLogs(ctx, o)
	if err != nil {
		return err
	}
	if err := session.Show(s, result, printLogs); err != nil || s.Output() == "json" {
		return err
	}
	if o.follow && result.Run.Result == running {
		err = t.follow(ctx, result.Run.ID, len(result.Log))
	} else {
		printEnd(s.Out, result.Run, result.Log == "")
	}
	// Just after an approval, the plan's success could be taken for the apply's.
	if ledger := t.runs.Ledger; err == nil && ledger.Plan != nil && ledger.Open == nil {
		s.Err.Printf("The last plan has not been applied yet: see `%s`.\n", t.line("status"))
	}
	return err
}

func (t *target) readLogs(ctx context.Context, o logsOptions) (result logsResult, err error) {
	if result.History, err = t.history(ctx, o.limit); err != nil {
		return result, err
	}
	if len(result.History) == 0 {
		if err := t.known(); err != nil {
			return result, err
		}
		return result, fmt.Errorf("%s has had no run: `%s` says why", t.Object, t.line("status"))
	}
	if result.Run = result.History[len(result.History)-1]; o.run != "" {
		if result.Run, err = t.findRun(ctx, o.run); err != nil {
			return result, err
		}
	}
	log, err := t.runs.Log(ctx, result.Run.ID)
	result.Log = string(log)
	return result, err
}

func (t *target) findRun(ctx context.Context, id string) (runSummary, error) {
	if open := t.runs.Ledger.Open; open != nil && open.ID == id {
		return summarize(*open), nil
	}
	past, err := t.runs.Past(ctx, id)
	if errors.Is(err, blob.ErrNotFound) {
		err = fmt.Errorf("%s has no run %q in its history: `%s` lists them", t.Object, id, t.line("logs"))
	}
	return summarize(past.Run), err
}

// follow prints what a run's log gains. The log is read after the record, so its end is not missed.
func (t *target) follow(ctx context.Context, id string, printed int) error {
	for {
		if !core.Sleep(ctx, pollInterval) {
			return ctx.Err()
		}
		if _, err := t.reread(ctx); err != nil {
			return err
		}
		run, err := t.findRun(ctx, id)
		if err != nil {
			return err
		}
		log, err := t.runs.Log(ctx, id)
		if err != nil {
			return err
		}
		if len(log) > printed {
			t.cli.Out.Block("", string(log[printed:]))
			printed = len(log)
		}
		if open := t.runs.Ledger.Open; open == nil || open.ID != id {
			printEnd(t.cli.Out, run, printed == 0)
			return nil
		}
	}
}

func printLogs(p *term.Printer, result logsResult) {
	printHistory(p, result.History)
	p.Printf("\n%s\n", term.Heading.Of(fmt.Sprintf("Log of %s %s", result.Run.what(), result.Run.ID)))
	p.Block("", result.Log)
}

func printEnd(p *term.Printer, run runSummary, silent bool) {
	switch {
	case run.Result == running:
		p.Printf("\nIt is still running: give -f to follow it.\n")
		return
	case silent:
		p.Printf("%s\n", term.Faint.Of("It printed nothing, or its log has expired."))
	}
	p.Printf("\nResult: %s\n", run.result())
	p.Block("  ", run.Failure)
}

// pointToLogs explains that a kind's work is logged by its function.
func pointToLogs(ctx context.Context, s *session.Session, object session.Object) error {
	d, err := s.Deployment(ctx)
	if err != nil {
		return err
	}
	function := object.Kind.Function
	return fmt.Errorf("only Terraform objects and Configurations keep logs of their own. To see what became of %s:\n"+
		"  - run `lull status %s`, or read its events with kubectl;\n"+
		"  - search the log group of the %s function of %s in CloudWatch for %q",
		object.Ref(), session.Words(object.Key), function, d.Name, object.Key)
}
