// Package entry is the doorbell's main, which the lull command runs too.
package entry

import (
	"context"
	"log"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/lullops/lull/internal/doorbell"
)

// Main serves the doorbell over the Lambda Runtime API until the process is ended.
func Main() {
	bell, err := doorbell.FromEnv(context.Background())
	if err != nil {
		log.Fatalf("start doorbell: %v", err)
	}
	lambda.StartHandlerFunc(bell.Handle)
}
