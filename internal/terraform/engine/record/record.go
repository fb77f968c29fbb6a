// Package record keeps the run engine's ledger in an object's leased record.
//
// It holds what every front end does alike: it reads the object, sees the last run of
// a deleted one to its end, has a run's result wake the record, and raises the alarms.
package record

import (
	"context"
	"errors"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
)

// Binding ties a ledger to the record of one visit.
type Binding struct {
	// Runs is the engine at work for the visited object.
	Runs *engine.Session

	visit  *cluster.Visit
	bucket string
}

// bind takes in save what stores the memory that the ledger is part of.
func bind(visit *cluster.Visit, runs *engine.Engine, bucket, uid string, ledger *engine.Ledger, save func(context.Context) error) Binding {
	b := Binding{visit: visit, bucket: bucket}
	b.Runs = &engine.Session{
		Engine:  runs,
		Owner:   OwnerOf(visit.Key, uid),
		Ledger:  ledger,
		Backend: func(ref engine.StateRef) engine.Backend { return kubestate.Backend{Client: visit.Client, Ref: ref} },
		// A run is saved before it starts, so its result cannot come unwatched.
		Save: func(ctx context.Context) error { return errors.Join(b.watchResult(ctx), save(ctx)) },
	}
	return b
}

// Poll returns the open run if it has just ended. Otherwise its result wakes the
// record. Call it before reading the object's inputs: if there is a plan to apply,
// it sees to it that they are no older than the approval on the object.
func (b Binding) Poll(ctx context.Context) (ended *engine.Run, err error) {
	if b.Runs.Ledger.Open != nil {
		if err := b.watchResult(ctx); err != nil {
			return nil, err
		}
		ended, err = b.Runs.Poll(ctx)
	}
	if b.Runs.Ledger.Plan != nil {
		b.visit.ReadAnew()
	}
	return ended, err
}

// Retry is when to try again after an error of lull's own. An open run is looked at
// on every tick, however long the back-off has grown.
func (b Binding) Retry() core.Next {
	if b.Runs.Ledger.Open != nil && core.Backoff(b.visit.Attempts+1) > core.Tick {
		return core.NextTick()
	}
	return core.Next{}
}

func (b Binding) watchResult(ctx context.Context) error {
	run := b.Runs.Ledger.Open
	if run == nil {
		return nil
	}
	err := b.visit.Watch(ctx, job.S3Object(b.bucket, b.Runs.Owner.ResultKey(run.ID)))
	if err != nil || run.Build == nil || run.Build.ID == "" {
		return err
	}
	return b.visit.Watch(ctx, job.Build(run.Build.ID)) // A build that dies writes no result.
}
