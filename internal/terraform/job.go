// Package terraform is the plan function's job: it wires the run engine to the
// bucket and an executor, and serves the Terraform kinds with it.
//
// Packages flux and terranetes are the two front ends, and neither knows the other.
// They share engine, which runs plans and applies, engine/record, which ties it to
// a leased record, and gate and policy, which check a plan before its approval.
package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/terraform/bucket"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/executor"
	"github.com/lullops/lull/internal/terraform/flux"
	"github.com/lullops/lull/internal/terraform/terranetes"
	"github.com/lullops/lull/internal/terraform/terranetes/provider"
	"github.com/lullops/lull/internal/terraform/toolcache"
)

// toolTimeout bounds the download of one release of tofu.
const toolTimeout = 2 * time.Minute

// Job plans and applies Terraform objects and Configurations. It has few workers,
// since each may hold an artifact and a state in memory.
var Job = job.Job{Name: "plan", Workers: 4, Begin: begin}

func begin(env job.Env) (job.Work, error) {
	bucketName, role := env.Getenv("LULL_BUCKET"), env.Getenv("LULL_RUN_ROLE")
	if bucketName == "" {
		return job.Work{}, errors.New("LULL_BUCKET is not set: give the name of the bucket that holds Terraform runs")
	}
	if role == "" {
		return job.Work{}, errors.New("LULL_RUN_ROLE is not set: give the ARN of the role that runs reach the bucket with")
	}
	grants, err := executor.NewGrants(env.AWS, role, bucketName)
	if err != nil {
		return job.Work{}, fmt.Errorf("LULL_RUN_ROLE: %w", err)
	}
	runners, err := chooseExecutor(env)
	if err != nil {
		return job.Work{}, err
	}
	minInterval, err := time.ParseDuration(cmp.Or(env.Getenv("LULL_MIN_INTERVAL"), "0s"))
	if err != nil || minInterval < 0 {
		return job.Work{}, fmt.Errorf("LULL_MIN_INTERVAL is %q: give a duration such as 10m, or unset it", env.Getenv("LULL_MIN_INTERVAL"))
	}
	store := bucket.Open(env)
	// Only the operator chooses where releases come from, so the egress policy does not apply.
	tools, err := toolcache.New(store, &http.Client{Timeout: toolTimeout}, env.Getenv)
	if err != nil {
		return job.Work{}, err
	}
	builds, err := readBuilds(env, grants, store)
	if err != nil {
		return job.Work{}, err
	}
	runs := &engine.Engine{Store: store, Executor: runners, Builds: builds, Grant: grants.Grant, Tools: tools, Now: time.Now}
	terraforms, err := flux.New(env, runs, minInterval)
	if err != nil {
		return job.Work{}, err
	}
	configurations := terranetes.New(env, runs, bucketName)
	rehearsed := []cluster.Rehearsed{
		{Kind: flux.Terraforms, Rehearse: terraforms.Rehearse},
		{Kind: terranetes.Configurations, Rehearse: configurations.Rehearse},
	}
	return job.Work{Probe: probes(runs, terraforms), Rehearsed: rehearsed, Kinds: append(terranetes.Unserved(),
		cluster.Served{Kind: flux.Terraforms, Reconcile: terraforms.Reconcile, Settle: terraforms.Reconcile},
		cluster.Served{Kind: terranetes.Configurations, Reconcile: configurations.Reconcile, Settle: configurations.Reconcile},
		cluster.Served{Kind: provider.Kind, Reconcile: provider.Reconcile},
	)}, nil
}

func chooseExecutor(env job.Env) (engine.Executor, error) {
	function, command := env.Getenv("LULL_RUNNER_FUNCTION"), env.Getenv("LULL_RUNNER_COMMAND")
	switch {
	case function != "" && command != "":
		return nil, errors.New("LULL_RUNNER_FUNCTION and LULL_RUNNER_COMMAND are both set: unset one")
	case function != "":
		return executor.NewLambda(env.AWS, function), nil
	case command != "":
		return executor.Process{Command: command, Getenv: env.Getenv}, nil
	}
	return nil, errors.New("LULL_RUNNER_FUNCTION is not set: give the runner function's name or, in development, the path of its binary in LULL_RUNNER_COMMAND")
}
