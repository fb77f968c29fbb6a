package feed

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	stored := formattest.Opens[state](t, format.Memory, "feed-memory")["every field"]
	assert.Equal(t, "head", stored.Head)
	assert.Equal(t, "version", stored.Topics["key"].Version)
	assert.Equal(t, listing{Continue: "continue", After: "after"}, stored.Topics["key"].Listing)
}
