package core

import (
	"context"
	"fmt"
)

// ConfirmLease fails with ErrLeaseLost if the record has had another holder since this run began.
//
// Call it between reading an object and writing on the version read. Whatever a successor writes
// then comes after that read, so the API server refuses the write if it arrives late.
func (r *Run) ConfirmLease(ctx context.Context) error {
	stored, err := r.inv.Store.Get(ctx, r.Key)
	if err == nil && stored.Lease.Token != r.record.Lease.Token {
		err = ErrLeaseLost
	}
	if err != nil {
		return fmt.Errorf("confirm the lease of %s: %w", r.Key, err)
	}
	return nil
}
