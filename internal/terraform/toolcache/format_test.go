package toolcache

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	assert.Equal(t, "sha256", formattest.Opens[pin](t, format.Document, "tool-pin")["every field"].SHA256)
}
