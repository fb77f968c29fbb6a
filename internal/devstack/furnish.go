package devstack

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/infra"
	"github.com/lullops/lull/internal/devstack/kube"
)

//go:embed furnish.yaml
var furnishings []byte

// furnishCluster installs the CRDs, the namespaces and lull's rights, and waits until the kinds are served.
func (s *Stack) furnishCluster(ctx context.Context, options Options) error {
	client, err := kube.New(s.Admin)
	if err != nil {
		return err
	}
	manifests, err := crdManifests()
	if err != nil {
		return err
	}
	if manifests, err = withCRDs(manifests, options.CRDs); err != nil {
		return err
	}
	roles, err := rights(options)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, manifest := range append(manifests, joinManifests(furnishings, roles)) {
		group.Go(func() error {
			_, err := client.Apply(ctx, "", manifest)
			return err
		})
	}
	return group.Wait()
}

func joinManifests(manifests ...[]byte) []byte { return bytes.Join(manifests, []byte("\n---\n")) }

// withCRDs adds further CRDs to lull's, and drops those of lull's that have the same name.
func withCRDs(own, further [][]byte) ([][]byte, error) {
	if len(further) == 0 {
		return own, nil
	}
	byName := map[string][]byte{}
	for _, manifest := range slices.Concat(own, further) {
		var crd metav1.PartialObjectMetadata
		if err := yaml.Unmarshal(manifest, &crd); err != nil {
			return nil, fmt.Errorf("read a CRD: %w", err)
		}
		byName[crd.Name] = manifest
	}
	return slices.Collect(maps.Values(byName)), nil
}

func crdManifests() ([][]byte, error) {
	paths, err := fs.Glob(infra.CRDs, "crds/*.yaml")
	if err != nil {
		return nil, err
	}
	manifests := make([][]byte, len(paths))
	for i, path := range paths {
		if manifests[i], err = infra.CRDs.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return manifests, nil
}
