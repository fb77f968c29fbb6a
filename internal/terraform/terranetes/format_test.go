package terranetes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	stored := formattest.Opens[memory](t, format.Memory, "configuration-memory")["every field"]
	assert.Equal(t, 1, stored.Format, "or it would be rebuilt")
	assert.Equal(t, []string{"drift", "retry"}, []string{stored.Drift, stored.Retry})
	assert.Equal(t, []phase{"planning", "checking", "passed", "done", "failed"}, []phase{planning, checking, passed, done, failed})
	assert.EqualValues(t, 7, formattest.Opens[unservedMemory](t, format.Memory, "unserved-memory")["every field"].Generation)
}
