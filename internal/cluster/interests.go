package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/core"
)

// Subject is the interest in an object, for declaring it together with other kinds of subject.
func (v *Visit) Subject(ref Ref) core.Subject {
	return core.Subject{
		Topic:  core.Topic{Cluster: v.Key.Cluster, Name: ref.Kind.Topic()},
		Object: core.Object{Namespace: ref.Namespace, Name: ref.Name},
	}
}

// Declare has changes to the objects wake this record. The reads do it themselves; call it
// first to declare several in one write, or before creating an object.
func (v *Visit) Declare(ctx context.Context, refs ...Ref) error {
	return v.DeclareSpecs(ctx, nil, refs...)
}

// DeclareSpecs is Declare for specs, which will be read with ReadSpec, and for others in the same write.
func (v *Visit) DeclareSpecs(ctx context.Context, specs []Ref, others ...Ref) error {
	var subjects []core.Subject
	for _, ref := range slices.Concat(specs, others) {
		if ref.Name == "" {
			return errNoName(ref)
		}
		subjects = append(subjects, v.Subject(ref))
	}
	return v.WatchSpecs(ctx, subjects[:len(specs)], subjects[len(specs):]...)
}

// Knows notes the version of a declared object that the run wrote or otherwise read, so that
// this version does not wake it.
func (v *Visit) Knows(kind Kind, object metav1.Object) {
	subject := v.Subject(kind.Named(object.GetNamespace(), object.GetName()))
	v.Saw(subject, core.Versions{subject.Object.String(): object.GetResourceVersion()})
}

// KnowsSpec is Knows for a reader that only a new spec should wake, not a new status.
func (v *Visit) KnowsSpec(ref Ref, object metav1.Object) {
	subject := v.Subject(ref)
	v.SawSpec(subject, core.Versions{subject.Object.String(): SpecVersion(string(object.GetUID()), object.GetGeneration())})
}

// KnowsAbsent notes that a declared object does not exist.
func (v *Visit) KnowsAbsent(ref Ref) { v.Saw(v.Subject(ref), core.Versions{}) }

// Cause returns the note with which a change to the object woke this record, if one did.
func (v *Visit) Cause(ref Ref) (note string, woke bool) {
	note, woke = v.Causes()[v.Subject(ref)]
	return note, woke
}

func saw[T any, P Object[T]](v *Visit, ref Ref, object *T) {
	if object == nil {
		v.KnowsAbsent(ref)
	} else {
		v.Knows(ref.Kind, P(object))
	}
}
