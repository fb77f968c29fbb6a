package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/devstack/demo"
)

func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show the three jobs at work on a local cluster and a local AWS",
		Long: `Run the three jobs on the local stack of lull dev, kill a function in mid-work, and take a Stack up
and down. Each step is checked before it is reported. Missing tools are installed first, with micromamba.

It needs no AWS account, no cluster and no checkout, and stops all that it starts.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // Piped into head, it must still live to clean up.
			if err := demo.Run(ctx, cmd.OutOrStdout(), cmd.ErrOrStderr()); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "\nAll checks passed, and everything is stopped. To try your own manifests:\n  %s dev --dir /tmp/lull\n", os.Args[0])
			return nil
		},
	}
}
