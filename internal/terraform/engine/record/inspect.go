package record

import (
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/terraform/engine"
)

// anyMemory is what the memories of all front ends have in common.
type anyMemory struct {
	Ledger engine.Ledger `json:"ledger"`
}

// LedgerOf reads the ledger in a record of the plan function, of any kind and without a lease.
// While its Open is set, a run may be going on and may hold the state's lock. Anyone else's lock
// shows only in the cluster: see terraform.Locate.
func LedgerOf(stored core.Record) (*engine.Ledger, error) {
	if len(stored.State.Data) == 0 {
		return &engine.Ledger{}, nil
	}
	memory, err := format.Decode[anyMemory](format.Memory, "the record of "+stored.Key.String(), stored.State.Data)
	if err != nil {
		return nil, err
	}
	return &memory.Ledger, nil
}

// OwnerOf gives the owner of a record's runs.
func OwnerOf(key core.Key, uid string) engine.Owner {
	return engine.Owner{Cluster: key.Cluster, Namespace: key.Namespace, Kind: key.Kind, Name: key.Name, UID: uid}
}
