package runnable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// maxFollowed bounds the interests of a Runnable whose runs never finish.
const maxFollowed = 20

// sighting is a run as this pass found it.
type sighting struct {
	run
	// object is nil if all that is left of the run is the feed's note.
	object *unstructured.Unstructured
	noted  harvest
}

// declared lists the runs whose changes wake the Runnable.
func (m *memory) declared() []runRef {
	refs := slices.Clone(m.Followed)
	if m.Current != nil {
		refs = append(refs, m.Current.runRef)
	}
	if m.Intent != nil {
		refs = append(refs, m.Intent.Run.runRef)
	}
	return refs
}

func (p *pass) observeRuns(ctx context.Context) (err error) {
	kind := kindOf(p.rendered.object)
	if version, shown := p.hasNoRuns(ctx, kind); shown {
		p.listedAt = version
	} else if p.listedAt, err = p.listRuns(ctx, kind.watched()); err != nil {
		return p.rejected(err)
	}
	p.memory.Kinds = append(p.listEarlierKinds(ctx, kind), kind)
	for _, ref := range p.memory.declared() {
		if err := p.lookUp(ctx, ref); err != nil {
			err = fmt.Errorf("unable to list objects in namespace [%s] with labels [%s]: %w", p.runnable.Namespace, p.runSelector(), err)
			return fault{error: err, reason: carto.ReasonFailedToListCreatedObjects}
		}
		if err := p.readNote(ctx, ref); err != nil {
			return err
		}
	}
	return checkMarks(p.runs)
}

func (p *pass) runSelector() string {
	return carto.LabelRunnableName + "=" + labelValue(p.runnable.Name)
}

func (p *pass) listRuns(ctx context.Context, kind cluster.Kind) (version string, err error) {
	listing, err := cluster.List[unstructured.Unstructured](ctx, p.account, kind, p.runnable.Namespace, p.runSelector())
	for _, object := range listing.Items {
		p.sight(object)
	}
	return listing.Version, err
}

// listEarlierKinds finds the runs of kinds that the template used to have, and returns the kinds
// that may still have some. The account may have lost its rights to them, which stops nothing.
func (p *pass) listEarlierKinds(ctx context.Context, rendered runKind) []runKind {
	return slices.DeleteFunc(p.memory.Kinds, func(kind runKind) bool {
		if kind.unversioned() == rendered.unversioned() {
			return true
		}
		before := len(p.runs)
		if _, err := p.listRuns(ctx, kind.unversioned()); err != nil && !errors.Is(err, cluster.ErrNoKind) {
			p.Log.Warn("earlier runs not listed", "kind", kind.Kind, "error", err)
			return false
		}
		return len(p.runs) == before
	})
}

// lookUp notes the version of a declared run. One that the lists lack may only have lost its label.
func (p *pass) lookUp(ctx context.Context, ref runRef) error {
	if found := p.live(ref); found != nil {
		p.Knows(ref.watched(), found.object)
		return nil
	}
	object, err := cluster.Get[unstructured.Unstructured](ctx, p.account, ref.unversioned().Named(p.runnable.Namespace, ref.Name))
	if err != nil && !errors.Is(err, cluster.ErrNoKind) && !apierrors.IsForbidden(err) { // An account needs list, but not get.
		return err
	}
	if object != nil {
		p.sight(object)
	}
	p.KnowsAbsent(p.refOf(ref))
	return nil
}

// sight adds an object to the runs if the Runnable owns it.
func (p *pass) sight(object *unstructured.Unstructured) {
	if ownerOf(object) == p.runnable.UID {
		p.add(sighting{run: describe(object), object: object})
	}
}

func (p *pass) add(s sighting) {
	if p.findRun(func(known run) bool { return known.UID == s.UID }) != nil {
		return
	}
	s.Adopted = s.UID == p.memory.Adopted
	i, _ := slices.BinarySearchFunc(p.runs, s, func(a, b sighting) int {
		return cmp.Or(a.compare(b.position), cmp.Compare(a.Name, b.Name))
	})
	p.runs = slices.Insert(p.runs, i, s)
}

// findRun returns the newest run that matches, or nil.
func (p *pass) findRun(matches func(run) bool) *sighting {
	for _, s := range slices.Backward(p.runs) {
		if matches(s.run) {
			return &s
		}
	}
	return nil
}

func (p *pass) live(ref runRef) *sighting {
	return p.findRun(func(r run) bool { return r.Fate == "" && r.Name == ref.Name && r.unversioned() == ref.unversioned() })
}

// followRuns chooses the earlier runs to hear from: those that may yet change the outputs or fall
// to retention. A run that was read before it was declared is read again at once.
func (p *pass) followRuns(context.Context) error {
	declared := p.memory.declared()
	source := p.newestSuccess()
	var followed []runRef
	for _, s := range slices.Backward(p.runs) {
		matters := !s.Verdict.final() || source != nil && s.UID == source.UID
		if matters && s.Fate == "" && s.UID != p.memory.Current.UID && len(followed) < maxFollowed {
			followed = append(followed, s.runRef)
		}
	}
	for _, ref := range followed {
		if !slices.Contains(declared, ref) {
			p.next = core.After(0)
		}
	}
	p.followed = &followed
	return nil
}
