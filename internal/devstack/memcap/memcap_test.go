package memcap

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCapEndsAProcessThatPassesIt(t *testing.T) {
	if !Available() {
		t.Skip("no cap can be set")
	}
	output, err := capped(t, SmallestJob, func() { runtime.KeepAlive(strings.Repeat("x", SmallestJob<<20)) })
	require.Error(t, err)
	assert.Contains(t, output, overTheCap)
}
