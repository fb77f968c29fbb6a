package runnable

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/lullops/lull/internal/format"
)

// Annotations that people put on a Runnable.
const (
	// annotationRerun stamps once for each new value. The run carries the value too.
	annotationRerun = "lull.dev/rerun"
	// annotationRetries is how many times a failed run is repeated.
	annotationRetries = "lull.dev/retries"
)

// Annotations that lull puts on a run, besides their format.
const (
	annotationDigest   = "lull.dev/digest"
	annotationSequence = "lull.dev/sequence"
	annotationRepeats  = "lull.dev/repeats"
	annotationReplaced = "lull.dev/replaced"
	// annotationTemplate has the template's name in full, which its label may not.
	annotationTemplate = "lull.dev/template"
)

const (
	suffixLength = 8
	// maxPrefix keeps a name fit to be a label's value, as that of a Job must be.
	maxPrefix = validation.LabelValueMaxLength - suffixLength
)

// mark returns the rendering as the object to create for a run.
func mark(rendered *unstructured.Unstructured, r run, template string, owner metav1.OwnerReference) *unstructured.Unstructured {
	annotations := map[string]string{}
	maps.Copy(annotations, rendered.GetAnnotations())
	annotations[format.RunMarks.Member] = strconv.Itoa(format.RunMarks.Version)
	annotations[annotationDigest] = r.Digest
	annotations[annotationSequence] = strconv.FormatInt(r.Sequence, 10)
	annotations[annotationRepeats] = strconv.Itoa(r.Repeats)
	annotations[annotationReplaced] = strconv.Itoa(r.Replaced)
	annotations[annotationTemplate] = template
	if r.Rerun != "" {
		annotations[annotationRerun] = r.Rerun
	}
	object := rendered.DeepCopy()
	object.SetName(r.Name)
	object.SetAnnotations(annotations)
	object.SetOwnerReferences([]metav1.OwnerReference{owner})
	return object
}

// describe reads a run's marks and its verdict. A number that is missing or spoilt reads as zero.
func describe(object *unstructured.Unstructured) run {
	annotations := object.GetAnnotations()
	sequence, _ := strconv.ParseInt(annotations[annotationSequence], 10, 64)
	repeats, _ := strconv.Atoi(annotations[annotationRepeats])
	replaced, _ := strconv.Atoi(annotations[annotationReplaced])
	return run{
		runRef:   runRef{kindOf(object), object.GetName()},
		position: position{Sequence: sequence, Created: object.GetCreationTimestamp().UTC()},
		UID:      object.GetUID(),
		Digest:   annotations[annotationDigest],
		Rerun:    annotations[annotationRerun],
		Repeats:  repeats,
		Replaced: replaced,
		Verdict:  judge(object),
	}
}

// checkMarks refuses runs that a newer release has marked. Taken for Cartographer's, or put out of
// order, they could be stamped again or pruned.
func checkMarks(runs []sighting) error {
	for _, s := range runs {
		if s.object == nil {
			continue
		}
		version, _ := strconv.Atoi(s.object.GetAnnotations()[format.RunMarks.Member])
		if err := format.RunMarks.Check("the run "+s.Name, version); err != nil {
			return err
		}
	}
	return nil
}

func kindOf(object *unstructured.Unstructured) runKind {
	return runKind{APIVersion: object.GetAPIVersion(), Kind: object.GetKind()}
}

func ownerOf(object *unstructured.Unstructured) types.UID {
	if owner := metav1.GetControllerOf(object); owner != nil {
		return owner.UID
	}
	return ""
}

// runName does generateName's work, but repeatably. The digest is left out so that two holders
// who disagree about the rendering still compete for one name.
func runName(rendered *unstructured.Unstructured, runnable types.UID, sequence int64) string {
	if name := rendered.GetName(); name != "" {
		return name
	}
	prefix := rendered.GetGenerateName()
	return prefix[:min(len(prefix), maxPrefix)] + hash(fmt.Appendf(nil, "%s/%d", runnable, sequence))[:suffixLength]
}

// labelValue returns a name, shortened if it is too long for a label.
func labelValue(name string) string {
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return strings.TrimRight(name[:maxPrefix-1], ".-") + "-" + hash([]byte(name))[:suffixLength]
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
