package runnable

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/cluster/rewind"
)

func TestOnlyTheDemandThatARestoreBringsBackIsHeld(t *testing.T) {
	old, latest := demand{digest: "old"}, demand{digest: "latest", rerun: "2"}
	for name, tc := range map[string]struct {
		version string
		demands []demand
		held    []bool
	}{
		"a revert by a person":      {"200", []demand{old}, []bool{false}},
		"a restore":                 {"50", []demand{old, old}, []bool{true, true}},
		"an earlier rerun":          {"50", []demand{{digest: "latest", rerun: "1"}}, []bool{true}},
		"a rerun after the restore": {"50", []demand{old, {digest: "old", rerun: "3"}}, []bool{true, false}},
		"the latest, then a revert": {"50", []demand{old, latest, old}, []bool{true, false, false}},
		"only the status went back": {"50", []demand{latest, old}, []bool{false, false}},
	} {
		m := memory{Current: &run{Digest: latest.digest, Rerun: latest.rerun}, Reached: rewind.Point{Version: "100"}}
		var held []bool
		for _, want := range tc.demands {
			m.noteProgress(rewind.Point{Version: tc.version})
			held = append(held, m.isPast(want))
		}
		assert.Equal(t, tc.held, held, name)
	}
}
