package app

import (
	"context"
	"log"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/lullops/lull/internal/job"
)

// Main serves a job over the Lambda Runtime API until the process is ended.
func Main(j job.Job) {
	if limit, known := memoryLimit(os.Getenv); known {
		debug.SetMemoryLimit(limit)
	}
	app, err := New(context.Background(), j, os.Getenv, os.Stdout)
	if err != nil {
		log.Fatalf("start %s: %v", j.Name, err)
	}
	lambda.StartHandlerFunc(app.Respond)
}

// memoryLimit is where the collector must work harder. Left alone, it lets the heap grow to twice
// what is in use, so half of a function's memory would be enough to have it killed.
func memoryLimit(getenv func(string) string) (bytes int64, known bool) {
	megabytes, err := strconv.ParseInt(getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), 10, 32)
	// A quarter is left for the program's code and for Lambda's own processes.
	return megabytes << 20 / 4 * 3, err == nil && megabytes > 0 && getenv("GOMEMLIMIT") == ""
}
