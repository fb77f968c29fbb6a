package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
)

var _ Store = (*core.Journal[Entry])(nil)

// hub is a world with an object named hub and 200 that depend on it.
func hub(t *testing.T) *world {
	w := newWorld()
	w.setSpec(hubSpec("hub"))
	result, err := w.run("apply", 8, time.Time{})
	require.NoError(t, err)
	require.Equal(t, Ready, result.State)
	return w
}

func hubSpec(name string) string {
	spec := name + " object=hub"
	for i := range 200 {
		spec += fmt.Sprintf("; n%d after=%s", i, name)
	}
	return spec
}

// killAtEachWrite loses the lease at each of a run's first writes, and resumes. The runs stop at
// the hub, so that those writes are all there are.
func killAtEachWrite(t *testing.T, w *world, writes int, check func(*world)) {
	for i := range writes {
		w := w.clone()
		w.conditions["Diff(hub)"] = "Invalid"
		w.writesLeft = i + 1
		_, err := w.run("apply", 1, time.Time{})
		require.ErrorContains(t, err, "the lease is lost")
		_, err = w.run("apply", 1, time.Time{})
		require.NoError(t, err)
		require.Empty(t, w.violations)
		check(w)
	}
}

func TestARenameOfSeveralWritesSurvivesKills(t *testing.T) {
	w := hub(t)
	want := strings.NewReplacer("->hub", "->hub2", "hub=", "hub2=").Replace(w.state())
	w.setSpec(hubSpec("hub2"))
	killAtEachWrite(t, w, 4, func(w *world) { require.Equal(t, want, w.state()) })
}

func TestASeedOfSeveralWritesSurvivesKills(t *testing.T) {
	w := hub(t)
	want := w.state()
	w.do(command{verb: "lose-journal"})
	killAtEachWrite(t, w, 5, func(w *world) { require.Equal(t, want, w.state()) })
}

func TestALostJournalIsSeededOnlyFromSoundTags(t *testing.T) {
	found := func(node string, dependencies ...string) Found {
		return Found{identity(node), node + "#1", Tag{Version: Version, Node: node, Token: node, Dependencies: dependencies}}
	}
	copied, newer, forged := found("A"), found("A"), found("A")
	copied.Identity, newer.Tag.Version, forged.Tag.Token = identity("copy"), Version+1, ""
	for name, tc := range map[string]struct {
		found      []Found
		state, err string
	}{
		"an edge to nothing is left out": {found: []Found{found("A", "gone")}, state: "[A=A#1]"},
		"a cycle is broken":              {found: []Found{found("A", "A", "B"), found("B", "A")}, state: "[A=A#1->B, B=B#1]"},
		"a copy is refused":              {found: []Found{found("A"), copied}, err: "Thing A and Thing copy are both marked as node A"},
		"a newer tag is refused":         {found: []Found{newer}, err: "upgrade lull"},
		"a damaged tag is refused":       {found: []Found{forged}, err: "not written by lull"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			err := (&Engine[body]{Store: w}).Seed(t.Context(), tc.found)
			if tc.err != "" {
				assert.ErrorContains(t, err, tc.err)
				assert.Empty(t, w.entries)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, tc.state, w.state())
			assert.Empty(t, w.violations)
		})
	}
}

func TestANewerEntryIsRefused(t *testing.T) {
	w := newWorld()
	w.entries["A"] = Entry{Version: Version + 1}
	for _, command := range []string{"apply", "destroy", "preview"} {
		result, _ := w.run(command, 1, time.Time{})
		assert.Equal(t, Stalled, result.State)
		assert.Equal(t, "the record of node A has format 2, and this release reads up to 1: upgrade lull", result.Message)
		assert.Zero(t, w.writes)
	}
}

func TestASpecPastALimitIsRefusedAndDoesNotBlockDeletion(t *testing.T) {
	crowded := shaped("wide", MaxDependencies+1)
	last := Node{Name: "last"}
	for _, n := range crowded.Nodes {
		last.Dependencies = append(last.Dependencies, n.Name)
	}
	for message, spec := range map[string]Spec{
		"node last depends on 257 nodes": {Nodes: append(crowded.Nodes, last)},
		"does not parse":                 {Invalid: errors.New("does not parse")},
	} {
		w := newWorld()
		w.setSpec("A")
		w.do(command{verb: "apply"})
		e := &Engine[body]{Provider: w, Program: w, Store: w, Entries: maps.Clone(w.entries)}
		result, err := e.Apply(t.Context(), spec)
		require.NoError(t, err)
		assert.Equal(t, Stalled, result.State)
		assert.Contains(t, result.Message, message)
		assert.Equal(t, []string{"Create(A)"}, w.calls)

		result, err = e.Destroy(t.Context(), spec)
		require.NoError(t, err)
		assert.Equal(t, Ready, result.State)
		assert.Empty(t, w.objects)
	}
}

