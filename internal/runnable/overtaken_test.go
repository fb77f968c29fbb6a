package runnable

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/cluster/clustertest"
	"github.com/lullops/lull/internal/core"
)

func TestAHolderThatLosesItsLeaseBeforeAStampWritesNoStatus(t *testing.T) {
	const group, shop = "/apis/carto.run/v1alpha1", "/api/v1/namespaces/shop"
	unexpected, err := clustertest.Overtaken(t, Work().Kinds[0], "shop", "build", map[string]string{
		"GET /api/v1": `{"resources": [{"name": "serviceaccounts", "kind": "ServiceAccount", "namespaced": true},
			{"name": "configmaps", "kind": "ConfigMap", "namespaced": true}]}`,
		"GET /apis/carto.run": `{"versions": [{"version": "v1alpha1"}]}`,
		"GET " + group: `{"resources": [{"name": "runnables", "kind": "Runnable", "namespaced": true},
			{"name": "clusterruntemplates", "kind": "ClusterRunTemplate"}]}`,
		"GET " + group + "/namespaces/shop/runnables/build": `{"spec": {"runTemplateRef": {"name": "once"}},
			"metadata": {"namespace": "shop", "name": "build", "uid": "a", "generation": 1, "resourceVersion": "1"}}`,
		"GET " + group + "/clusterruntemplates/once": `{"metadata": {"name": "once"},
			"spec": {"template": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "run-"}}}}`,
		"GET " + shop + "/serviceaccounts/default":        `{"metadata": {"namespace": "shop", "name": "default"}}`,
		"POST " + shop + "/serviceaccounts/default/token": `{"status": {"token": "token"}}`,
		"GET " + shop + "/configmaps":                     `{"metadata": {"resourceVersion": "1"}}`,
	})
	assert.ErrorIs(t, err, core.ErrLeaseLost)
	assert.Empty(t, unexpected)
}
