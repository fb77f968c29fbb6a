package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
)

type devOptions struct {
	dir         string
	manual      bool
	mode        string
	ambientRole string
}

func newDevCommand() *cobra.Command {
	var options devOptions
	cmd := &cobra.Command{
		Use:   "dev --dir DIR [--mode schedule|doorbell|linger | --manual] [--ambient-role ARN]",
		Short: "Run a local cluster, a local AWS and lull's functions",
		Long: `Run etcd, kube-apiserver and moto on loopback, and lull's functions as Lambda would: as processes,
on the schedule and by events. Missing tools are installed first. It runs until it is interrupted.
The functions are the binaries beside this command if all five are there, and otherwise the command itself.

Once all is ready it writes DIR/env, for a shell to load. Logs are in DIR/logs. Each start is a fresh one.
Settings such as LULL_LEASE are taken from the environment if set, and otherwise from the SAM template.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if err := runDev(ctx, options, cmd.OutOrStdout(), cmd.ErrOrStderr()); ctx.Err() == nil {
				return err
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&options.dir, "dir", "", "directory for the env file, the logs and the servers' data (required)")
	cmd.Flags().BoolVar(&options.manual, "manual", false, "schedule nothing and deliver no event: work is done only by lull invoke")
	cmd.Flags().StringVar(&options.mode, "mode", "", "how a change in the cluster is seen: schedule, doorbell or linger (the default)")
	cmd.Flags().StringVar(&options.ambientRole, "ambient-role", "", "AWS role for stores and generators that name no credentials, in every namespace")
	return cmd
}

func (o devOptions) validate() error {
	mode := core.Mode(o.mode)
	switch {
	case o.dir == "":
		return errors.New("--dir is required: name a directory for the env file and the logs")
	case o.ambientRole != "" && !arn.IsARN(o.ambientRole):
		return fmt.Errorf("--ambient-role is %q: give an ARN such as arn:aws:iam::123456789012:role/name", o.ambientRole)
	case !slices.Contains([]core.Mode{"", core.ModeSchedule, core.ModeDoorbell, core.ModeLinger}, mode):
		return fmt.Errorf("--mode is %q: give schedule, doorbell or linger", mode)
	case o.manual && mode != "" && mode != core.ModeSchedule:
		return fmt.Errorf("--mode %s starts functions by itself, and --manual starts none: leave out one of the two", mode)
	}
	return nil
}

func runDev(ctx context.Context, options devOptions, out, progress io.Writer) error {
	if err := options.validate(); err != nil {
		return err
	}
	stack, err := devstack.Start(ctx, devstack.Options{Dir: options.dir, Progress: progress})
	if err != nil {
		return err
	}
	defer stack.Stop()
	deployment, err := deployDev(ctx, stack, options, progress)
	if err != nil {
		return err
	}
	sam, err := deployment.ServeSAMLocal()
	if err != nil {
		return err
	}
	env, err := deployment.WriteEnv()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Ready. Press Ctrl-C to stop. In another shell:\n  . %s\n  %s get namespaces\nLogs are in %s\n",
		devstack.ShellQuote(env), devstack.ShellQuote(stack.Tools.Path("kubectl")), stack.LogDir())
	fmt.Fprintf(out, "To run a function in Docker Desktop, with dummy keys, from the repository after `sam build`:\n  %s\n", sam.Command("sync"))
	select {
	case <-ctx.Done():
		return nil
	case err := <-stack.Failed():
		return err
	}
}

// deployDev sets lull going on the stack.
func deployDev(ctx context.Context, stack *devstack.Stack, options devOptions, progress io.Writer) (*devstack.Deployment, error) {
	settings, err := devstack.DevSettings(ctx, os.Environ(), progress)
	if err != nil {
		return nil, err
	}
	binDir, err := stack.CommandBinaries()
	if err != nil {
		return nil, err
	}
	deployment, err := stack.Deploy(ctx, devstack.DeployOptions{
		BinDir:    binDir,
		Functions: devstack.AllFunctions(),
		Manual:    options.manual,
		CodeBuild: true,
		Settings:  settings,
		Cluster: func(c *core.Cluster) {
			c.Mode = cmp.Or(core.Mode(options.mode), c.Mode)
			if options.ambientRole != "" {
				c.AmbientRole, c.AmbientNamespaces = options.ambientRole, []string{"*"}
			}
		},
	})
	if err != nil {
		return nil, err
	}
	if _, err := deployment.ServeCodeBuild(); err != nil {
		return nil, err
	}
	if !options.manual {
		deployment.AnnounceSecrets()
		deployment.StartSchedule(0)
	}
	return deployment, nil
}
