package dynamo_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/core/storetest"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

var throttle = proxy.Fail(http.StatusBadRequest, "ThrottlingException")

// impatient gives up after two attempts, so that faults often reach the caller.
func impatient(env *stacktest.Env, function string) *dynamo.Store {
	return dynamo.New(dynamodb.NewFromConfig(env.AWS, func(o *dynamodb.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.MaxBackoff, o.RateLimiter = 2, time.Millisecond, ratelimit.None
		})
	}), env.Table).Function(function)
}

// sometimes applies a hook to the first call and then to one in n, and counts those.
func sometimes(random *rand.Rand, n int, count *atomic.Int64, hook proxy.Hook) proxy.Hook {
	var mu sync.Mutex
	random = rand.New(rand.NewPCG(random.Uint64(), 0))
	return func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		mu.Lock()
		strikes := count.Load() == 0 || random.IntN(n) == 0
		mu.Unlock()
		if !strikes {
			return forward()
		}
		defer count.Add(1)
		return hook(call, forward)
	}
}

func TestLeaseHistoriesAreLinearizable(t *testing.T) {
	env := stacktest.New(t)
	soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
		var throttled, dropped atomic.Int64
		defer env.Hook(proxy.Match{Service: proxy.DynamoDB}, sometimes(random, 10, &throttled, throttle))()
		defer env.Hook(proxy.Match{Writes: true}, sometimes(random, 10, &dropped, proxy.DropReply))()
		storetest.Linearizable(t, impatient(env, t.Name()), random, dropped.Load)
		assert.Positive(t, throttled.Load())
		assert.Positive(t, dropped.Load())
		env.ResetCalls()
	})
}

func TestAnAttemptThatLandsAfterTheNextSaveIsIgnored(t *testing.T) {
	env, store := open(t)
	var late proxy.Stragglers
	function := newFunction(t, store, func(ctx context.Context, run *core.Run) (core.Next, error) {
		state, err := core.OpenState[string](run, "uid")
		assert.NoError(t, err)
		env.Hook(proxy.Match{Operation: "UpdateItem"}, proxy.Once(late.Hold))
		for _, state.Value = range []string{"first intent", "second intent"} {
			assert.NoError(t, state.Save(ctx))
		}
		assert.Equal(t, 1, late.Land())
		record, err := store.Get(ctx, key)
		assert.JSONEq(t, `"second intent"`, string(record.State.Data))
		return core.Next{}, err
	})
	summary, err := function.Invoke(t.Context(), core.Event{Wake: []core.Key{key}})
	require.NoError(t, err)
	assert.Equal(t, 1, summary.Worked-summary.Failed)
}

func TestNoMarkIsLostToAFaultyTable(t *testing.T) {
	soak.Seeds(t, 1, func(t *testing.T, random *rand.Rand) {
		env := stacktest.New(t)
		store := &hurried{Store: impatient(env, "test")}
		secret := &rotated{read: map[core.Key]int64{}}
		function := newFunction(t, store, secret.reconcile)
		// invoke repeats an event until it is accepted, and then lets every lease and back-off run out.
		invoke := func(event core.Event) {
			for attempt := 0; ; attempt++ {
				if _, err := function.Invoke(t.Context(), event); err == nil || !assert.Less(t, attempt, 100, err) {
					break
				}
			}
			store.ahead += 10 * time.Minute
		}

		var late proxy.Stragglers
		counts := map[string]*atomic.Int64{}
		var cures []func()
		inflict := func(name string, match proxy.Match, n int, hook proxy.Hook) {
			counts[name] = new(atomic.Int64)
			cures = append(cures, env.Hook(match, sometimes(random, n, counts[name], hook)))
		}
		inflict("throttling", proxy.Match{Service: proxy.DynamoDB}, 6, throttle)
		inflict("dropped reply", proxy.Match{Service: proxy.DynamoDB}, 6, proxy.DropReply)
		inflict("late update", proxy.Match{Operation: "UpdateItem"}, 8, late.Hold)
		inflict("late release", proxy.Match{Operation: "PutItem"}, 8, late.Hold)
		inflict("unprocessed items", proxy.Match{Operation: "BatchWriteItem"}, 3, proxy.LeaveUnprocessed)
		inflict("empty page", proxy.Match{Operation: "Query"}, 1, proxy.EmptyFirstPage)
		inflict("stale index", proxy.Match{Operation: "Query"}, 1, proxy.StaleIndex())

		var readers []core.Key
		for i := range 8 {
			readers = append(readers, core.Key{Cluster: east.Name, Namespace: "team", Kind: "Thing", Name: fmt.Sprint(i)})
		}
		invoke(core.Event{Wake: readers})
		for range 3 {
			invoke(core.Event{Tick: true})
			late.Land()
			invoke(secret.rotate())
		}
		late.Land()
		for _, cure := range cures {
			cure()
		}

		// The second rotation shows that the interests came through as well.
		for _, event := range []func() core.Event{func() core.Event { return core.Event{Tick: true} }, secret.rotate} {
			invoke(event())
			invoke(core.Event{Tick: true})
			for _, reader := range readers {
				require.Equal(t, secret.version.Load(), secret.read[reader], "the version that %s last read", reader)
			}
		}
		for name, count := range counts {
			assert.Positive(t, count.Load(), name)
		}
	})
}

