package feed

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

func TestAPageSpeaksOnlyForItsOwnRange(t *testing.T) {
	expected := []core.Object{{Name: "a"}, {Name: "c"}, {Name: "e"}}
	for name, tc := range map[string]struct {
		listed, after string
		last          bool
		deleted, upTo string
	}{
		"a whole list":       {"c", "", true, "ae", "/c"},
		"a first page":       {"bd", "", false, "ac", "/d"},
		"a middle page":      {"d", "/b", false, "c", "/d"},
		"an empty page":      {"", "/b", false, "", "/b"},
		"an empty last page": {"", "/c", true, "e", "/c"},
	} {
		var listed []core.Change
		for _, letter := range tc.listed {
			listed = append(listed, core.Change{Object: core.Object{Name: string(letter)}})
		}
		deletions, upTo := missing(expected, listed, tc.after, tc.last, "9")
		deleted := ""
		for _, deletion := range deletions {
			deleted += deletion.Name
		}
		assert.Equal(t, []string{tc.deleted, tc.upTo}, []string{deleted, upTo}, name)
	}
}

func TestCursorsAreDroppedForAnotherOrARestoredCluster(t *testing.T) {
	for name, tc := range map[string]struct {
		uid, head string
		dropped   bool
	}{
		"the same cluster, later": {"uid", "1000", false},
		"another cluster":         {"other", "1000", true},
		"before the last pass":    {"uid", "99", true},
		"before a cursor":         {"uid", "110", true},
	} {
		s := state{ClusterUID: "uid", Head: "100", Topics: map[string]cursor{"Secret": {Version: "120"}}}
		assert.Equal(t, tc.dropped, s.meet(tc.uid, tc.head), name)
		assert.Equal(t, tc.dropped, s.Topics["Secret"] == cursor{}, name)
	}
}

func TestCursorsAreDroppedWhenTheScopeChanges(t *testing.T) {
	var s state
	s.rescope(core.Cluster{Namespaces: []string{"a"}})
	s.Topics = map[string]cursor{"Secret": {Version: "1"}}
	s.rescope(core.Cluster{Namespaces: []string{"a"}})
	assert.NotZero(t, s.Topics["Secret"])
	s.rescope(core.Cluster{Namespaces: []string{"a", "b"}})
	assert.Zero(t, s.Topics["Secret"])
}

func TestCursorsAreDroppedWhenAChangeOfScopeIsUndoneBetweenPasses(t *testing.T) {
	for name, tc := range map[string]struct {
		edits   []func(*core.Cluster)
		dropped bool
	}{
		"released and adopted": {[]func(*core.Cluster){func(c *core.Cluster) { c.Release("a") }, func(c *core.Cluster) { c.Adopt("a") }}, true},
		"narrowed and widened": {[]func(*core.Cluster){func(c *core.Cluster) { c.Kinds = []string{"Stack"} }, func(c *core.Cluster) { c.Kinds = nil }}, true},
		"adopted once more":    {[]func(*core.Cluster){func(c *core.Cluster) { c.Adopt("a") }}, false},
		"another setting":      {[]func(*core.Cluster){func(c *core.Cluster) { c.GateFlux = true }}, false},
	} {
		record := core.Cluster{Name: "prod", Mode: core.ModeSchedule, KubeconfigSecret: "kubeconfig"}
		var s state
		s.rescope(record)
		s.Topics = map[string]cursor{"Secret": {Version: "1"}}
		for _, edit := range tc.edits {
			require.NoError(t, record.Edit(func(c *core.Cluster) error { edit(c); return nil }), name)
		}
		s.rescope(record)
		assert.Equal(t, tc.dropped, s.Topics["Secret"] == cursor{}, name)
	}
}

func TestCursorsOutliveAnUpgradeFromRecordsWithoutACountOfRescopings(t *testing.T) {
	s := state{Scope: "be0d8dc505c265d7", Topics: map[string]cursor{"Secret": {Version: "1"}}}
	s.rescope(core.Cluster{Namespaces: []string{"a"}})
	assert.NotZero(t, s.Topics["Secret"])
}

func TestAnAggregatedAPIsVersionsAreNoSignOfARestore(t *testing.T) {
	s := state{ClusterUID: "uid", Head: "100", Topics: map[string]cursor{"Widget.example.com": {Version: "9000"}}}
	assert.False(t, s.meet("uid", "110"))
	assert.True(t, s.meet("uid", "120", cluster.Kind{Group: "example.com", Name: "Widget"}), "a served kind is a CRD")
}
