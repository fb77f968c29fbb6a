// Package triggers_test wakes the shipped functions by the doorbell and by events, with no tick.
package triggers_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const fakeStore = `{apiVersion: external-secrets.io/v1, kind: SecretStore, metadata: {name: store}, spec: {provider: {fake: {data: [{key: k, value: v}]}}}}`

func externalSecret(name, store, key string) string {
	return fmt.Sprintf(`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: %s},
  spec: {secretStoreRef: {name: %s}, data: [{secretKey: a, remoteRef: {key: %q}}]}}`, name, store, key)
}

func invocations(env *stacktest.Env, function string) int {
	return strings.Count(env.ReadLog(function), "START RequestId")
}

// ringUntilSynced waits for an ExternalSecret's Secret. On a busy machine the API server may give
// up before its call arrives, so it rings again whenever a long time has passed with nothing running.
func ringUntilSynced(t *testing.T, env *stacktest.Env, name string) {
	t.Helper()
	active := time.Now()
	stacktest.Eventually(t, "the Secret "+name+" exists", func() bool {
		if env.Running("sync") > 0 {
			active = time.Now()
		} else if time.Since(active) > 15*time.Second {
			active = time.Now()
			env.Patch("ExternalSecret", name, fmt.Sprintf("metadata: {annotations: {rung: %q}}", active))
		}
		return env.SecretData(name)["a"] == "v"
	})
}

func tickUntil(t *testing.T, env *stacktest.Env, what string, done func() bool) {
	t.Helper()
	var last time.Time
	stacktest.Eventually(t, what, func() bool {
		if time.Since(last) > 2*time.Second && env.Running("sync") == 0 {
			last = time.Now()
			env.Tick()
		}
		return done()
	})
}
