package runnable

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/format"
)

// maxNote leaves room in a record for a note on each run that it follows.
const maxNote = 12 << 10

// note is how a run ended. A Job can finish and be removed by its TTL between two ticks, and then
// the feed's copy of it is the only one.
type note struct {
	Owner   types.UID `json:"owner"`
	Run     run       `json:"run"`
	Harvest harvest   `json:"harvest,omitzero"`
	// Before is a resourceVersion from just before the deletion. The API server may well have
	// forgotten the one at which a long run was last seen.
	Before string `json:"before,omitempty"`
}

// Outputs that a note lacks are lost only if the API server has forgotten the run too.
var (
	unread   = harvest{Failure: "the run was deleted while its template could not be read: let it stay longer, and run it again"}
	unkept   = harvest{Failure: "the run was deleted before its outputs were read, and they were not kept, since it holds a Secret's values: let it stay longer"}
	tooLarge = harvest{Failure: "the run was deleted before its outputs were read, and they were too large to keep: let it stay longer"}
)

// remains implements feed.Remains. It does not fail for want of a template, since an error holds
// up the news of every other run of the kind.
func remains(ctx context.Context, client *cluster.Client, object *unstructured.Unstructured) (string, error) {
	n := note{Owner: ownerOf(object), Run: describe(object), Before: rewind.JustBefore(object.GetResourceVersion())}
	n.Run.Fate = deleted
	if n.Run.Verdict.succeeded() {
		n.Harvest = lastHarvest(ctx, client, object)
	}
	encoded, err := format.Encode(format.Note, n)
	if len(encoded) > maxNote {
		n.Harvest = tooLarge
		encoded, err = format.Encode(format.Note, n)
	}
	return string(encoded), errors.Join(err, ctx.Err())
}

func lastHarvest(ctx context.Context, client *cluster.Client, object *unstructured.Unstructured) harvest {
	name := cmp.Or(object.GetAnnotations()[annotationTemplate], object.GetLabels()[carto.LabelRunTemplateName])
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return unread
	}
	template, err := cluster.Get[carto.ClusterRunTemplate](ctx, client, templates.Named("", name))
	if err != nil || template == nil {
		return unread
	}
	if len(template.Spec.Outputs) > 0 && isSensitive(object) {
		return unkept
	}
	return reap(object, template.Spec.Outputs)
}

// readNote adds a run of which the feed saw the deletion. A note stays until a pass succeeds, so
// it may have been read before, and the template may have changed since it was made.
func (p *pass) readNote(ctx context.Context, ref runRef) error {
	text, _ := p.Cause(p.refOf(ref))
	if text == "" {
		return nil
	}
	n, err := format.Decode[note](format.Note, "the note on the deleted "+p.refOf(ref).String(), []byte(text))
	if err != nil {
		return err
	}
	switch {
	case n.Owner != p.runnable.UID:
		return nil
	case n.Harvest.Paths == digestPaths(p.template.Spec.Outputs):
	case !p.owesOutputs(n.Run):
		n.Harvest = harvest{}
	default:
		if err := p.traceSince(ctx, n.Run, cmp.Or(n.Before, p.lastSeen(n.Run))); err != nil {
			return err
		}
		if n.Harvest.Paths != "" { // The path that failed is no longer asked for.
			n.Harvest.Failure = ""
		}
	}
	p.add(sighting{run: n.Run, noted: n.Harvest})
	return nil
}
