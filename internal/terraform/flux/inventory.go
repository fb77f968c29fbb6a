package flux

import (
	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/job"
)

// Bounds on the status, in bytes.
const (
	maxInventory  = 512 << 10
	maxResourceID = 2 << 10
)

// inventoryOf lists as many resources as leave the object small enough to store.
func inventoryOf(resources []job.Resource, secrets []string) *tofu.Inventory {
	if len(resources) == 0 {
		return nil
	}
	inventory, mask, size := &tofu.Inventory{}, job.NewMasker(secrets), 0
	for _, resource := range resources {
		entry := tofu.InventoryEntry{Name: resource.Name, Type: resource.Type, ID: cluster.Truncate(mask.Replace(resource.ID), maxResourceID)}
		if size += len(entry.Name) + len(entry.Type) + len(entry.ID) + len(`{"n":"","t":"","id":""},`); size > maxInventory {
			break
		}
		inventory.Entries = append(inventory.Entries, entry)
	}
	return inventory
}
