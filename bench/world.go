package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"golang.org/x/sync/errgroup"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/kube"
	"github.com/lullops/lull/internal/devstack/proxy"
)

// namespace holds all of a world's objects.
const namespace = "default"

// world is fresh servers with one deployment, whose every call and process is metered.
type world struct {
	*devstack.Deployment
	*meter

	stack *devstack.Stack
	// kube and store lead past the proxy, so their calls are neither counted nor delayed.
	kube      *kube.Client
	store     *dynamo.Table
	dir       string
	functions []string
}

// newWorld starts the servers, with further CRDs if any, and deploys lull. It invokes nothing.
func (b *bench) newWorld(ctx context.Context, crds [][]byte, options devstack.DeployOptions) (_ *world, err error) {
	if err := devstack.FindBinaries(b.binDir, options.Functions...); err != nil {
		return nil, err
	}
	w := &world{functions: options.Functions}
	if w.dir, err = os.MkdirTemp(b.dir, "world-"); err != nil {
		return nil, err
	}
	if w.stack, err = devstack.Start(ctx, devstack.Options{Dir: w.dir, CRDs: crds, Progress: b.progress}); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			w.close()
		}
	}()
	w.meter = &meter{stack: w.stack, calls: map[operation]int{}}
	options.BinDir, options.Observer = b.binDir, w.meter
	if w.Deployment, err = w.stack.Deploy(ctx, options); err != nil {
		return nil, err
	}
	w.Proxy.Hook(w.count)
	w.store = dynamo.New(dynamodb.NewFromConfig(w.stack.AWS), w.Table)
	if w.kube, err = kube.New(w.stack.Admin); err != nil {
		return nil, err
	}
	return w, nil
}

// close stops everything, and leaves only the logs.
func (w *world) close() {
	w.stack.Stop()
	_ = os.RemoveAll(filepath.Join(w.dir, ".lull-stack"))
}

// delayCalls holds up every call to AWS and to the cluster, as a network would.
func (w *world) delayCalls(delay time.Duration) (remove func()) {
	return w.Proxy.Hook(func(_ proxy.Call, forward proxy.Forward) (*http.Response, error) {
		time.Sleep(delay)
		return forward()
	})
}

// schedule ticks now and once a minute, as the template does, until the context ends.
func (w *world) schedule(ctx context.Context) {
	w.tick(ctx)
	go func() {
		for sleep(ctx, core.Tick) == nil {
			w.tick(ctx)
		}
	}()
}

// tick starts the jobs. Unlike Deployment.Tick, it does not start them again if a row kills them.
func (w *world) tick(ctx context.Context) {
	for _, function := range jobs {
		if slices.Contains(w.functions, function) {
			go func() { _, _ = w.Invoke(ctx, function, devstack.ScheduledEvent()) }() // A failure shows in the row's result.
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// awaitQuiet returns after a span in which the contender had no call under way and began none.
func (w *world) awaitQuiet(ctx context.Context) error {
	const span, step = 1500 * time.Millisecond, 100 * time.Millisecond
	last, _ := w.traffic()
	for quiet := time.Duration(0); quiet < span; {
		if err := sleep(ctx, step); err != nil {
			return fmt.Errorf("wait for the calls to end: %w", err)
		}
		begun, answered := w.traffic()
		if quiet += step; begun != last || answered != begun {
			last, quiet = begun, 0
		}
	}
	return nil
}

// inParallel calls do with each number below n, as the set-up of a row needs to.
func inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	const workers = 8
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return do(running, i) })
	}
	return errors.Join(group.Wait(), ctx.Err())
}
