package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/blob/blobtest"
	"github.com/lullops/lull/internal/runner/job"
)

var (
	testRef   = StateRef{Namespace: "apps", Workspace: "default", Suffix: "db"}
	testOwner = Owner{Cluster: "local", Namespace: "apps", Kind: "Terraform", Name: "db", UID: "uid"}
	errKilled = errors.New("killed")
)

func stateAt(serial int) []byte { return fmt.Appendf(nil, `{"lineage":"l","serial":%d}`, serial) }

// world is the record, the backend and the executor, with a runner that wants
// the state at serial 2. Its fuse kills plan just after the nth effect.
type world struct {
	*testing.T
	bucket  blobtest.Memory
	record  []byte
	lock    *Lock
	state   []byte
	writes  int
	queued  []string
	applies int
	skew    time.Duration
	accept  string
	fuse    chan struct{}
	module  job.Module
	// after is the value that a plan would give its one resource.
	after string
}

func newWorld(t *testing.T) *world { return &world{T: t, record: []byte("{}"), state: stateAt(1)} }

func (w *world) effect(do func() error) error {
	if w.fuse != nil {
		select {
		case <-w.fuse:
		default:
			return errKilled
		}
	}
	if err := do(); err != nil || w.fuse == nil || len(w.fuse) > 0 {
		return err
	}
	return errKilled
}

type fusedStore struct {
	*blobtest.Memory
	w *world
}

func (s fusedStore) Put(ctx context.Context, key string, data []byte) error {
	return s.w.effect(func() error { return s.Memory.Put(ctx, key, data) })
}

func (s fusedStore) Create(ctx context.Context, key string, data []byte) error {
	return s.w.effect(func() error { return s.Memory.Create(ctx, key, data) })
}

func (w *world) Holder(context.Context) (*Lock, error) { return w.lock, nil }

func (w *world) Lock(_ context.Context, lock Lock) error {
	require.Nil(w, w.lock)
	return w.effect(func() error { w.lock = &lock; return nil })
}

func (w *world) Unlock(_ context.Context, id string) error {
	return w.effect(func() error {
		if w.lock != nil && w.lock.ID == id {
			w.lock = nil
		}
		return nil
	})
}

func (w *world) Read(context.Context) (Stored, error) {
	return Stored{Data: w.state, Version: strconv.Itoa(w.writes)}, nil
}

// Write tears the state on its way, as a write in chunks does.
func (w *world) Write(ctx context.Context, state []byte, over string, journal func(context.Context) error) error {
	require.Equal(w, strconv.Itoa(w.writes), over)
	require.NotNil(w, w.lock)
	return errors.Join(journal(ctx),
		w.effect(func() error { w.state = []byte("torn"); return nil }),
		w.effect(func() error { w.state = state; w.writes++; return nil }))
}

func (w *world) Start(_ context.Context, _, _ string, event job.Event) error {
	return w.effect(func() error { w.queued = append(w.queued, event.Prefix); return nil })
}
func (*world) Timeout() time.Duration   { return 15 * time.Minute }
func (*world) Liveness(string) Liveness { return Unknown }
func (*world) Forget(string)            {}

// runners delivers every event so far again. With die, an apply is killed
// after its snapshot.
func (w *world) runners(die bool) {
	ctx := w.Context()
	for _, prefix := range w.queued {
		if errors.Is(w.bucket.Create(ctx, prefix+job.ClaimKey, []byte("runner")), blob.ErrExists) {
			continue
		}
		spec, err := job.Read[job.Job](ctx, &w.bucket, prefix+job.JobKey)
		require.NoError(w, err)
		if spec.Module.Backend == nil {
			require.Equal(w, prefix, w.lock.Path, "a runner works only under its own lock")
		}
		require.NoError(w, job.Write(ctx, &w.bucket, prefix+job.OutputsKey, job.Outputs{Format: job.Current(), TerraformVersion: "1"}))
		result := job.Result{Format: job.Current()}
		if spec.Action == job.Apply {
			w.applies++
			require.NoError(w, job.Write(ctx, &w.bucket, prefix+job.ProgressKey, job.Progress{Format: job.Current(), Begun: []string{"a.b"}, Who: "runner@host"}))
			require.NoError(w, w.bucket.Put(ctx, prefix+job.SnapshotKey(1), stateAt(2)))
			if die {
				continue
			}
		} else if spec.Inputs[job.InputState] != job.Digest(stateAt(2)) {
			require.NoError(w, w.bucket.Put(ctx, prefix+job.PlanKey, []byte("plan")))
			shown := fmt.Sprintf(`{"format_version":"1.2","timestamp":%q,"resource_changes":[{"address":"a.b","change":{"actions":["create"],"after":%q}}]}`, prefix, w.after)
			require.NoError(w, w.bucket.Put(ctx, prefix+job.PlanJSONKey, []byte(shown)))
			result.Saved = &job.Saved{Plan: job.Digest([]byte("plan"))}
		}
		require.NoError(w, job.Write(ctx, &w.bucket, prefix+job.ResultKey, result))
	}
}

