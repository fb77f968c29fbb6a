// Package runs shows, approves and stops Terraform runs, and looks after their state.
package runs

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	terranetes "github.com/lullops/lull/api/terranetes/v1alpha1"
	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/record"
)

const (
	planFunction = "plan"
	pollInterval = time.Second
	// completionTimeout keeps a slow network from freezing a shell.
	completionTimeout = 3 * time.Second
)

// kinds have runs.
var kinds = []string{tofu.KindTerraform, terranetes.KindConfiguration}

// Commands returns the package's commands.
func Commands(s *session.Session) []*cobra.Command {
	return []*cobra.Command{logsCommand(s), planCommand(s), approveCommand(s), cancelCommand(s), stateCommand(s)}
}

// target is the object that a command is about, as its record last showed it.
type target struct {
	session.Object
	cli        *session.Session
	deployment *session.Deployment
	standing   core.Standing
	// runs holds no lease, so it can start and settle nothing.
	runs *engine.Session
}

// onTarget completes a command whose first argument names an object that has runs.
func onTarget(s *session.Session, cmd *cobra.Command, do func(ctx context.Context, t *target, rest []string) error) *cobra.Command {
	cmd.ValidArgsFunction = s.CompleteObject(kinds...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := openTarget(cmd.Context(), s, args[0])
		if err != nil {
			return err
		}
		return do(cmd.Context(), t, args[1:])
	}
	return cmd
}

func openTarget(ctx context.Context, s *session.Session, arg string) (*target, error) {
	object, err := s.Object(ctx, arg, kinds...)
	if err != nil {
		return nil, err
	}
	d, err := s.Deployment(ctx)
	if err != nil {
		return nil, err
	}
	if d.Bucket == "" {
		return nil, fmt.Errorf("the deployment %s has no bucket of runs: switch the plan job on in its parameters", d.Name)
	}
	t := &target{Object: object, cli: s, deployment: d, runs: &engine.Session{Engine: &engine.Engine{Store: blob.NewS3(d.AWS, d.Bucket), Now: time.Now}}}
	_, err = t.reread(ctx)
	return t, err
}

// reread brings the target up to date with its record.
func (t *target) reread(ctx context.Context) (*engine.Ledger, error) {
	stored, err := t.deployment.Table.Function(planFunction).Get(ctx, t.Key)
	if err != nil {
		return nil, err
	}
	t.standing, t.runs.Owner = stored.Standing, record.OwnerOf(t.Key, stored.State.Owner)
	t.runs.Ledger, err = record.LedgerOf(stored)
	return t.runs.Ledger, err
}

// known returns an error if lull has no record of the object. Its runs and states may outlive it.
func (t *target) known() error {
	if t.runs.Owner.UID == "" {
		return fmt.Errorf("lull has no record of %s: check -n and --cluster, or see `lull status`", t.Object)
	}
	return nil
}

// line is a command about the target that a person can paste.
func (t *target) line(command string, args ...string) string {
	line := "lull " + command + " " + session.Words(t.Key)
	for _, arg := range args {
		line += " " + arg
	}
	return line
}

// wake has plan look at the object now. Its next tick would too, so a failure is only a warning.
func (t *target) wake(ctx context.Context) {
	event := struct {
		Wake []core.Key `json:"wake"`
	}{[]core.Key{t.Key}}
	if err := session.Send(ctx, t.deployment, planFunction, event); err != nil {
		t.cli.Err.Printf("lull will notice at its next tick, since it could not be woken: %v\n", err)
	}
}
