package externalsecret

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/clustertest"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/secrets/meter"
	"github.com/lullops/lull/internal/secrets/provider"
	"github.com/lullops/lull/internal/secrets/provider/batch"
	"github.com/lullops/lull/internal/secrets/provider/fake"
	"github.com/lullops/lull/internal/secrets/store"
)

func TestAHolderThatLosesItsLeaseBeforeADeletionWritesNoStatus(t *testing.T) {
	r := &Reconciler{
		Stores: &store.Stores{Providers: map[string]provider.Provider{esv1.ProviderFake: fake.Provider{}}},
		Meter:  meter.New(slog.New(slog.DiscardHandler)), Crowd: &batch.Crowd{},
	}
	const group = "/apis/external-secrets.io"
	unexpected, err := clustertest.Overtaken(t, cluster.Served{Kind: Kind, Reconcile: r.Reconcile}, "shop", "db", map[string]string{
		"GET /api/v1":  `{"resources": [{"name": "secrets", "kind": "Secret", "namespaced": true}]}`,
		"GET " + group: `{"versions": [{"version": "v1"}]}`,
		"GET " + group + "/v1": `{"resources": [{"name": "externalsecrets", "kind": "ExternalSecret", "namespaced": true},
			{"name": "secretstores", "kind": "SecretStore", "namespaced": true}]}`,
		"GET " + group + "/v1/namespaces/shop/secretstores/empty": `{"spec": {"provider": {"fake": {"data": []}}}}`,
		"GET " + group + "/v1/namespaces/shop/externalsecrets/db": `{
			"metadata": {"namespace": "shop", "name": "db", "uid": "a", "finalizers": ["` + esv1.FinalizerExternalSecret + `"]},
			"spec": {"secretStoreRef": {"name": "empty"}, "target": {"deletionPolicy": "Delete"},
				"data": [{"secretKey": "password", "remoteRef": {"key": "gone"}}]}}`,
		"GET /api/v1/namespaces/shop/secrets/db": `{"metadata": {"namespace": "shop", "name": "db", "uid": "b",
			"ownerReferences": [{"apiVersion": "external-secrets.io/v1", "kind": "ExternalSecret", "name": "db", "controller": true}]}}`,
	})
	assert.ErrorIs(t, err, core.ErrLeaseLost)
	assert.Empty(t, unexpected)
}
