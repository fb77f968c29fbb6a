package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	assert.Contains(t, formattest.Opens[memory](t, format.Memory, "stack-memory")["every field"].AwaitUntil, "key")
	assert.Equal(t, note{UID: "uid", Spent: true, Token: "token", Hash: "hash"}, formattest.Opens[note](t, format.Note, "stack-note")["every field"])
}
