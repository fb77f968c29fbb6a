package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/lullops/lull/internal/runner/job"
)

func (x *execution) setUp(ctx context.Context) (err error) {
	module := x.job.Module
	if err := checkArguments(x.job); err != nil {
		return err
	}
	if x.inputs, err = fetchInputs(ctx, x.store, x.prefix, x.job.Inputs); err != nil {
		return err
	}
	if x.dir, err = newWorkdir(x.Exclusive, module); err != nil {
		return fmt.Errorf("make the run's directory: %w", err)
	}
	if err := x.dir.furnishHome(module, x.Mirror); err != nil {
		return err
	}
	x.tofu.dir, x.tofu.env = x.dir.root, x.dir.environment(x.job.Env)
	if x.job.Renews {
		if err := x.startRenewal(ctx); err != nil {
			return err
		}
	}
	if x.tofu.group, err = newProcessGroup(); err != nil {
		return err
	}
	if err := x.chooseBinary(ctx); err != nil {
		return err
	}
	return x.inputs.save(job.InputState, x.dir.stateFile())
}

func (x *execution) unpackSource(context.Context) error {
	if err := Unpack(x.inputs.take(job.InputSource), x.dir.source()); err != nil {
		return fmt.Errorf("unpack the source archive: %w", err)
	}
	x.noteOwnBackend()
	if err := x.dir.enterModule(x.job.Module); err != nil {
		return err
	}
	x.tofu.dir = x.dir.module
	if files := x.inputs.take(job.InputFiles); files != nil {
		if err := unpack(files, x.dir.source(), carriedLimits); err != nil {
			return fmt.Errorf("restore the files that the plan wrote: %w", err)
		}
	}
	return nil
}

func (x *execution) initialize(ctx context.Context) (err error) {
	if x.job.Action == job.Plan {
		if x.unpacked, err = listTree(x.dir.source()); err != nil {
			return err
		}
	}
	if err := x.inputs.save(job.InputLockFile, x.dir.lockFile()); err != nil {
		return err
	}
	if backend := x.job.Module.Backend; backend != nil {
		if err := x.dir.checkKubeconfig(backend.Kubeconfig); err != nil {
			return err
		}
		// Some backends lock as early as init, to create an empty state.
		if err := x.uploads.announce(ctx, lockOwner()); err != nil {
			return err
		}
		return x.tofu.withHiddenArguments("init", backendArguments(backend.Config)).stream(ctx, initArguments(x.job)...)
	}
	if err := x.tofu.stream(ctx, initArguments(x.job)...); err != nil {
		return err
	}
	return x.dir.checkBackend()
}

// enterWorkspace selects the workspace, unless TF_WORKSPACE has.
func (x *execution) enterWorkspace(ctx context.Context) error {
	if x.dir.workspaceByEnv || x.dir.workspace == defaultWorkspace {
		return nil
	}
	return x.tofu.stream(ctx, "workspace", "select", "-no-color", "-or-create", x.dir.workspace)
}

// forceUnlock only logs a failure. The lock may be gone already, and if it is
// still held, the next step says by whom.
func (x *execution) forceUnlock(ctx context.Context) error {
	if x.job.ForceUnlock != "" && x.job.Module.Backend != nil {
		_ = x.tofu.stream(ctx, "force-unlock", "-no-color", "-force", x.job.ForceUnlock)
	}
	return ctx.Err()
}

func (x *execution) apply(ctx context.Context) error {
	if x.job.Inputs[job.InputPlan] == "" {
		return errors.New("the job pins no saved plan")
	}
	what, err := x.whatToApply()
	if err != nil {
		return err
	}
	if err := x.inputs.save(job.InputPlan, x.dir.planFile()); err != nil {
		return err
	}
	if err := x.uploads.beginApply(ctx, x.dir, x.job.Inputs[job.InputState]); err != nil {
		return err
	}
	err = x.tofu.stream(ctx, slices.Concat(applyArguments(x.job.Module.Options), what)...)
	x.result.StateIncomplete = crashed(err) || x.log.lostState() || x.backendMissedState()
	return err
}

// backendMissedState reports whether tofu could not save to its own backend.
// The rescued copy under the prefix is then the only one.
func (x *execution) backendMissedState() bool {
	_, err := os.Stat(x.dir.erroredFile())
	return x.job.Module.Backend != nil && err == nil
}
