package kubestate

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzChunks pads a state so that its stream ends near the end of a chunk.
func FuzzChunks(f *testing.F) {
	f.Add([]byte(`{"lineage":"a"}`), []byte("stale"), uint16(20), uint16(0))
	f.Add([]byte{}, []byte{0x1f, 0x8b}, uint16(0), uint16(1))
	f.Add([]byte("x"), []byte{}, uint16(30000), uint16(400))
	noise := make([]byte, chunkSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	f.Fuzz(func(t *testing.T, state, stale []byte, damaged, short uint16) {
		if short > 0 && short < 512 {
			state = slices.Concat(noise[short:], state)
		}
		chunks, err := Split(state)
		require.NoError(t, err)
		for _, chunk := range chunks[:len(chunks)-1] {
			require.Len(t, chunk, chunkSize, "a reader stops at the first that is not full")
		}
		stream := slices.Concat(chunks...)
		joined, err := Join(slices.Concat(stream, stale))
		require.NoError(t, err)
		require.True(t, joined != nil && bytes.Equal(state, joined))

		at := int(damaged) % len(stream)
		_, err = Join(stream[:at])
		require.Error(t, err, "a part of a state passed for a whole one")
		stream[at] ^= 0x10
		joined, err = Join(stream)
		require.True(t, err != nil || bytes.Equal(state, joined), "a damaged state passed for a whole one")
		_, _ = Join(stale)
	})
}
