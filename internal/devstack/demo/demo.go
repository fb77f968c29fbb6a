package demo

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/lullops/lull/examples"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/fluxsource"
	"github.com/lullops/lull/internal/devstack/kube"
	"github.com/lullops/lull/internal/devstack/proxy"
)

const (
	// lease is a tenth of the default, so that the wait after the kill is short.
	lease = 6 * time.Second
	// patience is how long a claim has to come true, even on a busy machine.
	patience  = 2 * time.Minute
	pollEvery = 100 * time.Millisecond
)

// demo is a running stack and the story that is told about it.
type demo struct {
	out   io.Writer
	began time.Time

	stack   *devstack.Stack
	lull    *devstack.Deployment
	kube    *kube.Client
	sources *fluxsource.Server
	secrets *secretsmanager.Client
	// calls are those that lull's functions have made.
	calls proxy.Recorder
	// password is the one in Secrets Manager.
	password string
}

func newDemo(out io.Writer) *demo {
	return &demo{out: out, began: time.Now(), sources: fluxsource.Start()}
}

func (d *demo) stop() {
	if d.stack != nil {
		d.stack.Stop()
	}
	d.sources.Close()
}

func (d *demo) start(ctx context.Context, dir string, progress io.Writer) (err error) {
	d.heading("Starting a cluster and a stand-in for AWS, both on this machine")
	if d.stack, err = devstack.Start(ctx, devstack.Options{Dir: dir, Progress: progress}); err != nil {
		return err
	}
	if d.kube, err = kube.New(d.stack.Admin); err != nil {
		return err
	}
	d.secrets = secretsmanager.NewFromConfig(d.stack.AWS)
	binDir, err := d.stack.CommandBinaries()
	if err != nil {
		return err
	}
	d.lull, err = d.stack.Deploy(ctx, devstack.DeployOptions{
		BinDir: binDir, Functions: devstack.AllFunctions(), Settings: map[string]string{"LULL_LEASE": lease.String()},
	})
	if err != nil {
		return err
	}
	d.lull.Proxy.Hook(d.calls.Record)
	d.confirm("etcd, kube-apiserver and moto are up; lull's functions run as processes")
	return nil
}

func (d *demo) applyExamples(ctx context.Context) error {
	if err := d.createAWSSecret(ctx); err != nil {
		return err
	}
	objects := 0
	for _, example := range []string{runnableExample, sourceExample, terraformExample, secretExample} {
		applied, err := d.apply(ctx, example)
		if err != nil {
			return err
		}
		objects += applied
	}
	if err := d.publishModule(ctx); err != nil {
		return err
	}
	d.lull.StartSchedule(0)
	d.confirm("applied %d objects from examples/; the cluster has no controller for them", objects)
	return nil
}

// apply applies an example, and returns the number of its objects.
func (d *demo) apply(ctx context.Context, example string) (int, error) {
	manifest, err := examples.Files.ReadFile(example)
	if err != nil {
		return 0, err
	}
	applied, err := d.kube.Apply(ctx, namespace, manifest)
	if err != nil {
		return 0, fmt.Errorf("apply examples/%s: %w", example, err)
	}
	return len(applied), nil
}

func (d *demo) heading(text string) { fmt.Fprintf(d.out, "\n%s\n", text) }

// act tells of something that the demo does.
func (d *demo) act(format string, args ...any) { d.line("→", format, args...) }

// confirm tells of something that has been checked.
func (d *demo) confirm(format string, args ...any) { d.line("✓", format, args...) }

func (d *demo) line(sign, format string, args ...any) {
	fmt.Fprintf(d.out, "%3.0fs %s %s\n", time.Since(d.began).Seconds(), sign, fmt.Sprintf(format, args...))
}

// await repeats a check until it passes. Its last complaint is the reason for giving up.
func (d *demo) await(ctx context.Context, check func() error) error {
	for deadline := time.Now().Add(patience); ; {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case failure := <-d.stack.Failed():
			return failure
		default:
		}
		if time.Now().After(deadline) || !core.Sleep(ctx, pollEvery) {
			return fmt.Errorf("gave up waiting: %w", err)
		}
	}
}
