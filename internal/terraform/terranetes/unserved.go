package terranetes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

// Unserved lists the kinds of terranetes that lull only reports on.
func Unserved() (kinds []cluster.Served) {
	for _, name := range []string{"Revision", "Plan", "CloudResource"} {
		kinds = append(kinds, cluster.Served{Kind: cluster.Kind{Group: api.Group, Name: name}, Optional: true, Reconcile: reportUnserved})
	}
	return kinds
}

// reportUnserved says so once for each generation. It leaves the object as it
// is, since terranetes may still be serving it.
func reportUnserved(ctx context.Context, visit *cluster.Visit) (core.Next, error) {
	object, err := cluster.Self[metav1.PartialObjectMetadata](ctx, visit)
	if object == nil {
		return core.Retire(), err
	}
	reported, err := core.OpenState[unservedMemory](visit.Run, string(object.UID))
	if err != nil || reported.Value.Generation == object.Generation {
		return core.Next{}, err
	}
	reported.Value = unservedMemory{Generation: object.Generation}
	message := notServed(visit.Ref.Kind.Name)
	visit.Event(ctx, object, cluster.Event{Warning: true, Reason: EventNotServed, Message: message})
	visit.Warn(message)
	return core.WaitForChange(), nil
}

func notServed(kind string) string {
	return "lull does not serve terranetes' " + kind + " objects: write a Configuration instead"
}

type unservedMemory struct {
	Generation int64 `json:"generation"`
}
