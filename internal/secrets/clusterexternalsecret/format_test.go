package clusterexternalsecret

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	assert.Equal(t, []string{"salted"}, formattest.Opens[state](t, format.Memory, "clusterexternalsecret-memory")["format-1"].Names)
}
