package externalsecret

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	stored := formattest.Opens[state](t, format.Memory, "externalsecret-memory")["every field"]
	assert.Equal(t, []string{"sources", "rendered", "seal"}, []string{stored.Sources, stored.Rendered, stored.Writing.Seal})
}
