// Package sync_test runs the sync job against a real API server, moto and Vault.
package sync_test

import (
	"fmt"
	"maps"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/secrets"
)

func TestMain(m *testing.M) { stacktest.MainParallel(m, 8) }

// world is one test's namespace and sync function.
type world struct {
	*stacktest.Env
	sync *apptest.Function
	t    *testing.T
}

func newWorld(t *testing.T, options ...stacktest.Option) *world {
	t.Helper()
	t.Parallel()
	env := stacktest.New(t, options...)
	return &world{Env: env, sync: apptest.New(t, env, secrets.Job), t: t}
}

// awsStore is a store named "store" that reads Secrets Manager. Its prefix keeps tests apart.
const awsStore = `
apiVersion: v1
kind: Secret
metadata: {name: aws-keys}
stringData: {id: test-id, secret: test-key}
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata: {name: store}
spec:
  provider:
    aws:
      service: SecretsManager
      region: us-east-1
      prefix: $NAMESPACE/
      auth:
        secretRef:
          accessKeyIDSecretRef: {name: aws-keys, key: id}
          secretAccessKeySecretRef: {name: aws-keys, key: secret}
`

// putRemote writes a secret that awsStore can read.
func (w *world) putRemote(key, value string) {
	w.t.Helper()
	w.PutSecret(w.Name+"/"+key, value)
}

// applyES applies an ExternalSecret that reads the store "store". spec holds more fields, in flow style.
func (w *world) applyES(name, spec string) {
	w.t.Helper()
	w.Apply(fmt.Sprintf("{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: %s}, spec: {secretStoreRef: {name: store}, %s}}", name, spec))
}

func (w *world) ready(name string) metav1.Condition {
	w.t.Helper()
	return stacktest.Condition(w.Get("ExternalSecret", name), "Ready")
}

// untilReady ticks until an ExternalSecret's Ready has a status.
func (w *world) untilReady(name string, status metav1.ConditionStatus) metav1.Condition {
	w.t.Helper()
	w.sync.TickUntil(fmt.Sprintf("%s has Ready=%s", name, status), func() bool { return w.ready(name).Status == status })
	return w.ready(name)
}

// untilData ticks until a Secret has exactly the data.
func (w *world) untilData(name string, data map[string]string) {
	w.t.Helper()
	w.sync.TickUntil(fmt.Sprintf("Secret %s holds %v", name, data), func() bool { return maps.Equal(w.SecretData(name), data) })
}
