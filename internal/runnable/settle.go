package runnable

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/rewind"
)

// settleIntent finds out whether an interrupted stamp created its run. If it did not, the
// sequence number is still free, so the next stamp has the same name.
func (p *pass) settleIntent(ctx context.Context) error {
	intent := p.memory.Intent
	if intent == nil {
		return nil
	}
	if p.findRun(intent.isMetBy) == nil {
		err := p.replay(ctx, intent)
		switch {
		case cluster.IsExpired(err), p.historyIsLost(intent):
			intent.Run.Fate = vanished
			p.makeCurrent(intent.Run)
		case err != nil && !errors.Is(err, cluster.ErrNoKind):
			return fmt.Errorf("find out whether %s was created: %w", p.refOf(intent.Run.runRef), err)
		}
	}
	if found := p.findRun(intent.isMetBy); found != nil {
		p.makeCurrent(found.run)
	}
	p.memory.Intent = nil
	return nil
}

// traceCurrent finds out how the current run ended if it is gone and the feed has left no note:
// the feed may be behind, or may have begun to follow the kind too late.
func (p *pass) traceCurrent(ctx context.Context) error {
	current := p.memory.Current
	if current == nil || p.findRun(func(r run) bool { return r.UID == current.UID }) != nil {
		return nil
	}
	if current.Fate == "" && !current.Verdict.final() || (current.Fate == "" || current.Fate == deleted) && p.owesOutputs(*current) {
		return p.trace(ctx, *current)
	}
	return nil
}

// traceFollowed does the same for the earlier runs, which matter only for their outputs.
func (p *pass) traceFollowed(ctx context.Context) error {
	for _, ref := range p.memory.Followed {
		if len(p.template.Spec.Outputs) > 0 && p.findRun(func(r run) bool { return r.Name == ref.Name }) == nil {
			if err := p.trace(ctx, run{runRef: ref, position: position{Sequence: anySequence}}); err != nil {
				return err
			}
		}
	}
	return nil
}

// trace adds a deleted run as it last was, if the API server still remembers.
func (p *pass) trace(ctx context.Context, r run) error {
	return p.traceSince(ctx, r, p.lastSeen(r))
}

// lastSeen is a resourceVersion from before a run was deleted.
func (p *pass) lastSeen(r run) string {
	if intent := p.memory.Intent; intent != nil && intent.isMetBy(r) {
		return intent.Version
	}
	return p.memory.SeenAt
}

func (p *pass) traceSince(ctx context.Context, r run, since string) error {
	err := p.replay(ctx, &intent{Run: r, Version: since})
	if err != nil && !cluster.IsExpired(err) && !apierrors.IsForbidden(err) && !errors.Is(err, cluster.ErrNoKind) {
		return fmt.Errorf("find out how %s ended: %w", p.refOf(r.runRef), err)
	}
	return nil
}

// anySequence stands for the number of a run that is known only by name.
const anySequence = -1

func (i *intent) isMetBy(r run) bool {
	return r.Name == i.Run.Name && (r.Sequence == i.Run.Sequence || i.Run.Sequence == anySequence)
}

// replay goes through all that has happened under the intended name since the intent's version,
// and adds the run as it was last seen, if it ever was.
func (p *pass) replay(ctx context.Context, intent *intent) error {
	ref := intent.Run.unversioned().Named(p.runnable.Namespace, intent.Run.Name)
	last, err := p.Client.Replay(ctx, ref, intent.Version, func(object *unstructured.Unstructured) bool {
		return ownerOf(object) == p.runnable.UID && intent.isMetBy(describe(object))
	})
	if err != nil || last == nil {
		return err
	}
	seen := sighting{run: describe(last.Object), object: last.Object}
	if last.Deleted {
		seen.Fate = deleted
	}
	p.add(seen)
	return nil
}

// historyIsLost reports whether the cluster has been restored, so that what a replay does not show
// may have happened all the same.
func (p *pass) historyIsLost(intent *intent) bool {
	sameKind := intent.Run.runKind == kindOf(p.rendered.object)
	return p.memory.Past != nil || sameKind && rewind.VersionBefore(p.listedAt, intent.Version)
}