func (w *world) ledger() *Ledger {
	var ledger Ledger
	require.NoError(w, json.Unmarshal(w.record, &ledger))
	return &ledger
}

func (*world) Choose(tool job.Tool) job.Tool { return tool }
func (w *world) Resolve(ctx context.Context, tool job.Tool) (string, string, error) {
	archive := []byte(tool.Version)
	return "tools/zip", job.Digest(archive), w.bucket.Put(ctx, "tools/zip", archive)
}

// credentials differ for each run.
func (w *world) credentials(context.Context) (Credentials, error) {
	return Credentials{Env: map[string]string{"TOKEN": fmt.Sprint("token-", len(w.queued))}}, nil
}

func (w *world) session() *Session {
	s := &Session{Owner: testOwner, Ledger: w.ledger(), AcceptState: w.accept, Backend: func(StateRef) Backend { return w }}
	s.Engine = &Engine{
		Store: fusedStore{&w.bucket, w}, Executor: w, Tools: w, Now: func() time.Time { return time.Now().Add(w.skew) },
		Grant: func(_ context.Context, prefix string) (job.Event, error) { return job.Event{Prefix: prefix}, nil },
	}
	s.Save = func(context.Context) error {
		return w.effect(func() (err error) { w.record, err = json.Marshal(s.Ledger); return err })
	}
	return s
}

// step is one invocation of a front end that applies every plan.
func (w *world) step() (ended *Run, err error) {
	s := w.session()
	switch {
	case s.Ledger.Open != nil:
		ended, err = s.Poll(w.Context())
	case s.Ledger.Plan != nil:
		err = s.Apply(w.Context(), Approval{Any: true, HoldToken: w.accept}, w.credentials)
	default:
		source := func(context.Context) ([]byte, error) { return []byte("source"), nil }
		err = s.Plan(w.Context(), Request{State: testRef, Module: w.module, Source: source}, w.credentials)
	}
	return ended, errors.Join(err, s.Save(w.Context()))
}

func (w *world) mustStep() *Run {
	ended, err := w.step()
	require.NoError(w, err)
	return ended
}

// openApply plans and starts the apply, which no runner has claimed yet.
func (w *world) openApply() {
	w.mustStep()
	w.runners(false)
	w.mustStep()
	w.mustStep()
	require.Equal(w, job.Apply, w.ledger().Open.Action)
}

func TestKillAfterAnyEffectAppliesOnceAndLosesNothing(t *testing.T) {
	for _, lateRunner := range []bool{false, true} {
		for effects, killed := 1, true; killed; effects++ {
			w := newWorld(t)
			w.fuse, killed = make(chan struct{}, effects), false
			for range effects {
				w.fuse <- struct{}{}
			}
			for steps := 0; w.applies == 0 || w.ledger().Open != nil || w.ledger().Plan != nil; steps++ {
				require.Less(t, steps, 20, "no progress after a kill at effect %d", effects)
				if _, err := w.step(); err != nil {
					require.ErrorIs(t, err, errKilled)
					w.fuse, killed = nil, true
					if lateRunner {
						continue
					}
				}
				w.runners(false)
			}
			w.runners(false)
			require.Equal(t, 1, w.applies, "killed at effect %d", effects)
			require.Equal(t, stateAt(2), w.state, "killed at effect %d", effects)
			require.Nil(t, w.lock, "killed at effect %d", effects)
		}
	}
}

func TestRunThatNeverStartsIsAbandonedForGood(t *testing.T) {
	w := newWorld(t)
	w.openApply()
	require.Nil(t, w.mustStep())
	w.skew = startWindow + time.Second
	require.Equal(t, Abandoned, w.mustStep().Outcome.Verdict)
	w.runners(false)
	require.Zero(t, w.applies)
	require.Nil(t, w.lock)
	require.NotNil(t, w.ledger().Plan, "the plan is not spent")
}

