package kubestate

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/runner/blob/blobtest"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
)

const (
	testChunk = 160
	runID     = "run"
	// never is a step that no copy reaches.
	never = 1000
)

var (
	testRef   = engine.StateRef{Namespace: "apps", Workspace: "default", Suffix: "db"}
	testOwner = engine.Owner{Cluster: "local", Namespace: "apps", Kind: "Terraform", Name: "db", UID: "uid"}
)

// sizes are the numbers of Secrets that three states take: the one that lull's apply started from,
// the one that it left, and the person's. A soak tries one share of their timings at a time.
type sizes struct{ base, lulls, persons, share int }

const shares = 6

func (s sizes) String() string {
	return fmt.Sprintf("from %d to %d against %d share %d", s.base, s.lulls, s.persons, s.share)
}

// timing counts in lull's steps, which are its calls to the cluster and its saves.
type timing struct {
	// The person forces the lock and reads before the step unlock, and writes from the step write
	// on, with stride steps between Secrets.
	unlock, write, stride int
	// lull dies before the step kill, and a new invocation goes on.
	kill int
}

func stateOf(t *testing.T, random *rand.Rand, serial, secrets int) []byte {
	for filler := ""; ; filler += fmt.Sprintf("%016x", random.Uint64()) {
		state := fmt.Appendf(nil, `{"lineage":"l","serial":%d,"id":"%x","filler":%q}`, serial, random.Uint64(), filler)
		chunks, err := Split(state)
		require.NoError(t, err)
		if len(chunks) == secrets && len(chunks[secrets-1]) > testChunk/4 {
			return state
		}
	}
}

// race is an apply that has ended, with its state still to be copied, and a person.
type race struct {
	*testing.T
	timing
	lulls, persons []byte

	objects   objects
	bucket    blobtest.Memory
	record    []byte
	lull, own Backend
	steps     int
	// pending is what the person has yet to do, each before a step.
	pending []act
	// wrote says that the person's tool reported a saved state.
	wrote bool
}

type act struct {
	at int
	do func()
}

type exited struct{ engine.Executor }

func (exited) Timeout() time.Duration          { return time.Minute }
func (exited) Liveness(string) engine.Liveness { return engine.Exited }
func (exited) Forget(string)                   {}

func newRace(t *testing.T, base, lulls, persons []byte, when timing) *race {
	r := &race{T: t, timing: when, lulls: lulls, persons: persons, objects: objects{stored: map[string]*unstructured.Unstructured{}}}
	r.lull, r.own = r.connect(r.step), r.connect(func() error { return nil })
	ctx, prefix := t.Context(), testOwner.Prefix(runID)
	run := &engine.Run{ID: runID, Action: job.Apply, State: testRef, Recorded: time.Now(), Started: true}
	var err error
	r.record, err = json.Marshal(engine.Ledger{Open: run})
	require.NoError(t, errors.Join(err,
		r.own.Write(ctx, base, "", func(context.Context) error { return nil }),
		r.own.Lock(ctx, engine.Lock{ID: runID}),
		job.Write(ctx, &r.bucket, prefix+job.JobKey, job.Job{Format: job.Current(), Inputs: map[string]string{job.InputState: job.Digest(base)}}),
		r.bucket.Put(ctx, prefix+job.ClaimKey, []byte("runner")),
		r.bucket.Put(ctx, prefix+job.SnapshotKey(1), lulls),
		job.Write(ctx, &r.bucket, prefix+job.ResultKey, job.Result{Format: job.Current()}),
	))
	if when.unlock != never {
		r.pending = []act{{when.unlock, r.forceUnlock}}
	}
	return r
}

func (r *race) connect(before func() error) Backend {
	client, err := cluster.NewClient("local", &rest.Config{Host: "http://in-memory.invalid", Transport: port{&r.objects, before}}, time.Minute)
	require.NoError(r, err)
	return Backend{Client: client, Ref: testRef}
}

func (r *race) step() error {
	for len(r.pending) > 0 && r.pending[0].at <= r.steps {
		next := r.pending[0]
		r.pending = r.pending[1:]
		next.do()
	}
	if r.steps++; r.steps-1 == r.kill {
		return errKilled
	}
	return nil
}

// forceUnlock takes the lock from lull, and sets out the writes as Terraform makes them: the first
// Secret first, and then the removal of what is over. It writes even if it could not read, as
// `state push -force` would.
func (r *race) forceUnlock() {
	ctx := r.Context()
	if holder, _ := r.own.Holder(ctx); holder == nil {
		return // lull has finished.
	}
	require.NoError(r, errors.Join(r.own.Unlock(ctx, runID), r.own.Lock(ctx, engine.Lock{ID: "person"})))
	chunks, err := Split(r.persons)
	require.NoError(r, err)
	for n, chunk := range chunks {
		r.pending = append(r.pending, act{r.write + n*r.stride, func() {
			secret, err := r.own.chunk(ctx, n)
			require.NoError(r, errors.Join(err, r.own.put(ctx, n, secret, chunk)))
		}})
	}
	r.pending = append(r.pending, act{r.write + len(chunks)*r.stride, func() {
		for n := len(chunks); n < len(chunks)+3; n++ {
			delete(r.objects.stored, r.own.chunkRef(n).Name)
		}
		r.wrote = true
		require.NoError(r, r.own.Unlock(ctx, "person"))
	}})
}

func (r *race) session() *engine.Session {
	s := &engine.Session{
		Engine: &engine.Engine{Store: &r.bucket, Executor: exited{}, Now: time.Now},
		Owner:  testOwner, Ledger: &engine.Ledger{}, Backend: func(engine.StateRef) engine.Backend { return r.lull },
	}
	require.NoError(r, json.Unmarshal(r.record, s.Ledger))
	s.Save = func(context.Context) (err error) {
		if err = r.step(); err == nil {
			r.record, err = json.Marshal(s.Ledger)
		}
		return err
	}
	return s
}

