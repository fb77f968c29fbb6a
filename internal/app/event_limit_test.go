package app

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/memcap"
)

func TestRunawayEventsAreRefusedInLittleMemory(t *testing.T) {
	memcap.Within(t, memcap.SmallestJob, func() {
		const largestEvent = 6 << 20
		for _, tc := range []struct{ before, filler, after, want string }{
			{`{"ring":"`, "a", `"}`, "longer than 1 KiB"},
			{`{"wake":["c/n/K/`, "a", `"]}`, "longer than 1 KiB"},
			{`{"detail":`, "[", "", "unknown event"},
		} {
			_, err := decodeEvent([]byte(tc.before + strings.Repeat(tc.filler, largestEvent) + tc.after))
			require.ErrorContains(t, err, tc.want)
			assert.Less(t, len(err.Error()), 1<<10)
		}
	})
}
