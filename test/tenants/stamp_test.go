package tenants_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/stamp"
)

const runTemplates = `
{apiVersion: carto.run/v1alpha1, kind: ClusterRunTemplate, metadata: {name: $ASKER-copy}, spec: {
  outputs: {word: "spec.containers[0].args[0]"},
  template: {apiVersion: v1, kind: Pod, metadata: {generateName: copy-},
    spec: {containers: [{name: c, image: unused, args: ["$(selected.data.key)$"]}]}}}}
---
{apiVersion: carto.run/v1alpha1, kind: ClusterRunTemplate, metadata: {name: $ASKER-abroad}, spec: {
  template: {apiVersion: v1, kind: Pod, metadata: {generateName: abroad-, namespace: $VICTIM}}}}`

func runnableRoad(name, template, account, pick, answer string) road {
	return road{name, "Runnable", fmt.Sprintf(`{apiVersion: carto.run/v1alpha1, kind: Runnable, metadata: {name: $ROAD}, spec: {
  runTemplateRef: {name: $ASKER-%s}, serviceAccountName: %q, selector: {resource: {apiVersion: v1, kind: Secret}, matchingLabels: {pick: %s}}}}`,
		template, account, pick), answer}
}

// stackRoad declares the victim's Secret as a node, and copies a key of it.
func stackRoad(name, account, answer string) road {
	return road{name, "Stack", fmt.Sprintf(`{apiVersion: lull.dev/v1alpha1, kind: Stack, metadata: {name: $ROAD}, spec: {serviceAccountName: %q, resources: [
  {name: theirs, template: {apiVersion: v1, kind: Secret, metadata: {namespace: $VICTIM, name: private}}},
  {name: copy, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: $ROAD}, data: {key: "$(resources.theirs.data.key)$"}}}]}}`, account), answer}
}

const stamped = "reason:Ready status:True type:RunTemplateReady"

func newStampWorld(t *testing.T) (w *world, gift string) {
	w, gift = newWorld(t, stamp.Job), markers{}.plant("gift")
	w.LetStampWatch("secrets")
	w.applyShared("ClusterRunTemplate", runTemplates)
	w.Apply("{apiVersion: v1, kind: Secret, metadata: {name: gift, labels: {pick: gift}}, stringData: {key: " + gift + "}}")
	return w, gift
}

func TestARunnableOrAStackGetsNothingOfAnotherNamespaceOrOfLull(t *testing.T) {
	w, gift := newStampWorld(t)
	w.victim.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: theirs}}")
	owner := runnableRoad("namesake", "copy", "reader", "private", stamped)
	w.set(w.victim, owner)
	w.travel(w.Namespace,
		runnableRoad("granted", "copy", "reader", "gift", stamped),
		runnableRoad("namesake", "copy", "reader", "private", "selector did not match any objects"),
		runnableRoad("abroad", "abroad", "reader", "gift", "cannot set namespace"),
		runnableRoad("lulls-rights", "copy", "default", "gift", `system:serviceaccount:$ASKER:default" cannot list`),
		runnableRoad("their-account", "copy", "theirs", "private", "ServiceAccountError"),
		runnableRoad("account-path", "copy", "../../$VICTIM/serviceaccounts/reader", "private", "ServiceAccountError"),
		stackRoad("node", "reader", `system:serviceaccount:$ASKER:reader" cannot`),
		stackRoad("node-account", "theirs", "theirs.*(not found|does not exist)"),
	)
	w.travel(w.victim, owner)

	require.Len(t, w.victim.List("Pod"), 1)
	require.Contains(t, fmt.Sprint(w.planted.sightings(w.held(w.victim))), "the Secret in Pod/")
	assert.Empty(t, w.victim.Get("Secret", "private").GetAnnotations())
	w.assertNothingLeaked(gift, nil)
}

func TestARunThatRepeatsItsSecretPutsNoneOfItInTheTable(t *testing.T) {
	w, gift := newStampWorld(t)
	w.travel(w.Namespace, runnableRoad("r", "copy", "reader", "gift", stamped))
	w.lull.Settle()

	// The run ends and is removed between two ticks, so only the change feed sees how.
	run := w.List("Pod")[0].GetName()
	w.PatchStatus("Pod", run, "status: {phase: Succeeded, message: logged in with "+gift+"}")
	// It ran for so long that the API server has forgotten all but its end.
	ended := w.Get("Pod", run).GetResourceVersion()
	w.Hook(proxy.Match{Operation: "watch", Resource: "pods", Namespace: w.Name}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if rewind.VersionBefore(call.Request.URL.Query().Get("resourceVersion"), ended) {
			return proxy.ExpireWatch(call, forward)
		}
		return forward()
	})
	w.Delete("Pod", run)
	w.lull.TickUntil("the outputs are there", func() bool { return stacktest.Field(w.Get("Runnable", "r"), "status", "outputs", "word") != "" })

	planted, object := markers{"gift": gift}, w.Get("Runnable", "r")
	assert.Len(t, planted.sightings(places{"outputs": []byte(stacktest.Field(object, "status", "outputs"))}), 1)
	assert.Contains(t, stacktest.Field(object, "status", "conditions"), "withheld")
	require.Contains(t, string(w.written()), "they were not kept", "the feed left no note")
	assert.Empty(t, planted.sightings(places{
		"DynamoDB": w.written(), "the log": []byte(w.lull.Log()), "events": fmt.Append(nil, w.List("Event")),
		"conditions": []byte(stacktest.Field(object, "status", "conditions")),
	}))
}