func TestKilledApplyKeepsItsLockUntilTheTimeoutAndHoldsTheNext(t *testing.T) {
	w := newWorld(t)
	w.openApply()
	w.runners(true)
	w.skew = w.Timeout()
	require.Nil(t, w.mustStep())
	require.NotNil(t, w.lock)

	w.skew += clockSlack + time.Second
	require.Equal(t, Died, w.mustStep().Outcome.Verdict)
	require.Nil(t, w.lock)
	require.Equal(t, stateAt(2), w.state)
	require.Equal(t, []string{"a.b"}, w.ledger().Hold.Begun)
	require.True(t, w.ledger().Unsaved())

	w.state = stateAt(3)
	w.mustStep()
	w.runners(false)
	w.mustStep()
	_, err := w.step()
	require.ErrorIs(t, err, ErrHeld)

	w.accept = w.ledger().HoldToken()
	w.mustStep()
	w.runners(false)
	require.Equal(t, Succeeded, w.mustStep().Outcome.Verdict)
	require.Nil(t, w.ledger().Hold)
	require.False(t, w.ledger().Unsaved())
}

func TestStateChangedDuringAnApplyIsKeptAndStallsRuns(t *testing.T) {
	w := newWorld(t)
	w.openApply()
	w.runners(false)
	w.state = stateAt(5)
	w.mustStep()
	require.Equal(t, stateAt(5), w.state)

	_, err := w.step()
	stall, ok := errors.AsType[*StateError](err)
	require.True(t, ok, "got %v", err)
	kept, err := w.bucket.Get(t.Context(), stall.Copy, job.MaxState)
	require.NoError(t, err)
	require.Equal(t, stateAt(2), kept.Data)
	require.True(t, w.ledger().Unsaved())

	w.accept = stall.Token
	w.mustStep()
	require.NotNil(t, w.ledger().Open)
	require.False(t, w.ledger().Unsaved())
}

func TestPlanIsDroppedIfTheStateMovesBeforeItsApply(t *testing.T) {
	w := newWorld(t)
	w.mustStep()
	w.runners(false)
	w.mustStep()
	w.state = stateAt(5)
	_, err := w.step()
	require.ErrorIs(t, err, ErrStalePlan)
	require.Nil(t, w.ledger().Plan)
	require.Nil(t, w.lock)
}

func TestLostLedgerFindsItsRunByTheLock(t *testing.T) {
	w := newWorld(t)
	w.openApply()
	w.runners(false)
	w.record = []byte("{}")
	w.mustStep()
	require.Equal(t, job.Apply, w.mustStep().Action)
	require.Equal(t, stateAt(2), w.state)
	require.Nil(t, w.lock)
}

func TestSomeoneElsesLockIsRespected(t *testing.T) {
	w := newWorld(t)
	other := Owner{Cluster: "local", Namespace: "apps", Kind: "Terraform", Name: "other"}
	w.lock = &Lock{ID: "1", Who: "lull", Path: other.Prefix("1")}
	_, err := w.step()
	require.ErrorContains(t, err, `lock id "1"`)
	require.Nil(t, w.ledger().Open)
	require.Empty(t, w.queued)
}

func TestAStateIsTrustedOnlyIfItFollowsTheLastSeen(t *testing.T) {
	version := func(lineage string, serial uint64) job.StateVersion {
		return job.StateVersion{Lineage: lineage, Serial: serial, Digest: fmt.Sprint(lineage, serial)}
	}
	last := Seen{Version: version("a", 5)}
	for name, tc := range map[string]struct {
		seen    Seen
		current job.StateVersion
		want    string
	}{
		"the same state":                 {last, version("a", 5), "^$"},
		"a person's later apply":         {last, version("a", 6), "^$"},
		"any state after amnesia":        {Seen{}, version("b", 1), "^$"},
		"a diverged copy, once restored": {Seen{Version: last.Version, Diverged: true}, version("a", 5), "^$"},
		"a missing state":                {last, job.StateVersion{}, "is missing"},
		"a missing state after amnesia":  {Seen{}, job.StateVersion{}, "is missing"},
		"an older state":                 {last, version("a", 4), "has serial 4"},
		"another state":                  {last, version("b", 9), "has lineage"},
	} {
		t.Run(name, func(t *testing.T) { require.Regexp(t, tc.want, distrust(tc.seen, tc.current)) })
	}
}

func TestLivingRunnerIsNeverDead(t *testing.T) {
	require.False(t, isDead(Alive, 24*time.Hour, time.Minute))
	require.True(t, isDead(Exited, 0, time.Minute))
}