func TestAVanishedObjectIsHeldBackOnlyWhileItsInputsAreTheSame(t *testing.T) {
	w := newWorld()
	w.setSpec("A value=1")
	w.do(command{verb: "apply"})
	w.vanish("A")
	apply := func(spec string) Result {
		w.setSpec(spec)
		e := &Engine[body]{Provider: w, Program: w, Store: w, Entries: maps.Clone(w.entries)}
		e.MayRepeat = func(id string) error { return &Refusal{Message: "what became of " + id + "?"} }
		return must(e.Apply(t.Context(), Spec{Nodes: []Node{w.templates[0].Node}}))
	}
	assert.Equal(t, "node Z: what became of A#1?", apply("Z object=A value=1").Message)
	assert.Empty(t, w.objects)
	assert.Equal(t, Ready, apply("Z object=A value=2").State)
	assert.Equal(t, "[Z=A#2]", w.state())
}

func TestTheLargestEntryFitsTheJournal(t *testing.T) {
	long := strings.Repeat("x", 253)
	id := Identity{long, long, long, long}
	entry := Entry{
		Record: &Record{Identity: id, ID: long, Token: long, Hash: long, Triggers: map[string]string{}},
		Open:   &Operation{Identity: id, OldID: long, Token: long}, Formerly: long,
	}
	for i := range MaxDependencies {
		entry.Dependencies = append(entry.Dependencies, long[:63])
		entry.Record.Triggers[fmt.Sprint(i)] = long[:MaxTriggerBytes/MaxDependencies]
	}
	assert.Less(t, len(must(json.Marshal(entry))), 32<<10)
	assert.Equal(t, core.MaxCommit, maxCommit)
}

func TestTheResultDescribesEachNode(t *testing.T) {
	w := newWorld()
	w.setSpec("A; M fixed=1 replace; B after=M; gone")
	w.do(command{verb: "apply"})
	w.setSpec("A; M fixed=2 replace; B after=M")
	w.conditions["Create(M)"] = "Forbidden"
	result, err := w.run("apply", 1, time.Time{})
	assert.EqualError(t, err, "node M: create Thing M: the server says no")
	assert.Equal(t, []NodeResult{
		{Name: "A", Phase: PhaseReady, Identity: identity("A"), ID: "A#1", Reason: ReasonReady},
		{Name: "M", Phase: PhaseFailed, Identity: identity("M"), PendingReplacement: true, Reason: "Forbidden", Message: "create Thing M: the server says no"},
		{Name: "B", Phase: PhasePending, Identity: identity("B"), ID: "B#1", Reason: ReasonDependencyNotReady, Message: "waits for node M"},
		{Name: "gone", Phase: PhasePending, Identity: identity("gone"), ID: "gone#1", Reason: ReasonProgressing},
	}, result.Nodes)
}

// gate holds creates until so many are under way at once.
type gate struct {
	*world
	size, inside, most int
	open               chan struct{}
	lock               sync.Mutex
}

func (g *gate) Create(ctx context.Context, want Desired[body], tag Tag) (*Object[body], error) {
	g.lock.Lock()
	g.inside++
	g.most = max(g.most, g.inside)
	if g.inside == g.size && g.open != nil {
		close(g.open)
		g.open = nil
	}
	open := g.open
	g.lock.Unlock()
	if open != nil {
		<-open
	}
	defer func() { g.lock.Lock(); g.inside--; g.lock.Unlock() }()
	return g.world.Create(ctx, want, tag)
}

func TestIndependentNodesGoForwardTogether(t *testing.T) {
	g := &gate{world: newWorld(), size: 3, open: make(chan struct{})}
	g.setSpec("A; B; C; D; E; F; G")
	var spec Spec
	for _, n := range g.templates {
		spec.Nodes = append(spec.Nodes, n.Node)
	}
	result, err := (&Engine[body]{Provider: g, Program: g, Store: g, Concurrency: g.size}).Apply(t.Context(), spec)
	require.NoError(t, err)
	assert.Equal(t, Ready, result.State)
	assert.Equal(t, g.size, g.most)
}
