package memstore_test

import (
	"math/rand/v2"
	"testing"

	"github.com/lullops/lull/internal/core/memstore"
	"github.com/lullops/lull/internal/core/storetest"
	"github.com/lullops/lull/internal/devstack/soak"
)

func TestLeaseHistoriesAreLinearizable(t *testing.T) {
	quick := 50
	if testing.Short() {
		quick = 5
	}
	soak.Seeds(t, quick, func(t *testing.T, random *rand.Rand) {
		storetest.Linearizable(t, memstore.New(), random, func() int64 { return 0 })
	})
}
