// Package feed tells core what has changed in a cluster.
//
// A controller holds its watches open for ever. The feed keeps each watch's cursor in its
// record and resumes a short watch from there, so an idle minute costs the same however many
// objects there are. Without a usable cursor it lists the kind and compares.
package feed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// Feed implements core.Feed.
type Feed struct {
	Pool *cluster.Pool
	// Served holds the kinds whose every object has a record. Other kinds are followed only
	// while somebody reads them.
	Served []cluster.Kind
	// Optional holds those of them that a cluster may lack without a warning.
	Optional []cluster.Kind
	// Remains is optional. The kinds that are narrowed by one of its labels are watched whole.
	Remains map[string]Remains
}

// Remains sums up a deleted object for its readers, who get the result as their cause's note.
// It is stored, so it must be small and hold no secret.
type Remains func(ctx context.Context, client *cluster.Client, deleted *unstructured.Unstructured) (note string, err error)

// saveEvery keeps a killed lingering pass from leaving cursors too old to resume.
const saveEvery = 15 * time.Second

// pass is one lease of the feed. Each topic has a goroutine of its own.
type pass struct {
	*Feed
	lease  *core.Pass
	client *cluster.Client
	// head is where the cluster stood when the pass began.
	head string

	mu    sync.Mutex
	state *core.State[state]
	saved time.Time
}

// Follow implements core.Feed.
func (f *Feed) Follow(ctx context.Context, lease *core.Pass) error {
	p := &pass{Feed: f, lease: lease, saved: time.Now()}
	err := p.begin(ctx)
	if err == nil {
		err = p.followAll(ctx)
	}
	if errors.Is(err, core.ErrUnreachable) {
		f.Pool.Forget(lease.Cluster)
		if p.state != nil {
			p.state.Value.doubt()
		}
	}
	return err
}

func (p *pass) begin(ctx context.Context) (err error) {
	if p.state, err = core.OpenState[state](p.lease.Run, p.lease.Cluster.Name); err != nil {
		return err
	}
	if p.client, err = p.Pool.Client(ctx, p.lease.Cluster); err != nil {
		return err
	}
	uid, head, err := p.probe(ctx)
	if err != nil {
		return err
	}
	p.head = head
	if p.state.Value.meet(uid, head, p.Served...) {
		p.lease.Warn(fmt.Sprintf("cluster %s was replaced or restored: comparing all its objects with the records", p.lease.Cluster.Name))
	}
	p.state.Value.rescope(p.lease.Cluster)
	p.state.Value.want(p.lease.Announced())
	for _, kind := range p.Served {
		if p.lease.Cluster.ServesKind(kind.Name) {
			p.state.Value.want([]string{kind.Topic()})
		}
	}
	p.lease.Following(ctx, p.state.Value.settledTopics())
	return nil
}

// probe reads the cluster's identity and its present resourceVersion in one call.
func (p *pass) probe(ctx context.Context) (uid, head string, err error) {
	page, err := p.listPage(ctx, cluster.Namespaces, "metadata.name=kube-system", "")
	if err != nil {
		if !errors.Is(err, core.ErrUnreachable) {
			err = fmt.Errorf("cluster %s: list the namespace kube-system: %w", p.lease.Cluster.Name, err)
		}
		return "", "", err
	}
	for _, namespace := range page.Items {
		uid = namespace.Metadata.UID
	}
	return uid, page.Metadata.ResourceVersion, nil
}

func (p *pass) followAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	cursors := maps.Clone(p.state.Value.Topics)
	for name, cursor := range cursors {
		kind := cluster.KindOfTopic(name)
		t := &topic{pass: p, name: name, kind: kind, cursor: cursor}
		t.served = p.lease.Cluster.ServesKind(kind.Name) &&
			slices.ContainsFunc(p.Served, func(served cluster.Kind) bool { return served.Topic() == name })
		group.Go(func() error { return t.follow(ctx) })
	}
	if p.lease.Lingers { // Even with no kind to watch, the invocation has to be there.
		group.Go(func() error {
			p.pause(ctx, 2*core.Tick)
			return nil
		})
	}
	return group.Wait()
}

// commit stores a topic's cursor with the record: at once if it is urgent or the last save was
// a while ago, and otherwise when the pass ends.
func (p *pass) commit(ctx context.Context, name string, c cursor, urgent bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.Value.Topics[name] = c
	if !urgent && time.Since(p.saved) < saveEvery {
		return nil
	}
	p.saved = time.Now()
	return p.state.Save(ctx)
}

func (p *pass) leave(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.state.Value.Topics, name)
}

// over is closed when a lingering pass should end. Other passes end when they have caught up.
func (p *pass) over() <-chan struct{} {
	if !p.lease.Lingers {
		return nil
	}
	return p.lease.Over()
}

// pause reports whether the pass goes on after the delay.
func (p *pass) pause(ctx context.Context, delay time.Duration) bool {
	select {
	case <-p.over():
		return false
	default:
	}
	select {
	case <-p.over():
	case <-ctx.Done():
	case <-time.After(delay):
		return true
	}
	return false
}
