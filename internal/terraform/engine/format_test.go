package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestWhatEarlierReleasesStoredOpens(t *testing.T) {
	assert.Equal(t, "format-1/tfstate-default-applied", formattest.Opens[storedRequest](t, format.Document, "request")["applied"].State.String())
	assert.Equal(t, "id", formattest.Opens[storedBuild](t, format.Document, "build")["every field"].ID)
	assert.EqualValues(t, 1, formattest.Opens[memo](t, format.Document, "memo")["bucket"].Seen.Version.Serial)
	past := formattest.Opens[PastRun](t, format.Document, "past-run")["bucket 2"]
	assert.True(t, past.Applied())
	// The lock has tofu's shape. Its version is that of the run's documents, to which it leads.
	assert.True(t, formattest.Opens[Lock](t, format.Document, "lock")["run"].TakenByLull())

	assert.Equal(t, []Verdict{"succeeded", "failed", "abandoned", "died", "expired"}, []Verdict{Succeeded, Failed, Abandoned, Died, Expired})
	assert.Equal(t, []Caution{"adopted", "restored", "cancelled", "destroyCancelled"}, []Caution{Adopted, Restored, Cancelled, DestroyCancelled})
	assert.Equal(t, []string{"abandoned", "restores/", "plan-names/"}, []string{abandonedClaim, keptRestores, keptNames})
}