// settle invokes lull until the run has ended, and lets the person finish. It returns lull's steps.
func (r *race) settle() int {
	for s := r.session(); s.Ledger.Open != nil; s = r.session() {
		require.Less(r, r.steps, never, "the run never ends: %+v", r.timing)
		if _, err := s.Poll(r.Context()); !errors.Is(err, errKilled) {
			_ = s.Save(r.Context()) // If that is killed, the next invocation goes on.
		}
	}
	steps := r.steps
	for r.kill = -1; len(r.pending) > 0; {
		require.NoError(r, r.step())
	}
	return steps
}

// asTerraformReads joins all the state's Secrets, and takes anything after the stream's end for damage.
func (r *race) asTerraformReads() string {
	var stream []byte
	for n := range 5 {
		if secret, _ := r.own.chunk(r.Context(), n); secret != nil {
			stream = append(stream, secret.Data[stateKey]...)
		}
	}
	zip, err := gzip.NewReader(bytes.NewReader(stream))
	require.NoError(r, err, "%+v", r.timing)
	state, err := io.ReadAll(zip)
	require.NoError(r, err, "%+v: %v", r.timing, slices.Sorted(maps.Keys(r.objects.stored)))
	return string(state)
}

// check reports whether the two states met, and so whether the object had to stall.
func (r *race) check() bool {
	ctx, s := r.Context(), r.session()
	holder, err := r.own.Holder(ctx)
	require.NoError(r, err)
	require.Nil(r, holder, "%+v", r.timing)
	if !r.wrote {
		require.Equal(r, string(r.lulls), r.asTerraformReads(), "%+v", r.timing)
		require.False(r, s.Ledger.Unsaved(), "%+v", r.timing)
		return false
	}
	stored, err := r.own.Read(ctx)
	require.NoError(r, err, "the person's state is damaged: %+v", r.timing)
	require.Equal(r, string(r.persons), string(stored.Data), "the person's state is lost: %+v", r.timing)
	_, kept, err := s.ReadVersion(ctx, runID)
	require.NoError(r, err)
	require.Equal(r, r.lulls, kept)
	return true
}

// recover does what `lull state restore` does, which must keep the person's state as a version.
func (r *race) recover() {
	ctx, s := r.Context(), r.session()
	done, err := s.Restore(ctx, testRef, r.lulls, func(context.Context) (*engine.Ledger, error) { return s.Ledger, nil })
	require.NoError(r, err)
	_, replaced, err := s.ReadVersion(ctx, done.Replaced)
	require.NoError(r, err)
	require.Equal(r, r.persons, replaced)
	s.AcceptState = done.Accept
	state, err := s.State(ctx, testRef)
	require.NoError(r, err, "%+v", r.timing)
	require.Equal(r, string(state.Data), r.asTerraformReads())
	_, content, _ := strings.Cut(string(r.lulls), `"id":"`)
	require.Contains(r, string(state.Data), content[:8])
}

func TestAForcedUnlockAtAnyPointOfACopyLosesNeitherState(t *testing.T) {
	defer func(size int) { chunkSize = size }(chunkSize)
	chunkSize = testChunk
	var cases []sizes
	for n := range 27 * shares {
		cases = append(cases, sizes{1 + n/9%3, 1 + n/3%3, 1 + n%3, n / 27})
	}
	quick := 8
	if testing.Short() {
		quick = 1
	}
	soak.Cases(t, quick, cases, func(t *testing.T, size sizes, random *rand.Rand) {
		base, lulls, persons := stateOf(t, random, 1, size.base), stateOf(t, random, 2, size.lulls), stateOf(t, random, 3, size.persons)
		steps := newRace(t, base, lulls, persons, timing{unlock: never, kill: never}).settle()
		timings := timingsOf(steps, size.share, random)
		stalls := 0
		for _, when := range timings {
			r := newRace(t, base, lulls, persons, when)
			var sawLulls bool
			r.pending = slices.Insert(r.pending, 0, act{when.unlock % never, func() {
				stored, _ := r.own.Read(t.Context())
				sawLulls = bytes.Equal(stored.Data, lulls)
			}})
			if r.settle(); !r.check() {
				continue
			}
			// Only a person who went on from lull's state may pass for a later apply.
			_, err := r.session().State(t.Context(), testRef)
			if _, stalled := errors.AsType[*engine.StateError](err); stalled {
				stalls++
			} else {
				require.NoError(t, err)
				require.True(t, sawLulls, "lull goes on from a state that lacks its apply: %+v", when)
			}
			r.recover()
		}
		require.NotZero(t, stalls)
		t.Logf("%d interleavings of %d steps, %d stalled", len(timings), steps, stalls)
	})
}

// timingsOf gives every point of a kill alone, and every point of an unlock: with a write at once,
// and with a later write and a kill. Those two are drawn, but in a soak all are tried.
func timingsOf(steps, share int, random *rand.Rand) (all []timing) {
	for at := range steps {
		all = append(all, timing{unlock: never, kill: at}, timing{unlock: at, write: at, kill: never})
		if !soak.Long() {
			all = append(all, timing{unlock: at, write: at + random.IntN(steps), stride: random.IntN(3), kill: random.IntN(2 * steps)})
			continue
		}
		for write := at; write <= steps; write++ {
			for kill := share; kill <= steps; kill += shares {
				all = append(all, timing{unlock: at, write: write, stride: random.IntN(3), kill: kill})
			}
		}
	}
	return all
}
