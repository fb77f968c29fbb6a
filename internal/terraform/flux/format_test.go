package flux

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	stored := formattest.Opens[memory](t, format.Memory, "terraform-memory")["every field"]
	assert.Equal(t, 1, stored.Format, "or it would be rebuilt")
	assert.Equal(t, "run", stored.Ledger.Hold.RunID)
	assert.Equal(t, []result{"succeeded", "waiting", "failed", "refused"}, []result{succeeded, waiting, failed, refused})
}
