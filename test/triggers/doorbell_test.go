package triggers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func withDoorbell(t *testing.T) *stacktest.Env {
	return stacktest.New(t, stacktest.WithDoorbell(), stacktest.WithFunctions("sync"))
}

func TestANewExternalSecretGetsItsSecretWithNoTick(t *testing.T) {
	t.Parallel()
	env := withDoorbell(t)

	var dry unstructured.Unstructured
	require.NoError(t, yaml.Unmarshal([]byte(externalSecret("dry", "store", "k")), &dry))
	_, err := env.Resource("ExternalSecret").Create(t.Context(), &dry, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	require.NoError(t, err)
	assert.Empty(t, env.Calls(proxy.Match{Writes: true}), "a dry run rings nothing")

	env.Apply(fakeStore)
	env.Apply(externalSecret("db", "store", "k"))
	ringUntilSynced(t, env, "db")
	assert.NotContains(t, env.ReadLog("doorbell")+env.ReadLog("sync"), env.Doorbell.Webhook.Secret)
}

// An invocation stays while rings come, so a slower machine makes it longer and adds no others.
func TestAThousandAppliesStartFewInvocations(t *testing.T) {
	const applies = 1000
	env := withDoorbell(t)
	env.Apply(fakeStore)

	// Nothing reads these generators, so they ring sync and give it no other work.
	var burst errgroup.Group
	burst.SetLimit(4)
	for i := range applies {
		burst.Go(func() error {
			_, err := env.TryApply(fmt.Sprintf("{apiVersion: generators.external-secrets.io/v1alpha1, kind: Fake, metadata: {name: g%d}, spec: {}}", i))
			return err
		})
	}
	require.NoError(t, burst.Wait())
	env.Apply(externalSecret("last", "store", "k"))
	ringUntilSynced(t, env, "last")

	t.Logf("%d requests, %d invocations of sync", env.Doorbell.Requests(), invocations(env, "sync"))
	assert.Greater(t, env.Doorbell.Requests(), applies/2, "the burst reached the doorbell")
	assert.LessOrEqual(t, invocations(env, "sync"), 20)
}

func TestWithTheDoorbellSlowOrDownApplySucceedsAndATickDoesTheWork(t *testing.T) {
	t.Parallel()
	env := withDoorbell(t)
	gate := proxy.NewGate()
	defer gate.Open()
	env.Hook(proxy.Match{Service: proxy.Lambda}, gate.HoldCall)

	// The doorbell cannot answer while its call is held, so the API server has to give up on it.
	edits := 0
	stacktest.Eventually(t, "the doorbell's call is held", func() bool {
		edits++
		env.Apply(externalSecret("slow", "store", "k"))
		env.Patch("ExternalSecret", "slow", fmt.Sprintf("metadata: {annotations: {edit: '%d'}}", edits))
		return gate.IsReached()
	})
	env.Doorbell.Close()
	env.Apply(fakeStore)
	env.Apply(externalSecret("down", "store", "k"))
	require.Zero(t, invocations(env, "sync"))

	tickUntil(t, env, "both Secrets exist", func() bool { return env.SecretData("slow") != nil && env.SecretData("down") != nil })
}
