package core_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/core"
)

// countedInterests counts the interests written for each reader. It needs a rig with one worker.
type countedInterests struct {
	core.Store
	written map[string]int
}

func (s countedInterests) WriteInterests(ctx context.Context, put, drop []core.Interest) (bool, error) {
	for _, interest := range put {
		s.written[interest.Reader.Name]++
	}
	return s.Store.WriteInterests(ctx, put, drop)
}

func TestAReaderThatFindsWhatTheLastOneSawWritesItsInterestOnce(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		versions, written := map[string]string{"a": "1", "b": "1", "c": "2"}, map[string]int{}
		r.Workers, r.Store = 1, countedInterests{r.Store, written}
		r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
			return core.Next{}, read(ctx, run, "s", versions[run.Key.Name])
		}
		r.mark(thing("a"), thing("b"), thing("c"))
		r.invoke(core.Event{Work: []core.Key{thing("a"), thing("b"), thing("c")}})
		assert.Equal(t, map[string]int{"a": 2, "b": 1, "c": 2}, written)
		assert.Equal(t, 2, r.invoke(changed("s", "2")).Marked)
	})
}

func TestWhatAnotherReaderSawHidesNoChangeDuringARun(t *testing.T) {
	outside := core.Subject{Topic: core.Topic{Name: "S3"}, Object: core.Object{Name: "s"}}
	for name, tc := range map[string]struct {
		subject core.Subject
		saw     func(*core.Run, core.Subject, core.Versions)
		change  core.Change
	}{
		"a new version":                      {secret("s"), (*core.Run).Saw, core.Change{Version: "2"}},
		"a deletion":                         {secret("s"), (*core.Run).Saw, core.Change{Version: "1", Deleted: true}},
		"a status that the other ignored":    {secret("s"), (*core.Run).SawSpec, core.Change{Version: "2", SpecVersion: "1"}},
		"an outside version that comes back": {outside, (*core.Run).Saw, core.Change{Version: "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.Workers, tc.change.Object = 1, tc.subject.Object
				r.reconcile = func(ctx context.Context, run *core.Run) (core.Next, error) {
					err := run.Watch(ctx, tc.subject)
					if run.Key == thing("a") {
						tc.saw(run, tc.subject, core.Versions{"/s": "1"})
					} else if len(r.runsOf(run.Key)) == 1 {
						r.invoke(core.Event{Changes: map[core.Topic][]core.Change{tc.subject.Topic: {tc.change}}})
					}
					return core.Next{}, err
				}
				r.mark(thing("a"), thing("b"))
				r.invoke(core.Event{Work: []core.Key{thing("a"), thing("b")}})
				assert.Len(t, r.runsOf(thing("b")), 2)
			})
		})
	}
}
