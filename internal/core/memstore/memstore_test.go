package memstore_test

import (
	"testing"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/memstore"
	"github.com/lullops/lull/internal/core/storetest"
)

func TestTheMemoryStoreKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) core.Store { return memstore.New() })
}
