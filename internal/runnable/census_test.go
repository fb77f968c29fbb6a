package runnable

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACensusHasTheNamesOnTheRunsAndTheirVersion(t *testing.T) {
	found, err := readCensus([]byte(`{"metadata": {"resourceVersion": "7"}, "items": [
		{"metadata": {"labels": {"carto.run/runnable-name": "a"}}}, {"metadata": {"labels": {"carto.run/runnable-name": "b", "app": "c"}}}]}`))
	require.NoError(t, err)
	assert.Equal(t, census{version: "7", labels: map[string]bool{"a": true, "b": true}}, found)
}

func TestAnIncompleteCensusShowsNothing(t *testing.T) {
	_, err := readCensus([]byte(`{"metadata": {"resourceVersion": "7", "continue": "more"}, "items": []}`))
	assert.ErrorIs(t, err, errTooManyRuns)
}

func TestOnlyACensusThatWasTooLargeIsNotTakenAgain(t *testing.T) {
	for failure, want := range map[error]int{errTooManyRuns: 1, assert.AnError: 2} {
		var all censuses
		taken := 0
		for range 2 {
			_, err := all.get(t.Context(), censusKey{}, time.Now(), func(context.Context) (census, error) {
				taken++
				return census{}, failure
			})
			assert.ErrorIs(t, err, failure)
		}
		assert.Equal(t, want, taken, failure)
	}
}
