package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
)

// backlog is a work in which a contender starts with many new objects, and makes one object for each.
type backlog struct {
	work    report.Work
	objects int
	// function is the one of lull's that does the work.
	function string
	crds     [][]byte
	delay    time.Duration
	// made is the resource of the objects that the contender makes.
	made         schema.GroupVersionResource
	seed, verify func(ctx context.Context, w *world, objects int) error
	// afterwards, if set, measures more on lull's world, where the schedule has stopped and a tick still lingers.
	afterwards func(ctx context.Context, w *world) ([]report.Sample, error)
}

// race gives the same backlog to lull and to each peer that takes part, in a fresh world each.
func (b *bench) race(ctx context.Context, work backlog, round int, peers ...peer) ([]report.Sample, error) {
	samples, err := b.runLull(ctx, work)
	if err != nil {
		return nil, err
	}
	for _, peer := range peers {
		if !peer.takesPart(round) {
			continue
		}
		sample, err := b.runPeer(ctx, work, peer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", peer.name, err)
		}
		samples = append(samples, sample)
	}
	return samples, nil
}

func (b *bench) runLull(ctx context.Context, work backlog) ([]report.Sample, error) {
	w, err := b.newWorld(ctx, work.crds, devstack.DeployOptions{Functions: []string{work.function}})
	if err != nil {
		return nil, err
	}
	defer w.close()
	sample, err := b.clear(ctx, w, work, contender{
		name:   report.Lull,
		start:  func(ctx context.Context, _ context.CancelCauseFunc) error { w.schedule(ctx); return nil },
		finish: func(ctx context.Context) (reading, error) { return w.finishLull(ctx, work.function) },
	})
	if err == nil {
		err = work.verify(ctx, w, work.objects)
	}
	if err != nil || work.afterwards == nil {
		return []report.Sample{sample}, err
	}
	more, err := work.afterwards(ctx, w)
	return append([]report.Sample{sample}, more...), err
}

func (b *bench) runPeer(ctx context.Context, work backlog, p peer) (report.Sample, error) {
	w, err := b.newWorld(ctx, work.crds, devstack.DeployOptions{})
	if err != nil {
		return report.Sample{}, err
	}
	defer w.close()
	sample, err := b.clear(ctx, w, work, contender{
		name: p.name,
		start: func(ctx context.Context, fail context.CancelCauseFunc) error {
			process, err := p.start(w)
			if err == nil {
				context.AfterFunc(ctx, process.Kill)
				go func() { fail(errors.Join(errors.New("it has ended"), process.Err())) }()
			}
			return err
		},
		finish: func(ctx context.Context) (reading, error) { return w.finishPeer(ctx, p) },
	})
	if err != nil {
		return sample, err
	}
	sample.Version, sample.Flags = p.version, p.flags()
	var found *flawError
	if err = work.verify(ctx, w, work.objects); errors.As(err, &found) {
		sample.Flaw, err = found.Error(), nil
	}
	return sample, err
}

// flawError tells of something wrong with the result of a work.
type flawError struct{ text string }

func (e *flawError) Error() string { return e.text }

func flawf(layout string, args ...any) error { return &flawError{fmt.Sprintf(layout, args...)} }

// contender is what clear needs to know of lull or a peer.
type contender struct {
	name report.Contender
	// start sets it going until the context ends.
	start func(ctx context.Context, fail context.CancelCauseFunc) error
	// finish waits for the work that follows the last object, and reads the meter.
	finish func(ctx context.Context) (reading, error)
}

// clear seeds the backlog and starts the contender. The time runs until the last object is made, and
// the meter until the contender has nothing left to do.
func (b *bench) clear(ctx context.Context, w *world, work backlog, c contender) (report.Sample, error) {
	sample := report.Sample{Work: work.work, Contender: c.name, Objects: work.objects}
	if err := work.seed(ctx, w, work.objects); err != nil {
		return sample, fmt.Errorf("create the objects: %w", err)
	}
	patience := 5*time.Minute + time.Duration(work.objects)*200*time.Millisecond
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer time.AfterFunc(patience, func() { fail(fmt.Errorf("not done after %s", patience)) }).Stop()
	arrivals, err := w.arrivalsFromNow(ctx, work.made)
	if err != nil {
		return sample, err
	}
	defer w.delayCalls(work.delay)()

	go func() {
		for sleep(ctx, time.Minute) == nil {
			b.logf("  %s has made %d of %d", c.name, arrivals.made.Load(), work.objects)
		}
	}()

	before, began := w.read(), time.Now()
	if err := c.start(ctx, fail); err != nil {
		return sample, err
	}
	if err := arrivals.await(ctx, work.objects); err != nil {
		return sample, err
	}
	sample.Seconds = seconds(time.Since(began))
	end, err := c.finish(ctx)
	if err != nil {
		return sample, err
	}
	sample.Usage = end.minus(before)
	b.logf("  %s: %.1f s, %.2f s of CPU, %.0f MiB, %d calls", c.name, sample.Seconds, sample.CPUSeconds(), sample.PeakMiB(), sample.Calls.Total())
	return sample, nil
}

// finishLull reads the meter once a function makes no calls and has nothing due.
func (w *world) finishLull(ctx context.Context, function string) (reading, error) {
	for {
		err := w.awaitQuiet(ctx)
		if err == nil && len(w.read().processes) > 1 {
			// Beside copies, the feed holds each batch of changes back, so quiet may not be the end.
			err = errors.Join(sleep(ctx, core.LongestSilence), w.awaitQuiet(ctx))
		}
		if err != nil {
			return reading{}, err
		}
		end := w.read()
		if due, err := w.hasDueObjects(ctx, function); !due || err != nil {
			return end, err
		}
	}
}

// finishPeer reads the meter once a peer makes no calls, or at once if that would be never.
func (w *world) finishPeer(ctx context.Context, p peer) (reading, error) {
	if p.restless {
		const lastStatuses = 3 * time.Second
		end := w.read()
		return end, sleep(ctx, lastStatuses)
	}
	err := w.awaitQuiet(ctx)
	return w.read(), err
}

// hasDueObjects says whether a function has an object's record that is due or leased. A lingering feed's always is.
func (w *world) hasDueObjects(ctx context.Context, function string) (bool, error) {
	due, err := w.store.Function(function).Due(ctx, devstack.ClusterName, time.Now())
	return slices.ContainsFunc(due, func(c core.Candidate) bool { return c.Key != core.FeedKey(devstack.ClusterName) }), err
}
