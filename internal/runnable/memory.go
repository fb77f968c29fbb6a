package runnable

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/rewind"
)

// memory is what is on record for one Runnable.
type memory struct {
	// Current is the run stamped last.
	Current *run `json:"current,omitempty"`
	// SeenAt is a resourceVersion from before the current run was deleted, if it has been.
	SeenAt string `json:"seenAt,omitempty"`
	// Intent is a run that may or may not have been created.
	Intent *intent `json:"intent,omitempty"`
	// RepeatAt is when the back-off ends for a current run that failed or was deleted.
	RepeatAt time.Time `json:"repeatAt,omitzero"`
	// OutputsFrom is the run that gave the outputs. No older one may replace them.
	OutputsFrom position `json:"outputsFrom,omitzero"`
	// Followed are the earlier runs whose changes still matter.
	Followed []runRef `json:"followed,omitempty"`
	// Kinds are those of which the Runnable may have runs.
	Kinds []runKind `json:"kinds,omitempty"`
	// Adopted is the run that was taken for Cartographer's last.
	Adopted types.UID `json:"adopted,omitempty"`
	// LostGeneration is set while a lost record awaits rebuilding: it is the generation that the
	// status said had been stamped.
	LostGeneration int64 `json:"lostGeneration,omitempty"`
	// LostVerdict is what that status said of the run.
	LostVerdict verdict `json:"lostVerdict,omitzero"`
	// Reached is how far the Runnable had come, and Past is set while it has gone back from there.
	Reached rewind.Point `json:"reached,omitzero"`
	Past    *pastDemand  `json:"past,omitempty"`
}

// intent announces a run.
type intent struct {
	Run run `json:"run"`
	// Version is a resourceVersion of the run's kind from before the create.
	Version string `json:"version"`
}

// run is what lull keeps of a run, which outlasts the object.
type run struct {
	runRef
	position
	UID types.UID `json:"uid,omitempty"`
	// Digest is that of the rendering.
	Digest string `json:"digest,omitempty"`
	// Rerun is the last request to run again that has been met.
	Rerun string `json:"rerun,omitempty"`
	// Repeats counts the runs before this one that it repeats, because they failed or were deleted.
	Repeats int `json:"repeats,omitempty"`
	// Replaced counts those of them that were deleted while pending, which use up no retry.
	Replaced int     `json:"replaced,omitempty"`
	Verdict  verdict `json:"verdict,omitzero"`
	Fate     fate    `json:"fate,omitempty"`
}

// fate says what became of a run's object. It is empty while that exists.
type fate string

const (
	// deleted means that the deletion was seen, so the verdict is the run's last.
	deleted fate = "deleted"
	// vanished means that the run may have got further than its verdict says.
	vanished fate = "vanished"
	// inferred means that the run is known only from the Runnable's status.
	inferred fate = "inferred"
)

// runKind is a type of run.
type runKind struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// watched gives the kind narrowed to runs, so that the feed does not follow every Job or Pod.
func (k runKind) watched() cluster.Kind {
	kind := cluster.KindOf(k.APIVersion, k.Kind)
	kind.Label = carto.LabelRunnableName
	return kind
}

// unversioned is the kind in whichever version is served: that of an earlier run may have gone.
func (k runKind) unversioned() cluster.Kind {
	kind := k.watched()
	kind.Version = ""
	return kind
}

// runRef names a run in its Runnable's namespace.
type runRef struct {
	runKind
	Name string `json:"name"`
}

// position orders runs. Those that Cartographer stamped have no sequence number, and come first.
type position struct {
	Sequence int64 `json:"sequence,omitempty"`
	// Adopted puts Cartographer's last run after any others of the same second.
	Adopted bool      `json:"adopted,omitempty"`
	Created time.Time `json:"created,omitzero"`
}

func (p position) compare(other position) int {
	order := cmp.Or(cmp.Compare(p.Sequence, other.Sequence), p.Created.Compare(other.Created))
	switch {
	case order != 0 || p.Adopted == other.Adopted:
		return order
	case p.Adopted:
		return 1
	default:
		return -1
	}
}
