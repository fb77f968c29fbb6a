package move

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	eso "github.com/lullops/lull/api/externalsecrets/v1"
	stack "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/terraform"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/record"
)

const (
	// forgetLease is how long an interrupted command keeps a record from the next.
	forgetLease = 15 * time.Second
	// leasePatience outlasts the lease of a function that was killed.
	leasePatience     = 5 * time.Minute
	concurrentRecords = 16
)

// stored is a record and its function's part of the table.
type stored struct {
	core.Record
	store *dynamo.Store
}

func (r stored) hasRuns() bool { return terraform.Finalizers[r.Key.Kind] != "" }

// records reads those of a namespace or, given none, those that have no namespace.
func (h *handover) records(ctx context.Context, namespace string) (found []stored, _ error) {
	for _, function := range slices.Sorted(maps.Keys(h.deployment.Functions)) {
		store := h.deployment.Table.Function(function)
		all, err := store.Records(ctx, h.record.Name)
		if err != nil {
			return nil, fmt.Errorf("read the records of %s: %w", function, err)
		}
		for _, r := range all {
			if r.Key.Namespace == namespace {
				found = append(found, stored{r, store})
			}
		}
	}
	return found, nil
}

// forgetRecords drops what lull remembers of a namespace that it does not serve. Another controller
// may change anything there, and lull rebuilds a missing record from what it then finds. Stacks
// keep theirs, since nobody else serves them.
func (h *handover) forgetRecords(ctx context.Context) error {
	records, err := h.records(ctx, h.namespace)
	if err != nil {
		return err
	}
	runs := &engine.Engine{Store: blob.NewS3(h.deployment.AWS, h.deployment.Bucket)}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentRecords)
	for _, r := range records {
		if r.Key.Kind == stack.KindStack {
			continue
		}
		group.Go(func() error {
			if err := r.forget(ctx, runs); err != nil {
				return fmt.Errorf("drop the record of %s: %w", shortName(r.Key), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// forget spares a record whose run was abandoned, so that lull can still save its state.
func (r stored) forget(ctx context.Context, runs *engine.Engine) error {
	if work, err := r.unsaved(); work != "" || err != nil {
		return err
	}
	if err := await(ctx, leasePatience, r.lease); err != nil {
		return err
	}
	if r.hasRuns() && r.State.Owner != "" { // A later destroy must not use the source that lull last applied.
		kept := engine.Session{Engine: runs, Owner: record.OwnerOf(r.Key, r.State.Owner)}
		if err := kept.Discard(ctx); err != nil {
			return err
		}
	}
	var interests []core.Interest
	for subject := range r.Interests {
		interests = append(interests, core.Interest{Reader: r.Key, Subject: subject})
	}
	if _, err := r.store.WriteInterests(ctx, nil, interests); err != nil {
		return err
	}
	for {
		marked, err := r.store.Retire(ctx, r.Record)
		if !marked {
			return err
		}
		current, err := r.store.Get(ctx, r.Key)
		if err != nil {
			return err
		}
		r.Marks = current.Marks
	}
}

// lease takes the record, which has to be due for that.
func (r *stored) lease(ctx context.Context) (obstacles, error) {
	now := time.Now()
	if err := r.store.Mark(ctx, r.Key, now, nil); err != nil {
		return nil, err
	}
	leased, err := r.store.Acquire(ctx, r.Key, core.Claim{Token: rand.Text(), Now: now, Until: now.Add(forgetLease)})
	if _, taken := errors.AsType[*core.UnavailableError](err); taken {
		return obstacles{"a function is still at work on it"}, nil
	}
	if err == nil {
		r.Record = leased
	}
	return nil, err
}

// wakeClusterExternalSecrets tells them of a namespace that is new to lull and not to the cluster.
func (h *handover) wakeClusterExternalSecrets(ctx context.Context) error {
	records, err := h.records(ctx, "")
	for _, r := range records {
		if r.Key.Kind != eso.KindClusterExternalSecret {
			continue
		}
		if err := r.store.Mark(ctx, r.Key, time.Now().Add(core.PauseDelay), nil); err != nil {
			return err
		}
	}
	return err
}
