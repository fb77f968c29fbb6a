// Package demo runs lull's three jobs on a local stack, says what happens, and checks all that it says.
// It is `lull demo`.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// Run tells its story to out, and the installation of missing tools to progress. If a check fails,
// it keeps the logs and says where.
func Run(ctx context.Context, out, progress io.Writer) error {
	dir, err := os.MkdirTemp("", "lull-demo-")
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "lull does the work of three Kubernetes controllers in short Lambda invocations.")
	err = play(ctx, dir, out, progress)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the demo failed: %w\nThe logs are under %s", err, dir)
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// play starts a stack, goes through the scenes, and stops the stack.
func play(ctx context.Context, dir string, out, progress io.Writer) error {
	d := newDemo(out)
	defer d.stop()
	for _, scene := range []func(context.Context) error{
		func(ctx context.Context) error { return d.start(ctx, dir, progress) },
		d.applyExamples, d.showStamp, d.showPlan, d.showSync, d.showKill, d.showStack,
	} {
		if err := scene(ctx); err != nil {
			return err
		}
	}
	return nil
}
