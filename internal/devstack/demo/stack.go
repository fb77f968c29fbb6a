package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	api "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/internal/devstack/proxy"
)

const (
	stackExample = "stack/shop.yaml"
	stackName    = "shop"
	stackRun     = "shop-migrate"
)

var stackOrder = []string{"terraforms", "externalsecrets", "runnables"}

func (d *demo) showStack(ctx context.Context) error {
	d.heading("5. A Stack joins the three jobs: up in order, and down in reverse")
	if _, err := d.apply(ctx, stackExample); err != nil {
		return err
	}
	if err := d.await(ctx, func() error { return d.finishMigration(ctx) }); err != nil {
		return err
	}
	if err := d.awaitCondition(ctx, api.KindStack, stackName, api.ConditionReady); err != nil {
		return err
	}
	if created := d.stackCalls("create"); !slices.Equal(created, stackOrder) {
		return fmt.Errorf("the Stack created %v, and not %v", created, stackOrder)
	}
	d.confirm("Stack %s is ready: a Terraform, then an ExternalSecret, then a Runnable", stackName)
	return d.takeStackDown(ctx)
}

// finishMigration does what a kubelet would.
func (d *demo) finishMigration(ctx context.Context) error {
	pods, err := list[corev1.PodList](ctx, d, "Pod")
	if err != nil {
		return err
	}
	i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return strings.HasPrefix(pod.Name, stackRun) })
	if i < 0 {
		return fmt.Errorf("the %s %s has no Pod", carto.KindRunnable, stackRun)
	}
	resource, err := d.kube.Resource(ctx, "Pod", namespace)
	if err == nil {
		_, err = resource.Patch(ctx, pods.Items[i].Name, types.MergePatchType, []byte(`{"status":{"phase":"Succeeded"}}`), metav1.PatchOptions{}, "status")
	}
	return err
}

func (d *demo) takeStackDown(ctx context.Context) error {
	stacks, err := d.kube.Resource(ctx, api.KindStack, namespace)
	if err != nil {
		return err
	}
	if err := stacks.Delete(ctx, stackName, metav1.DeleteOptions{}); err != nil {
		return err
	}
	err = d.await(ctx, func() error {
		if _, err := stacks.Get(ctx, stackName, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("the Stack is still there"), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	deleted := d.stackCalls("delete")
	if slices.Reverse(deleted); !slices.Equal(deleted, stackOrder) {
		return fmt.Errorf("the Stack's deletes, last first, were %v, and not %v", deleted, stackOrder)
	}
	d.confirm("deleting it removed the Runnable, the ExternalSecret and the Terraform")
	return nil
}

// stackCalls lists the kinds of the Stack's objects on which lull made a call, in order.
func (d *demo) stackCalls(operation string) (resources []string) {
	for _, call := range d.calls.Calls(proxy.Match{Service: proxy.Kubernetes, Operation: operation, Writes: true}) {
		if slices.Contains(stackOrder, call.Resource) {
			resources = append(resources, call.Resource)
		}
	}
	return slices.Compact(resources)
}
