package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/devstack/proxy"
)

const (
	runnableExample = "runnable/job.yaml"
	runnableName    = "migrate"
)

var createJob = proxy.Match{Service: proxy.Kubernetes, Operation: "create", Resource: "jobs"}

func (d *demo) showStamp(ctx context.Context) error {
	d.heading("1. stamp, in place of Cartographer: one run for each change of input")
	if err := d.awaitCondition(ctx, carto.KindRunnable, runnableName, carto.ConditionRunTemplateReady); err != nil {
		return err
	}
	jobs, err := d.expectJobs(ctx, "v1")
	if err != nil {
		return err
	}
	d.confirm("Runnable %s, with version v1, created Job %s", runnableName, jobs["v1"])
	return nil
}

func (d *demo) showKill(ctx context.Context) error {
	d.heading("4. A function dies in mid-work, and nothing is done twice")
	if err := d.killWhileStamping(ctx, "v2"); err != nil {
		return err
	}
	d.act("invoked stamp again; it must wait out the dead one's %s lease", lease)
	d.lull.Tick()
	if err := d.awaitCondition(ctx, carto.KindRunnable, runnableName, carto.ConditionRunTemplateReady); err != nil {
		return err
	}
	jobs, err := d.expectJobs(ctx, "v1", "v2")
	if err != nil {
		return err
	}
	d.confirm("it found %s and carried on: 2 versions, 2 create calls, 2 Jobs", jobs["v2"])
	return nil
}

// killWhileStamping kills stamp at the worst moment: the Job exists, and stamp has not heard so.
func (d *demo) killWhileStamping(ctx context.Context, version string) error {
	gate := proxy.NewGate()
	defer gate.Open()
	defer d.lull.Proxy.Hook(proxy.On(createJob, gate.HoldReply))()

	runnables, err := d.kube.Resource(ctx, carto.KindRunnable, namespace)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"spec":{"inputs":{"version":%q}}}`, version)
	if _, err := runnables.Patch(ctx, runnableName, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		return err
	}
	d.act("changed the Runnable's version to %s", version)
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-gate.Reached():
	case <-waiting.Done():
		return errors.New("stamp made no Job for the changed input")
	}
	if d.lull.Kill("stamp") == 0 {
		return errors.New("stamp was not running, so it could not be killed")
	}
	runnable, err := get[reported](ctx, d, carto.KindRunnable, runnableName)
	if err != nil {
		return err
	}
	if runnable.Status.ObservedGeneration == runnable.Generation {
		return errors.New("stamp had finished before it was killed")
	}
	d.act("sent stamp SIGKILL after it created the Job, before it heard the reply")
	return nil
}

// expectJobs checks that there is one Job, and was one attempt to create one, for each version.
// It returns the Jobs' names by version.
func (d *demo) expectJobs(ctx context.Context, versions ...string) (map[string]string, error) {
	jobs, err := list[batchv1.JobList](ctx, d, "Job")
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, job := range jobs.Items {
		for _, version := range versions {
			if slices.Contains(job.Spec.Template.Spec.Containers[0].Command, version) {
				names[version] = job.Name
			}
		}
	}
	if creates := len(d.calls.Calls(createJob)); len(names) != len(versions) || len(jobs.Items) != len(versions) || creates != len(versions) {
		return nil, fmt.Errorf("expected one Job for each of %v, and found %d Jobs (%v) after %d create calls", versions, len(jobs.Items), names, creates)
	}
	return names, nil
}