var east = core.Cluster{Name: "east", Mode: core.ModeSchedule, KubeconfigSecret: "secret"}

func newFunction(t *testing.T, store registry, reconcile core.ReconcilerFunc) *core.Function {
	require.NoError(t, store.PutCluster(t.Context(), east))
	return &core.Function{
		Store: store, Feed: quietFeed{}, Reconcilers: map[string]core.Reconciler{"Thing": reconcile},
		Log: slog.New(slog.DiscardHandler), Lease: 5 * time.Minute, Workers: 4,
	}
}

type registry interface {
	core.Store
	PutCluster(ctx context.Context, cluster core.Cluster) error
}

type quietFeed struct{}

func (quietFeed) Follow(context.Context, *core.Pass) error { return nil }

// hurried is a store whose clock is ahead, so that nothing has to be waited out.
type hurried struct {
	*dynamo.Store
	ahead time.Duration
}

func (h *hurried) Acquire(ctx context.Context, key core.Key, claim core.Claim) (core.Record, error) {
	claim.Now, claim.Until = claim.Now.Add(h.ahead), claim.Until.Add(h.ahead)
	return h.Store.Acquire(ctx, key, claim)
}

// Release leaves out the recheck. No interest lands late here, and that run would hide a lost mark.
func (h *hurried) Release(ctx context.Context, record core.Record, now time.Time) (bool, error) {
	if record.AwaitsRecheck() {
		record.Due = time.Time{}
	}
	record.Recheck = time.Time{}
	return h.Store.Release(ctx, record, now)
}

func (h *hurried) Due(ctx context.Context, cluster string, by time.Time) ([]core.Candidate, error) {
	candidates, err := h.Store.Due(ctx, cluster, by.Add(h.ahead))
	for i, c := range candidates {
		candidates[i].Due, candidates[i].LeasedUntil = c.Due.Add(-h.ahead), c.LeasedUntil.Add(-h.ahead)
	}
	return candidates, err
}

// rotated is a secret whose readers run only when they are woken.
type rotated struct {
	version atomic.Int64
	mu      sync.Mutex
	read    map[core.Key]int64
}

func (r *rotated) rotate() core.Event {
	change := core.Change{Object: interest.Subject.Object, Version: strconv.FormatInt(r.version.Add(1), 10)}
	return core.Event{Changes: map[core.Topic][]core.Change{interest.Subject.Topic: {change}}}
}

func (r *rotated) reconcile(ctx context.Context, run *core.Run) (core.Next, error) {
	if err := run.Watch(ctx, interest.Subject); err != nil {
		return core.Next{}, err
	}
	version := r.version.Load()
	run.Saw(interest.Subject, core.Versions{interest.Subject.Object.String(): strconv.FormatInt(version, 10)})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.read[run.Key] = version
	return core.Next{}, nil
}
