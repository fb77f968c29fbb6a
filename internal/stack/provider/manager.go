package provider

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/stack/engine"
)

const (
	// manager owns the template's fields. It is not lull's usual one, whose finalizers on a
	// Terraform or a nested Stack would be handed over with them, and removed by the next apply.
	manager = "lull-stack"
	// tagManager writes a tag by itself.
	tagManager = "lull-stack-tag"

	// writeTries allows for a controller that is writing the object's status.
	writeTries = 4
)

// handOver gives the fields that a POST set to the apply manager, unless that has been done. An
// apply removes only the fields that an earlier apply owned.
func (p *Provider) handOver(ctx context.Context, live manifest) (manifest, error) {
	for try := 1; ; try++ {
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(manager), manager)
		if patch == nil {
			return live, err
		}
		edit := cluster.Edit{Type: types.JSONPatchType, Body: patch, Manager: tagManager}
		handed, err := cluster.Patch[unstructured.Unstructured](ctx, p.Account, refOf(live), edit)
		if err == nil && try == 1 { // A later try has met a change that may still have to wake the Stack.
			p.Observer.DidWrite(engine.Keep, identityOf(handed), handed)
		}
		if !apierrors.IsConflict(err) || try == writeTries {
			return handed, err
		}
		if live, err = p.readAgain(ctx, refOf(live), live); err != nil {
			return nil, err
		}
	}
}
