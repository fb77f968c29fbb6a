// Command lull runs and operates lull.
package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli"
)

func main() {
	if serve := functionMain(filepath.Base(os.Args[0])); serve != nil {
		serve()
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	process := cli.Process{Args: os.Args[1:], Getenv: os.Getenv, In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	code := cli.Run(ctx, process, developmentCommands()...)
	stop()
	os.Exit(code)
}

func developmentCommands() []*cobra.Command {
	return []*cobra.Command{newDemoCommand(), newDevCommand(), newInvokeCommand()}
}
