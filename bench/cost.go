package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/secrets/externalsecret"
)

// What happens in an hour, and in which minutes.
const (
	minutes = 60
	// A function renews its client of a cluster every ten minutes. A cold start does that, and more.
	coldEvery     = 10
	validateEvery = 5
	relistAt      = 35
)

// measureCost plays one hour of a deployment's life, tick by tick, by making due what would be.
func measureCost(ctx context.Context, b *bench, _ int) ([]report.Sample, error) {
	objects := b.scaled(1000)
	w, err := b.syncedWorld(ctx, objects, core.ModeDoorbell, "stamp", "plan", "sync", "doorbell")
	if err != nil {
		return nil, err
	}
	defer w.close()
	h := hour{world: w, objects: objects}
	if err := h.prepare(ctx); err != nil {
		return nil, err
	}
	sample, err := h.measure(ctx)
	if err == nil {
		err = verifySecrets(ctx, w, objects)
	}
	return []report.Sample{sample}, err
}

// hour refreshes the i-th ExternalSecret in minute i modulo 60. Those of one minute are thus far apart by
// name, which is the dearest case for the feed's lookups.
type hour struct {
	*world
	objects int
}

// prepare dates every refresh back. The last minute's objects are changed after the feed has caught up,
// so that the first tick, like any other, finds the statuses of the minute before.
func (h hour) prepare(ctx context.Context) error {
	// The store is validated when the hour says so, and not by the clock as well.
	if err := errors.Join(h.postponeValidation(ctx), h.settle(ctx, jobs...)); err != nil {
		return err
	}
	if err := h.backdate(ctx, func(i int) bool { return i%minutes != minutes-1 }); err != nil {
		return err
	}
	if err := h.settle(ctx, jobs...); err != nil {
		return err
	}
	return h.backdate(ctx, func(i int) bool { return i%minutes == minutes-1 })
}

// backdate also puts on record that lull has seen the new status, which would otherwise wake it.
func (h hour) backdate(ctx context.Context, chosen func(i int) bool) error {
	objects, err := h.kube.Resource(ctx, "ExternalSecret", namespace)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"status": {"refreshTime": %q}}`, time.Now().Add(-time.Hour).UTC().Format(time.RFC3339))
	return inParallel(ctx, h.objects, func(ctx context.Context, i int) error {
		if !chosen(i) {
			return nil
		}
		patched, err := objects.Patch(ctx, itemName(i), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		if err != nil {
			return err
		}
		object := core.Object{Namespace: namespace, Name: itemName(i)}
		_, err = h.store.Function("sync").WriteInterests(ctx, []core.Interest{{
			Reader:  keyOf("ExternalSecret", object.Name),
			Subject: core.Subject{Topic: core.Topic{Cluster: devstack.ClusterName, Name: externalsecret.Kind.Topic()}, Object: object},
			Seen:    core.Versions{object.String(): patched.GetResourceVersion()},
		}}, nil)
		return err
	})
}

func (h hour) measure(ctx context.Context) (sample report.Sample, err error) {
	var secretReads atomic.Int64
	h.Proxy.Hook(proxy.On(proxy.Match{Service: proxy.SecretsManager}, countSecrets(&secretReads)))
	h.delayCalls(networkDelay)
	units, err := h.countUnits(ctx)
	if err != nil {
		return sample, err
	}
	logs, err := h.followLogs(jobs...)
	if err != nil {
		return sample, err
	}
	before, worked := h.read(), 0
	for minute := range minutes {
		runs, err := h.play(ctx, minute)
		if err != nil {
			return sample, fmt.Errorf("minute %d: %w", minute, err)
		}
		worked += runs
	}
	sample = report.Sample{Work: report.Hour, Contender: report.Lull, Objects: h.objects, Usage: h.since(before), Figures: figuresOf(units.Take())}
	sample.Figures[report.SecretReads] = float64(secretReads.Load())
	switch {
	case worked != h.objects+minutes/validateEvery || secretReads.Load() < int64(h.objects):
		return sample, flawf("the hour had %d runs and %d reads for %d ExternalSecrets", worked, secretReads.Load(), h.objects)
	case sample.Calls.ByOperation["kubernetes list externalsecrets"] == 0:
		return sample, flawf("the hour had no list of the ExternalSecrets")
	}
	monitoring, err := logs.figures()
	maps.Copy(sample.Figures, monitoring)
	return sample, err
}

// countSecrets counts each secret of a batch as a call of its own.
func countSecrets(count *atomic.Int64) proxy.Hook {
	return func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		var request struct{ SecretIDList []string }
		if err := json.Unmarshal(call.Body, &request); err != nil {
			return nil, err
		}
		count.Add(int64(max(len(request.SecretIDList), 1)))
		return forward()
	}
}

func (h hour) play(ctx context.Context, minute int) (worked int, err error) {
	if minute%coldEvery == 0 {
		h.retire(jobs...)
	}
	for i := minute; i < h.objects; i += minutes {
		err = errors.Join(err, h.makeDue(ctx, "ExternalSecret", itemName(i)))
	}
	if minute%validateEvery == 0 {
		err = errors.Join(err, h.makeDue(ctx, "SecretStore", "aws"))
	}
	for _, function := range jobs {
		if minute == relistAt {
			err = errors.Join(err, h.backdateLists(ctx, function))
		}
	}
	if err != nil {
		return 0, err
	}
	// In Lambda the idle jobs would not wait for sync's turn at a CPU or at the table.
	idle, idleErr := h.tickAndWait(ctx, "stamp", "plan")
	worked, err = h.tickAndWait(ctx, "sync")
	return idle + worked, errors.Join(idleErr, err)
}

func (h hour) makeDue(ctx context.Context, kind, name string) error {
	store, key := h.store.Function("sync"), keyOf(kind, name)
	record, err := store.Get(ctx, key)
	if err == nil {
		_, err = store.MoveDue(ctx, key, record.Due, time.Now())
	}
	return err
}

func keyOf(kind, name string) core.Key {
	return core.Key{Cluster: devstack.ClusterName, Namespace: namespace, Kind: kind, Name: name}
}

var listTimes = regexp.MustCompile(`"(listed|polled)":"[0-9]{4}`)

// backdateLists makes a feed's hourly lists due.
func (h hour) backdateLists(ctx context.Context, function string) error {
	store, now := h.store.Function(function), time.Now()
	feed, err := store.Acquire(ctx, feedKey, core.Claim{Token: "bench", Now: now, Until: now.Add(time.Minute), EvenIfIdle: true})
	if err == nil {
		feed.State.Data = listTimes.ReplaceAll(feed.State.Data, []byte(`"$1":"2001`))
		_, err = store.Release(ctx, feed, now)
	}
	return err
}
