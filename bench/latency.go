package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/core"
)

const (
	// bystanders is the number of ExternalSecrets among which latencies are measured.
	bystanders = 100
	// events is the number of samples of a series, and slowEvents of one whose samples are seconds apart.
	events, slowEvents = 40, 20
	// breather keeps the end of one event's work out of the time of the next.
	breather = 200 * time.Millisecond
)

// series is a work that is timed for each of a number of events.
type series struct {
	work   report.Work
	events int
	delay  time.Duration
	// prepare comes before each event, and is not timed.
	prepare func(ctx context.Context) error
	event   func(ctx context.Context, name string) (time.Duration, error)
}

func (b *bench) timeSeries(ctx context.Context, w *world, all ...series) (samples []report.Sample, err error) {
	for _, s := range all {
		sample, err := w.timeEvents(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.work, err)
		}
		b.logf("  %s: p95 %.3f s", s.work, report.Values(sample.Latencies).Percentile(95))
		samples = append(samples, sample)
	}
	return samples, nil
}

func (w *world) timeEvents(ctx context.Context, s series) (report.Sample, error) {
	defer w.delayCalls(s.delay)()
	sample, before := report.Sample{Work: s.work, Contender: report.Lull, Objects: bystanders}, w.read()
	for i := range s.events {
		if err := s.prepare(ctx); err != nil {
			return sample, err
		}
		took, err := s.event(ctx, fmt.Sprint(s.work, "-", i))
		if err != nil {
			return sample, err
		}
		sample.Latencies = append(sample.Latencies, seconds(took))
	}
	sample.Usage = w.since(before)
	sample.Invocations = nil // They would fill the file, and say nothing of a latency.
	return sample, nil
}

// syncedWorld is a world in which some ExternalSecrets have their Secrets, and nothing runs.
func (b *bench) syncedWorld(ctx context.Context, objects int, mode core.Mode, functions ...string) (*world, error) {
	w, err := b.newWorld(ctx, nil, inMode(mode, functions...))
	if err != nil {
		return nil, err
	}
	if err = seedSecrets(ctx, w, objects); err == nil {
		err = w.settle(ctx, "sync")
	}
	if err == nil {
		err = verifySecrets(ctx, w, objects)
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func measureRotation(ctx context.Context, b *bench, _ int) ([]report.Sample, error) {
	w, err := b.syncedWorld(ctx, bystanders, core.ModeSchedule, "sync")
	if err != nil {
		return nil, err
	}
	defer w.close()
	w.AnnounceSecrets()
	manager, rotations := secretsmanager.NewFromConfig(w.stack.AWS), 0
	rotate := func(ctx context.Context, password string) (time.Duration, error) {
		rotations++
		name := itemName(rotations % bystanders)
		return w.timeUntil(ctx, "Secret", name, func() error {
			value := fmt.Sprintf(`{"username": "user", "password": %q}`, password)
			_, err := manager.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{SecretId: new("bench/" + name), SecretString: &value})
			return err
		}, hasPassword(password))
	}
	gone := func(ctx context.Context) error { return w.awaitGone(ctx, "sync") }
	return b.timeSeries(ctx, w,
		series{report.Rotation, events, 0, gone, rotate},
		series{report.RotationDelayed, events, networkDelay, gone, rotate},
	)
}

func measureLingering(ctx context.Context, b *bench, _ int) ([]report.Sample, error) {
	w, err := b.syncedWorld(ctx, bystanders, core.ModeSchedule, "sync")
	if err != nil {
		return nil, err
	}
	defer w.close()
	if err := w.setMode(ctx, core.ModeLinger); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.schedule(ctx)
	return b.timeSeries(ctx, w,
		series{report.ApplyLingering, events, 0, breathe, w.applyExternalSecret},
		series{report.ApplyLingeringDelayed, events, networkDelay, breathe, w.applyExternalSecret},
	)
}

func measureDoorbell(ctx context.Context, b *bench, _ int) ([]report.Sample, error) {
	w, err := b.syncedWorld(ctx, bystanders, core.ModeDoorbell, "sync", "doorbell")
	if err != nil {
		return nil, err
	}
	defer w.close()
	// Ticks keep a job's process warm, but nothing does so for the doorbell's.
	asleep := func(ctx context.Context) error {
		err := w.awaitGone(ctx, "sync")
		w.retire("doorbell")
		return err
	}
	return b.timeSeries(ctx, w,
		series{report.ApplyRung, slowEvents, 0, asleep, w.applyExternalSecret},
		series{report.ApplyRungAgain, events, 0, breathe, w.applyExternalSecret},
	)
}

func breathe(ctx context.Context) error { return sleep(ctx, breather) }

// applyExternalSecret times a new ExternalSecret until its Secret has the right content.
func (w *world) applyExternalSecret(ctx context.Context, name string) (time.Duration, error) {
	manifest := strings.NewReplacer("bench/$NAME", "bench/"+itemName(0), "$NAME", name).Replace(externalSecret)
	return w.timeUntil(ctx, "Secret", name, w.applying(ctx, manifest), hasPassword("password-"+itemName(0)))
}

func hasPassword(password string) func(*unstructured.Unstructured) bool {
	return func(secret *unstructured.Unstructured) bool {
		found, _, _ := unstructured.NestedString(secret.Object, "data", "password")
		return found == base64.StdEncoding.EncodeToString([]byte(password))
	}
}
