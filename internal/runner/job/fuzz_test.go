package job_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
)

// stored is a bucket that has the same object at every key.
type stored struct {
	blob.Store
	data []byte
}

func (s stored) Get(context.Context, string, int64) (blob.Object, error) {
	return blob.Object{Data: s.data}, nil
}

// A module can write its run's result, so plan must take any bytes for one.
func FuzzResult(f *testing.F) {
	for _, text := range []string{
		`{"version":1,"saved":{"plan":"a"},"changes":{"add":1}}`, `{"version":1,"failure":{"step":"plan","lock":{"created":"2020-01-01T00:00:00Z"}}}`,
		`{"version":99}`, `{"version":1,"changes":"hunter2"}`, `null`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := job.Read[job.Result](t.Context(), stored{data: data}, job.ResultKey)
		if err != nil {
			require.NotContains(t, err.Error(), "hunter2")
			return
		}
		encoded, err := json.Marshal(result)
		require.NoError(t, err, "what was read goes into the record")
		again, err := job.Read[job.Result](t.Context(), stored{data: encoded}, job.ResultKey)
		require.NoError(t, err)
		require.Equal(t, result.Saved, again.Saved)
		require.Equal(t, result.Changes, again.Changes)
	})
}

func TestALockTimeThatCannotBeStoredMakesAResultMalformed(t *testing.T) {
	data := []byte(`{"version":1,"failure":{"lock":{"created":"2020-01-01T00:00:00+24:00"}}}`)
	_, err := job.Read[job.Result](t.Context(), stored{data: data}, job.ResultKey)
	require.ErrorIs(t, err, job.ErrMalformed)
}
