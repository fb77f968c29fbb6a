package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
)

// stepTimeout bounds each wait of the rows that drive lull step by step.
const stepTimeout = 3 * time.Minute

// networkDelay is added to each call where a row stands for production.
const networkDelay = 10 * time.Millisecond

var (
	jobs    = []string{"stamp", "plan", "sync"}
	feedKey = core.FeedKey(devstack.ClusterName)
)

func inMode(mode core.Mode, functions ...string) devstack.DeployOptions {
	return devstack.DeployOptions{Functions: functions, Cluster: func(c *core.Cluster) { c.Mode = mode }}
}

func until(ctx context.Context, what string, done func(context.Context) (bool, error)) error {
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, stepTimeout, true, done); err != nil {
		return fmt.Errorf("wait until %s: %w", what, err)
	}
	return nil
}

func (w *world) awaitGone(ctx context.Context, function string) error {
	return until(ctx, function+" has left", func(context.Context) (bool, error) { return w.Running(function) == 0, nil })
}

// tickAndWait invokes functions side by side, as the schedule does, and returns how many runs they made.
// First it moves the cluster's resourceVersion, as every real cluster does all the time.
func (w *world) tickAndWait(ctx context.Context, functions ...string) (worked int, err error) {
	heartbeat := fmt.Sprintf(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: heartbeat}, spec: {holderIdentity: "%d"}}`, time.Now().UnixNano())
	if _, err := w.kube.Apply(ctx, namespace, []byte(heartbeat)); err != nil {
		return 0, err
	}
	var group errgroup.Group
	summaries := make([]core.Summary, len(functions))
	for i, function := range functions {
		group.Go(func() error {
			response, err := w.Invoke(ctx, function, devstack.ScheduledEvent())
			if err != nil {
				return err
			}
			return json.Unmarshal(response, &summaries[i])
		})
	}
	err = group.Wait()
	for i, function := range functions {
		summary := summaries[i]
		if worked += summary.Worked; len(summary.Problems) > 0 {
			err = errors.Join(err, flawf("%s had problems: %q", function, summary.Problems))
		}
	}
	return worked, err
}

// settle ticks until nothing is left to do, and the feeds have passed lull's own writes. The cluster must not linger.
func (w *world) settle(ctx context.Context, functions ...string) error {
	calm := 0
	isBusy := func() bool { return slices.ContainsFunc(functions, func(f string) bool { return w.Running(f) > 0 }) }
	return until(ctx, "nothing is left to do", func(ctx context.Context) (bool, error) {
		if isBusy() { // Each tick has the holder of a feed read on, so ticks this close together would keep it there.
			calm = 0
			return false, nil
		}
		worked, err := w.tickAndWait(ctx, functions...)
		if calm++; worked > 0 || isBusy() {
			calm = 0
		}
		return calm == 2, err
	})
}

// retire kills the functions' processes, so that their next invocations start cold.
func (w *world) retire(functions ...string) {
	w.mu.Lock()
	processes := slices.Clone(w.processes)
	w.mu.Unlock()
	for _, process := range processes {
		if slices.Contains(functions, process.name) {
			process.Kill()
		}
	}
}

func (w *world) setMode(ctx context.Context, mode core.Mode) error {
	_, err := w.store.UpdateCluster(ctx, devstack.ClusterName, func(c *core.Cluster) error {
		c.Mode = mode
		return nil
	})
	return err
}

// timeUntil measures from the start of an act until a watch shows its effect on an object.
func (w *world) timeUntil(ctx context.Context, kind, name string, act func() error, done func(*unstructured.Unstructured) bool) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	objects, err := w.kube.Resource(ctx, kind, namespace)
	if err != nil {
		return 0, err
	}
	watcher, err := objects.Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name, ResourceVersion: "0"})
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()
	began := time.Now()
	if err := act(); err != nil {
		return 0, err
	}
	for event := range watcher.ResultChan() {
		if object, ok := event.Object.(*unstructured.Unstructured); ok && done(object) {
			return time.Since(began), nil
		}
	}
	return 0, flawf("%s %s did not follow within %s", kind, name, time.Since(began).Round(time.Second))
}

// applying is the act of applying a manifest.
func (w *world) applying(ctx context.Context, manifest string) func() error {
	return func() error {
		_, err := w.kube.Apply(ctx, namespace, []byte(manifest))
		return err
	}
}
