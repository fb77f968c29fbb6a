package clusters

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/infra/rbac"
	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cluster"
)

// installedByLull marks a CRD as lull's, and so as no sign of another controller.
const installedByLull = "lull.dev/installed"

var crds = cluster.Kind{Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition"}

// manifest is one YAML document.
type manifest []byte

func split(documents []byte) (manifests []manifest) {
	for document := range bytes.SplitSeq(documents, []byte("\n---\n")) {
		manifests = append(manifests, manifest(string(bytes.TrimSpace(document))+"\n"))
	}
	return manifests
}

func (m manifest) apply(ctx context.Context, client *cluster.Client) error {
	var object metav1.PartialObjectMetadata
	if err := yaml.Unmarshal(m, &object); err != nil {
		return err
	}
	ref := cluster.KindOf(object.APIVersion, object.Kind).Named(object.Namespace, object.Name)
	if _, err := cluster.Patch[json.RawMessage](ctx, client, ref, cluster.Edit{Type: types.ApplyPatchType, Body: m}); err != nil {
		return fmt.Errorf("apply %s: %w", ref, err)
	}
	return nil
}

// want adds manifests to those that are printed and, unless that is left to the person, applied.
func (r *registration) want(what string, manifests []manifest) {
	r.manifests = append(r.manifests, manifests...)
	if !r.mayWrite() {
		return
	}
	r.steps = append(r.steps, step{what, func(ctx context.Context) error {
		for _, m := range manifests {
			if err := m.apply(ctx, r.kube.Client); err != nil {
				return err
			}
		}
		return nil
	}})
}

func (r *registration) printManifests() error {
	for _, m := range r.manifests {
		if _, err := fmt.Fprintf(r.session.Raw, "---\n%s", m); err != nil {
			return err
		}
	}
	r.printNotes()
	r.session.Err.Printf("Nothing was changed. Once these are applied, run the same command with --install=false in place of --print.\n")
	return nil
}

func (r *registration) planRoles(ctx context.Context) error {
	functions := functionsOf(r.deployment)
	bound := rbac.Options{Subjects: map[string]rbacv1.Subject{}}
	for _, function := range functions {
		if bound.Subjects[function] = rbac.Group(function); r.accounts {
			bound.Subjects[function] = accountOf(function)
		}
	}
	var err error
	if bound.FluxNamespace, err = r.existing(ctx, r.fluxNamespace); err != nil {
		return err
	}
	if bound.TerranetesNamespace, err = r.existing(ctx, r.after.TerranetesHome()); err != nil {
		return err
	}
	where := "all namespaces"
	if r.confine {
		if bound.Namespaces = r.after.Namespaces; len(bound.Namespaces) == 0 {
			return session.Usagef("--confine needs namespaces to bind the roles in: give --namespaces")
		}
		where = strings.Join(bound.Namespaces, ", ")
	}
	documents, err := rbac.Render(bound)
	if err != nil {
		return err
	}
	r.want(fmt.Sprintf("apply the roles of %s, which may read everywhere and write in %s", strings.Join(functions, ", "), where), split(documents))
	return nil
}

// existing returns a namespace's name, or "" if there is none to put a binding in.
func (r *registration) existing(ctx context.Context, namespace string) (string, error) {
	if namespace == "" {
		return "", nil
	}
	found, err := cluster.Get[metav1.PartialObjectMetadata](ctx, r.kube.Client, cluster.Namespaces.Named("", namespace))
	if found == nil {
		return "", err
	}
	return namespace, nil
}
