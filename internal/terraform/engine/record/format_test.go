package record

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	for _, kind := range []string{"terraform-memory", "configuration-memory"} {
		stored := core.Record{State: core.StoredState{Data: formattest.Samples(t, 1, kind)["every field"]}}
		ledger, err := LedgerOf(stored)
		if assert.NoError(t, err) {
			assert.Equal(t, "id", ledger.Open.ID)
		}
		stored.State.Data = formattest.With(t, stored.State.Data, format.Memory.Member, format.Memory.Version+1)
		_, err = LedgerOf(stored)
		assert.ErrorIs(t, err, format.ErrNewer)
	}
}
