package docs_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/lullops/lull/internal/cli"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/kube"
	"github.com/lullops/lull/internal/devstack/tools"
	"github.com/lullops/lull/test/docs/manual"
)

// judge puts each of a block's objects to a check.
func judge(block manual.Excerpt, check func(object []byte) error) error {
	objects, err := objectsOf(block)
	for _, object := range objects {
		err = errors.Join(err, check(object))
	}
	return err
}

func TestLullCheckSupportsEveryManifest(t *testing.T) {
	check := func(object []byte) error {
		var out strings.Builder
		process := cli.Process{Args: []string{"check", "-f", "-"}, Getenv: func(string) string { return "" }, In: bytes.NewReader(object), Out: &out, Err: &out}
		if cli.Run(t.Context(), process) != 0 {
			return errors.New(out.String())
		}
		return nil
	}
	for _, block := range manifestBlocks(t) {
		assert.NoError(t, judge(block, check), block.Place)
	}
	assert.ErrorContains(t, judge(manual.Excerpt{Note: "Terraform.spec", Text: "breakTheGlass: true"}, check), "unsupported")
}

func TestTheAPIServerAdmitsEveryManifest(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the local stack")
	}
	t.Parallel()
	stack, err := devstack.Start(t.Context(), devstack.Options{Dir: t.TempDir(), ClusterOnly: true, Progress: os.Stderr})
	require.NoError(t, err)
	t.Cleanup(stack.Stop)
	client, err := kube.New(stack.Admin)
	require.NoError(t, err)
	check := func(object []byte) error { return admit(t.Context(), client, object) }

	for _, block := range manifestBlocks(t) {
		assert.NoError(t, judge(block, check), block.Place)
	}
	assert.ErrorContains(t, judge(manual.Excerpt{Note: "Terraform.spec", Text: "suspended: true"}, check), `unknown field "spec.suspended"`)
	assert.ErrorContains(t, judge(manual.Excerpt{Note: "Stack.status", Text: "preview: soon"}, check), "status.preview")
}

// admit creates an object as a dry run, with strict field validation.
func admit(ctx context.Context, client *kube.Client, manifest []byte) error {
	object := new(unstructured.Unstructured)
	if err := object.UnmarshalJSON(manifest); err != nil {
		return err
	}
	namespace := cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
	if _, err := client.Apply(ctx, "", fmt.Appendf(nil, "{apiVersion: v1, kind: Namespace, metadata: {name: %q}}", namespace)); err != nil {
		return err
	}
	resource, err := client.Resource(ctx, object.GetKind()+"."+object.GroupVersionKind().Group, namespace)
	if err != nil {
		return err
	}
	_, err = resource.Create(ctx, object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
	if err != nil || object.Object["status"] == nil {
		return err
	}
	return admitStatus(ctx, resource, object)
}

// admitStatus stores the object for a moment, because a create drops the status before it is validated.
func admitStatus(ctx context.Context, resource dynamic.ResourceInterface, object *unstructured.Unstructured) error {
	stored, err := resource.Create(ctx, object, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	stored.Object["status"] = object.Object["status"]
	_, err = resource.UpdateStatus(ctx, stored, metav1.UpdateOptions{FieldValidation: metav1.FieldValidationStrict})
	return errors.Join(err, resource.Delete(ctx, stored.GetName(), metav1.DeleteOptions{}))
}

func TestCfnLintPassesEveryCloudFormationResource(t *testing.T) {
	if testing.Short() {
		t.Skip("needs cfn-lint")
	}
	t.Parallel()
	pinned, err := tools.Ensure(t.Context(), os.Stderr)
	require.NoError(t, err)
	for _, block := range yamlBlocks(t, func(block manual.Excerpt) bool { return block.Note == cloudFormation }) {
		lint := exec.CommandContext(t.Context(), pinned.Path("python"), "-I", "-c", "from cfnlint.runner import main; main()")
		lint.Stdin = strings.NewReader(asTemplate(block.Text))
		output, err := lint.CombinedOutput()
		assert.NoError(t, err, "%s: %s", block.Place, output)
	}
}

// asTemplate wraps resources in a template. What they refer to becomes its parameters.
func asTemplate(resources string) string {
	var parameters []string
	for _, reference := range regexp.MustCompile(`!Ref (\w+)`).FindAllStringSubmatch(resources, -1) {
		parameters = append(parameters, reference[1]+": {Type: String}")
	}
	return fmt.Sprintf("Parameters: {%s}\nResources:\n  %s", strings.Join(parameters, ", "), strings.ReplaceAll(resources, "\n", "\n  "))
}
