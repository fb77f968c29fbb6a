package runnable

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	current := formattest.Opens[memory](t, format.Memory, "runnable-memory")["gone 2"].Current
	noted := formattest.Opens[note](t, format.Note, "runnable-note")["gone"].Run
	for _, r := range []run{*current, noted} {
		assert.Equal(t, runRef{runKind{"batch/v1", "Job"}, "migrate-53859376"}, r.runRef)
		assert.EqualValues(t, 1, r.Sequence)
		assert.True(t, r.Verdict.succeeded())
	}
	assert.Equal(t, []fate{"deleted", "vanished", "inferred"}, []fate{deleted, vanished, inferred})
}
