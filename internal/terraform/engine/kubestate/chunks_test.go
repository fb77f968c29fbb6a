package kubestate

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAStateOfSeveralChunksIsReadOnlyWithAllOfThemInOrder(t *testing.T) {
	state := make([]byte, 2*chunkSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(state)
	chunks, err := Split(state)
	require.NoError(t, err)
	require.Len(t, chunks, 3)
	require.Equal(t, []int{chunkSize, chunkSize}, []int{len(chunks[0]), len(chunks[1])}, "a reader stops at the first that is not full")

	joined, err := Join(slices.Concat(chunks...))
	require.NoError(t, err)
	require.True(t, bytes.Equal(state, joined))
	for _, wrong := range [][][]byte{chunks[:2], {chunks[0], chunks[2]}, {chunks[0], chunks[2], chunks[1]}} {
		_, err := Join(slices.Concat(wrong...))
		require.Error(t, err)
	}
}

func FuzzChunks(f *testing.F) {
	f.Add([]byte(`{"lineage":"a"}`), []byte("stale"), uint16(20))
	f.Add([]byte{}, []byte{0x1f, 0x8b}, uint16(0))
	f.Fuzz(func(t *testing.T, state, stale []byte, damaged uint16) {
		chunks, err := Split(state)
		require.NoError(t, err)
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
