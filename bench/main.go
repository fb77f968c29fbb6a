// Command bench measures the real function binaries on the local stack, by themselves or beside the
// controllers that they replace. `make bench` builds the functions and runs it; docs/performance.md
// has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

const exitInterrupted = 130

func main() { os.Exit(exitCode()) }

func exitCode() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	options, err := parseFlags(os.Args[1:], os.Stderr)
	if err == nil {
		err = run(ctx, options, os.Stdout, os.Stderr)
	}
	switch {
	case err == nil || errors.Is(err, flag.ErrHelp):
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "\nInterrupted. Everything is stopped.")
		return exitInterrupted
	default:
		fmt.Fprintln(os.Stderr, "bench:", err)
		return 1
	}
}
