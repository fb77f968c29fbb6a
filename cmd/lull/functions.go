package main

import (
	doorbell "github.com/lullops/lull/functions/doorbell/entry"
	runner "github.com/lullops/lull/functions/runner/entry"
	"github.com/lullops/lull/internal/app"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/secrets"
	"github.com/lullops/lull/internal/stamp"
	"github.com/lullops/lull/internal/terraform"
)

var jobs = map[string]job.Job{stamp.Job.Name: stamp.Job, terraform.Job.Name: terraform.Job, secrets.Job.Name: secrets.Job}

// functionMain returns the main of the function with this name, or nil. Started under such a name,
// the command is that function, so the local stack needs no other binary and no compiler.
func functionMain(name string) func() {
	if j, ok := jobs[name]; ok {
		return func() { app.Main(j) }
	}
	return map[string]func(){"runner": runner.Main, "doorbell": doorbell.Main}[name]
}
