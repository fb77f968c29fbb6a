package clusters

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	stack "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/infra"
	"github.com/lullops/lull/internal/cli/term"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/doorbell"
)

// planCRDs installs those that are missing, and takes anybody else's for a controller that may be running.
func (r *registration) planCRDs(ctx context.Context) error {
	shipped, err := shippedCRDs(functionsOf(r.deployment))
	if err != nil {
		return err
	}
	var missing []*unstructured.Unstructured
	var foreign []string
	for _, crd := range shipped {
		found, err := cluster.Get[metav1.PartialObjectMetadata](ctx, r.kube.Client, crds.Named("", crd.GetName()))
		if err != nil {
			return err
		}
		if found == nil {
			missing = append(missing, crd)
		} else if found.Annotations[installedByLull] == "" && groupOf(crd) != stack.Group {
			foreign = append(foreign, groupOf(crd))
			continue
		}
		// lull's own stay in what is printed, since what leaves Git may be pruned.
		document, err := yaml.Marshal(crd)
		if err != nil {
			return err
		}
		r.manifests = append(r.manifests, document)
	}
	if len(missing) > 0 && r.mayWrite() {
		what := fmt.Sprintf("install %s that the cluster lacks", term.Count(len(missing), "CRD"))
		r.steps = append(r.steps, step{what, func(ctx context.Context) error { return createCRDs(ctx, r.kube.Client, missing) }})
	}
	r.chooseScope(slices.Compact(foreign))
	return nil
}

func (r *registration) chooseScope(foreignGroups []string) {
	if len(foreignGroups) == 0 || !r.isNew() {
		return
	}
	sign := "The CRDs of " + strings.Join(foreignGroups, ", ") + " are not lull's, so their controllers may be running."
	if !r.given("namespaces") && !r.allNamespaces {
		r.after.OnlyListed = true
	}
	if r.after.ServesNamespace("") {
		sign += "\nNothing keeps them out of what lull serves: stop them, or take namespaces over with `lull adopt`."
	}
	r.notes = append(r.notes, sign)
}

func createCRDs(ctx context.Context, client *cluster.Client, missing []*unstructured.Unstructured) error {
	for _, crd := range missing {
		if _, err := cluster.Create(ctx, client, crds, crd, cluster.FieldManager); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}

// shippedCRDs returns those of the given functions. A deleted CRD takes its objects with it, and
// all that they own, so each tells Flux, Argo CD and Helm to keep it.
func shippedCRDs(functions []string) (shipped []*unstructured.Unstructured, err error) {
	paths, err := fs.Glob(infra.CRDs, "crds/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		crd := &unstructured.Unstructured{}
		document, err := infra.CRDs.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(document, crd)
		}
		if err != nil {
			return nil, err
		}
		crd.SetAnnotations(map[string]string{
			installedByLull:                     "true",
			"kustomize.toolkit.fluxcd.io/prune": "disabled",
			"argocd.argoproj.io/sync-options":   "Prune=false,Delete=false",
			"helm.sh/resource-policy":           "keep",
		})
		if slices.Contains(functions, doorbell.JobOf(groupOf(crd))) {
			shipped = append(shipped, crd)
		}
	}
	return shipped, nil
}

func groupOf(crd metav1.Object) string {
	_, group, _ := strings.Cut(crd.GetName(), ".")
	return group
}
