package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/job"
)

const (
	// invokeTimeout is the functions' timeout in template.yaml.
	invokeTimeout = 5 * time.Minute
	// maxEvent is Lambda's limit.
	maxEvent = 6 << 20
)

type invokeOptions struct {
	eventFile string
	stay      time.Duration
}

func newInvokeCommand() *cobra.Command {
	var options invokeOptions
	cmd := &cobra.Command{
		Use:   "invoke stamp|plan|sync [--event FILE]",
		Short: "Run one invocation of a function in this process",
		Long: `Run one invocation of a function in this process, with the settings in the environment, and print
its summary as JSON. Logs go to standard error.

An object that fails is counted in the summary and explained in its status. The exit code is 1 only
if lull itself could not work: a bad event or setting, a missing table, an unreachable cluster.`,
		Example: `  . /tmp/lull/env
  lull invoke sync
  lull invoke sync --event events/wake.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || jobs[args[0]].Name == "" {
				return errors.New("name one function: stamp, plan or sync")
			}
			return nil
		},
		ValidArgs: slices.Sorted(maps.Keys(jobs)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return invoke(cmd.Context(), cmd, jobs[args[0]], options)
		},
	}
	cmd.Flags().StringVar(&options.eventFile, "event", "", "file with the event, or - for standard input (default: a scheduled event)")
	cmd.Flags().DurationVar(&options.stay, "stay", app.DefaultStay, "how long to wait for retries and intervals of under a minute; 0 returns once the due work is done")
	return cmd
}

func invoke(ctx context.Context, cmd *cobra.Command, j job.Job, options invokeOptions) error {
	event, err := readEvent(options.eventFile, cmd.InOrStdin())
	if err != nil {
		return fmt.Errorf("read the event: %w", err)
	}
	function, err := app.New(ctx, j, os.Getenv, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	function.Settings.Stay = options.stay
	ctx, cancel := context.WithTimeout(ctx, invokeTimeout)
	defer cancel()
	summary, err := function.Handle(ctx, event)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(summary); err != nil || len(summary.Problems) == 0 {
		return err
	}
	return errors.New(strings.Join(summary.Problems, "; "))
}

func readEvent(path string, stdin io.Reader) ([]byte, error) {
	if path == "" {
		return []byte(app.ScheduledEvent), nil
	}
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	text := transform.NewReader(source, unicode.BOMOverride(transform.Nop))
	event, err := io.ReadAll(io.LimitReader(text, maxEvent+1))
	if len(event) > maxEvent {
		return nil, fmt.Errorf("%s is over Lambda's limit of %d MiB", path, maxEvent>>20)
	}
	return bytes.TrimSpace(event), err
}
