package runner

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/memcap"
)

func TestTheLogIsCutAtItsLimitHoweverMuchALineGrowsWhenEscaped(t *testing.T) {
	log := newLog(nil)
	out := log.writer()
	for _, line := range []string{"first", strings.Repeat("x", maxLine+1), strings.Repeat("<", maxLine-1), "last"} {
		_, err := out.Write([]byte(line + "\n"))
		require.NoError(t, err)
	}
	text, _ := log.content()
	require.Less(t, len(text), maxLog)
	require.Equal(t, []string{
		`{"type":"text","@message":"first"}`,
		`{"type":"text","@message":"(a line too long to keep)"}`,
		`{"type":"text","@message":"The log is cut here, at its size limit."}`,
		"",
	}, strings.Split(string(text), "\n"))
}

func TestOutputWithoutEndTakesBoundedMemory(t *testing.T) {
	memcap.Within(t, memcap.SmallestJob, func() {
		log := newLog(nil)
		out, piece := log.writer(), bytes.Repeat([]byte("x"), 1<<20)
		for i := range 2 * memcap.SmallestJob {
			if _, _ = out.Write(piece); i < 20 { // Then comes one line that never ends.
				_, _ = out.Write([]byte("\n"))
			}
		}
		out.flush()
		text, _ := log.content()
		require.Less(t, len(text), maxLog+100)
		require.True(t, bytes.Contains(text, []byte("The log is cut here")))
	})
}

func FuzzLog(f *testing.F) {
	const secret = "hunter2-hunter2"
	f.Add(`{"type":"diagnostic","diagnostic":{"severity":"error","summary":"`, `"}}`+"\n", uint8(7))
	f.Add(`{"type":"apply_start","hook":{"resource":{"addr":"`, `"}}}`, uint8(0))
	f.Add("Error acquiring the state lock\nLock Info:\n  ID: 1\n  Who: ", "\n  Created: 2020\n", uint8(2))
	f.Add("panic: \xff", "\r\n{", uint8(200))
	f.Fuzz(func(t *testing.T, before, after string, step uint8) {
		output := []byte(before + secret + after)
		collect := func(size int) (*runLog, []byte) {
			log := newLog([]string{secret})
			out := log.writer()
			for piece := range slices.Chunk(output, size) {
				_, _ = out.Write(piece)
			}
			out.flush()
			text, _ := log.content()
			return log, text
		}
		log, text := collect(int(step) + 1)
		_, whole := collect(len(output))
		require.Equal(t, string(whole), string(text), "the log depends on how the output was cut")
		for line := range bytes.Lines(text) {
			require.True(t, json.Valid(line), "%q", line)
		}
		problems, lock := log.takeProblems()
		require.LessOrEqual(t, len(problems), maxProblems)
		_, begun := log.content()
		shown, err := json.Marshal([]any{string(text), problems, lock, begun})
		require.NoError(t, err)
		require.NotContains(t, string(shown), secret)
	})
}
