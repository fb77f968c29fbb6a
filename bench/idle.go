package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/capacity"
)

const idleObjects, idleTicks = 100, 10

const suspendedTerraform = `
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata: {name: $NAME}
spec: {suspend: true, interval: 1h, sourceRef: {kind: GitRepository, name: module}}`

func measureIdle(ctx context.Context, b *bench, _ int) ([]report.Sample, error) {
	w, err := b.syncedWorld(ctx, idleObjects, core.ModeSchedule, jobs...)
	if err != nil {
		return nil, err
	}
	defer w.close()
	err = errors.Join(w.applying(ctx, taskCRD)(), seedRunnables(ctx, w, idleObjects), w.createItems(ctx, "Terraform", suspendedTerraform, idleObjects))
	if err == nil {
		err = w.settle(ctx, "stamp", "plan")
	}
	if err == nil {
		err = verifyRuns(ctx, w, idleObjects)
	}
	if err != nil {
		return nil, err
	}
	stamp, stampErr := w.idleTicks(ctx, report.IdleStamp, "stamp", idleObjects)
	plan, planErr := w.idleTicks(ctx, report.IdlePlan, "plan", idleObjects)
	sync, syncErr := w.idleSync(ctx, report.IdleFew, report.LingeringFew, idleObjects)
	return slices.Concat(stamp, plan, sync), errors.Join(stampErr, planErr, syncErr)
}

// idleSync measures sync's idle minutes in a world whose Secrets are all there, first not lingering and then lingering.
func (w *world) idleSync(ctx context.Context, scheduled, lingering report.Work, objects int) ([]report.Sample, error) {
	if err := errors.Join(w.stopLingering(ctx), w.postponeValidation(ctx)); err != nil {
		return nil, err
	}
	// Lingering takes two processes in turn, and both are to be warm.
	if _, err := w.tickAndWait(ctx, "sync", "sync"); err != nil {
		return nil, err
	}
	samples, err := w.idleTicks(ctx, scheduled, "sync", objects)
	if err != nil {
		return nil, err
	}
	minute, err := w.lingeringMinute(ctx)
	minute.Work, minute.Objects = lingering, objects
	return append(samples, minute), err
}

// stopLingering kills sync, and releases its feed for it. Left alone, it would stay two minutes.
func (w *world) stopLingering(ctx context.Context) error {
	w.retire("sync")
	if err := w.setMode(ctx, core.ModeSchedule); err != nil {
		return err
	}
	store := w.store.Function("sync")
	feed, err := store.Get(ctx, feedKey)
	if err == nil && feed.Lease.Token != "" {
		feed.Due = time.Time{}
		_, err = store.Release(ctx, feed, time.Now())
	}
	return err
}

// postponeValidation keeps the store from falling due, as it does every five minutes.
func (w *world) postponeValidation(ctx context.Context) error {
	stores, err := w.kube.Resource(ctx, "SecretStore", namespace)
	if err == nil {
		_, err = stores.Patch(ctx, "aws", types.MergePatchType, []byte(`{"spec": {"refreshInterval": 3600}}`), metav1.PatchOptions{})
	}
	return err
}

// idleTicks gives a sample for each of several ticks. Without lingering, a tick is all that a minute holds.
func (w *world) idleTicks(ctx context.Context, work report.Work, function string, objects int) (samples []report.Sample, err error) {
	if err := w.settle(ctx, function); err != nil {
		return nil, err
	}
	for range idleTicks {
		before := w.read()
		worked, err := w.tickAndWait(ctx, function)
		if err != nil {
			return nil, err
		}
		if worked > 0 {
			return nil, flawf("%s made %d runs though nothing was due", function, worked)
		}
		samples = append(samples, report.Sample{Work: work, Contender: report.Lull, Objects: objects, Usage: w.since(before)})
	}
	return samples, nil
}

// lingeringMinute measures from a moment after one tick until the same moment after the next, which takes the feed over.
func (w *world) lingeringMinute(ctx context.Context) (sample report.Sample, err error) {
	const offset = 10 * time.Second
	units, err := w.countUnits(ctx)
	if err != nil {
		return sample, err
	}
	if err := w.setMode(ctx, core.ModeLinger); err != nil {
		return sample, err
	}
	tick := func() { _ = w.InvokeAsync("sync", devstack.ScheduledEvent()) } // It fails only once the world is closed.
	tick()
	defer time.AfterFunc(core.Tick, tick).Stop()
	if err := sleep(ctx, offset); err != nil {
		return sample, err
	}
	before := w.read()
	units.Take()
	err = sleep(ctx, core.Tick)
	sample = report.Sample{Contender: report.Lull, Usage: w.since(before), Figures: figuresOf(units.Take())}
	if err == nil && w.Running("sync") == 0 {
		err = flawf("sync did not linger")
	}
	return sample, err
}

// countUnits has DynamoDB's billed units counted from now on.
func (w *world) countUnits(ctx context.Context) (*capacity.Meter, error) {
	units, err := capacity.NewMeter(ctx, dynamodb.NewFromConfig(w.stack.AWS), w.Table)
	if err == nil {
		w.Proxy.Hook(units.Count)
	}
	return units, err
}

func figuresOf(units capacity.Units) map[string]float64 {
	return map[string]float64{
		report.ReadUnits: units.Reads, report.WriteUnits: units.Writes, report.IndexWriteUnits: units.IndexWrites,
		report.LargestWriteBytes: float64(units.LargestWrite),
	}
}
