package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOlderSpecWaitsForAnEdit(t *testing.T) {
	last := progress{Generation: 5, Digest: "latest"}
	assert.False(t, last.then(6, "old").WentBack, "a person may revert")
	assert.False(t, last.then(3, "latest").WentBack, "the latest was applied again before lull looked")

	restored := last.then(2, "old")
	assert.True(t, restored.WentBack)
	assert.True(t, restored.then(2, "old").WentBack)
	assert.True(t, restored.then(1, "old").WentBack)
	assert.False(t, restored.then(3, "latest").WentBack)
}
