package core_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

func TestAWriteWakesEveryReaderButItsWriter(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		versions := map[string]string{"writer": "2", "reader": "1"}
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			return core.Next{}, read(ctx, run, "s", versions[run.Key.Name])
		}
		r.wake(thing("writer"), thing("reader"))
		r.invoke(changed("s", "2"))
		assert.Len(t, r.runsOf(thing("writer")), 1)
		assert.Len(t, r.runsOf(thing("reader")), 2)
	})
}

func TestAChangeDuringARunWakesItUnlessItWasSeen(t *testing.T) {
	for version, runs := range map[string]int{"4": 1, "5": 1, "6": 2} {
		simulate(t, func(t *testing.T, r *rig) {
			r.Feed = feedFunc(func(ctx context.Context, pass *core.Pass) error {
				if pass.Key.Cluster != "east" || r.clock() > 0 {
					return nil
				}
				time.Sleep(time.Second)
				return pass.Notify(ctx, secrets.Name, changed("s", version).Changes[secrets])
			})
			r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
				defer time.Sleep(2 * time.Second)
				return core.Next{}, read(ctx, run, "s", "5")
			}
			r.mark(thing("a"))
			assert.Equal(t, runs, r.invoke(tick).Worked, "version %s", version)
		})
	}
}

func TestAChangeThatAnotherInvocationNoticesDuringARunIsNotLost(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			err := read(ctx, run, "s", "1")
			if len(r.runsOf(run.Key)) == 1 {
				assert.Equal(t, 1, r.invoke(changed("s", "2")).Marked)
			}
			return core.Next{}, err
		}
		assert.Equal(t, 2, r.wake(thing("a")).Worked)
	})
}

func TestInterestsFollowTheLastSuccessfulRun(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		for _, step := range []struct {
			reads string
			next  core.Next
			err   error
			keep  bool
			want  []string
		}{
			{reads: "a", want: []string{"a"}},
			{reads: "b", err: errors.New("broken"), want: []string{"a", "b"}},
			{reads: "c", keep: true, want: []string{"a", "b", "c"}},
			{reads: "b", want: []string{"b"}},
			{reads: "b", next: core.Retire()},
		} {
			r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
				if step.keep {
					run.KeepInterests()
				}
				return step.next, errors.Join(step.err, read(ctx, run, step.reads, "1"))
			}
			r.wake(thing("a"))
			assert.Equal(t, step.want, r.watched())
		}
		assert.Zero(t, r.record(thing("a")).Marks, "the record is gone")
	})
}

func TestAnInterestThatAKilledHolderLeftWakesOnlyOnce(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		_, err := r.Store.WriteInterests(t.Context(), []core.Interest{{Reader: thing("a"), Subject: secret("s")}}, nil)
		require.NoError(t, err)
		assert.Equal(t, 1, r.invoke(changed("s", "1")).Worked)
		assert.Empty(t, r.watched())
	})
}

func TestMarksThatLandOutOfOrderAllowNoStaleSharedRead(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		time.Sleep(time.Minute)
		newer := r.start.Add(time.Second)
		require.NoError(t, r.Store.Mark(t.Context(), thing("a"), newer, core.Causes{secret("newer"): ""}))
		require.NoError(t, r.Store.Mark(t.Context(), thing("a"), r.start, core.Causes{secret("older"): ""}))
		r.reconcile = func(_ context.Context, run *core.Run) (core.Next, error) {
			assert.False(t, run.Fresh(secret("newer")).Before(newer))
			return core.Next{}, nil
		}
		assert.Equal(t, 1, r.invoke(tick).Worked)
	})
}

func TestAnOversizedSubjectFailsOnlyItsOwnRunAndIsNeverStored(t *testing.T) {
	huge := strings.Repeat("x", 410_000)
	for name, subject := range map[string]core.Subject{
		"name":      secret(huge),
		"namespace": {Topic: secrets, Object: core.Object{Namespace: huge, Name: "a"}},
		"selector":  {Topic: secrets, Selector: huge},
		"kind":      {Topic: core.Topic{Cluster: "east", Name: huge[:3000]}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
					if run.Key.Name == "good" {
						return core.Next{}, read(ctx, run, "s", "1")
					}
					return core.Next{}, run.Watch(ctx, secret("beside"), subject)
				}
				r.wake(thing("bad"), thing("good"))
				assert.Contains(t, r.record(thing("bad")).LastError, "bytes")
				assert.Empty(t, r.record(thing("bad")).Interests)
				assert.Zero(t, r.record(thing("good")).Attempts)
				assert.Equal(t, []string{"s"}, r.watched())
			})
		})
	}
}
