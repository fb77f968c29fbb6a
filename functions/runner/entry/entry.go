// Package entry is the runner's main, which the lull command runs too.
package entry

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/lullops/lull/internal/logs"
	"github.com/lullops/lull/internal/runner"
	"github.com/lullops/lull/internal/runner/job"
)

// Main serves as the runner. In Lambda that is a function, and in CodeBuild it finds the same event
// in the bucket. Anywhere else it reads that from standard input.
func Main() {
	slog.SetDefault(logs.New(os.Stderr).With("function", "runner"))
	r := runner.FromEnv()
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") != "" {
		lambda.Start(r.Handle)
		return
	}
	if err := runOnce(r); err != nil {
		log.Fatalf("runner: %v", err)
	}
}

func runOnce(r *runner.Runner) error {
	if build := os.Getenv("CODEBUILD_BUILD_ID"); build != "" {
		ctx, stop := untilSignalled()
		defer stop()
		return r.HandleBuild(ctx, build)
	}
	var event job.Event
	if err := json.NewDecoder(os.Stdin).Decode(&event); err != nil {
		return fmt.Errorf("read the event from standard input: %w", err)
	}
	ctx, stop := untilSignalled()
	defer stop()
	return r.Handle(ctx, event)
}

func untilSignalled() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}
