package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestAnEventThatAnEarlierReleaseSentIsUnderstood(t *testing.T) {
	event, err := decodeEvent(formattest.Samples(t, 1, "direct-event")["every field"])
	require.NoError(t, err)
	keys := []core.Key{{Cluster: "east", Namespace: "team", Kind: "Stack", Name: "shop"}}
	assert.Equal(t, core.Event{Wake: keys, Work: keys}, event)
}
