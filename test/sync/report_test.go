package sync_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// figures is what the embedded metrics say of "test-es".
type figures struct {
	Syncs, Errors, True, False float64
}

func (w *world) figures() (f figures) {
	for line := range strings.Lines(w.sync.Log()) {
		var m struct {
			Name, Status string
			Syncs        float64  `json:"externalsecret_sync_calls_total"`
			Errors       float64  `json:"externalsecret_sync_calls_error"`
			Condition    *float64 `json:"externalsecret_status_condition"`
			AWS          any      `json:"_aws"`
		}
		require.NoError(w.t, json.Unmarshal([]byte(line), &m))
		if m.Name != "test-es" || m.AWS == nil {
			continue
		}
		f.Syncs, f.Errors = f.Syncs+m.Syncs, f.Errors+m.Errors
		if m.Condition != nil && m.Status == "True" {
			f.True = *m.Condition
		} else if m.Condition != nil {
			f.False = *m.Condition
		}
	}
	return f
}

// fails waits for Ready=False and a retry, and returns the message.
func (w *world) fails() string {
	w.t.Helper()
	w.sync.TickUntil("it has failed twice", func() bool { return w.figures().Errors >= 2 })
	ready, f := w.ready("test-es"), w.figures()
	assert.Equal(w.t, "False SecretSyncedError", string(ready.Status)+" "+ready.Reason)
	assert.Equal(w.t, []float64{0, 1}, []float64{f.True, f.False})
	return ready.Message
}

func TestOneGoodSyncCountsOnceHoweverOftenItIsLookedAt(t *testing.T) {
	w := newCase(t)
	w.synced("refreshPolicy: OnChange, " + oneProperty)
	w.look()
	w.sync.Settle()
	assert.Equal(t, figures{Syncs: 1, True: 1}, w.figures())

	record, err := dynamo.New(w.DynamoDB, w.Table).Function("sync").Get(t.Context(), core.Key{Cluster: "local", Namespace: w.Name, Kind: "ExternalSecret", Name: "test-es"})
	require.NoError(t, err)
	assert.Contains(t, string(record.State.Data), `"syncs":1,`)

	w.Delete("ExternalSecret", "test-es")
	w.sync.TickUntil("the gauge is cleared", func() bool { return w.figures().True == 0 })
}

func TestAFailingProviderIsRetriedUntilItRecovers(t *testing.T) {
	w := newCase(t)
	w.synced("refreshInterval: 1s, target: {deletionPolicy: Delete}, " + oneProperty)
	mend := w.Hook(proxy.Match{Service: proxy.SecretsManager}, proxy.Fail(http.StatusBadRequest, "DecryptionFailure"))
	assert.Contains(t, w.fails(), `could not get secret data from provider: spec.data[0]: SecretStore `+w.Name+`/store: key "barz": `)
	assert.Equal(t, someValue, w.SecretData("test-es"))
	assert.Equal(t, 1, strings.Count(strings.Join(w.esEvents(), "\n"), "UpdateFailed"))

	mend()
	w.untilReady("test-es", metav1.ConditionTrue)
}

func TestAMissingOrUnusableStoreFailsUntilItIsMended(t *testing.T) {
	w := newWorld(t)
	w.setValue("someValue")
	w.applyES("test-es", oneProperty)
	assert.Contains(t, w.fails(), "SecretStore "+w.Name+"/store: it does not exist")

	_, storeOnly, _ := strings.Cut(awsStore, "---")
	w.Apply(storeOnly)
	w.sync.TickUntil("the keys are missed", func() bool { return strings.Contains(w.ready("test-es").Message, "aws-keys does not exist") })
	w.Apply(awsStore)
	w.untilData("test-es", someValue)
}

func TestAnExternalSecretThatIsNotLullsIsLeftUntouchedAndCounted(t *testing.T) {
	const store = `{apiVersion: external-secrets.io/v1, kind: %s, metadata: {name: $NAMESPACE}, spec: {%s}}`
	for name, tc := range map[string]struct{ kind, spec, counted string }{
		"another class":      {"SecretStore", `controller: nop, provider: {fake: {data: []}}`, "left alone: another controller class"},
		"another provider":   {"SecretStore", `provider: {gcpsm: {projectID: p}}`, "left alone: no provider gcpsm"},
		"cluster stores off": {"ClusterSecretStore", "", "left alone: ClusterSecretStores are switched off"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, stacktest.WithSetting("LULL_CLUSTER_STORES", "false"),
				stacktest.WithCluster(func(c *core.Cluster) { c.Kinds = []string{"ExternalSecret"} }))
			if tc.spec != "" {
				w.Apply(fmt.Sprintf(store, tc.kind, tc.spec))
			}
			w.Apply(`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: test-es}, spec: {
  secretStoreRef: {kind: ` + tc.kind + `, name: $NAMESPACE}, target: {deletionPolicy: Delete}, ` + oneProperty + `}}`)

			assert.Equal(t, 1, w.sync.Tick().Counts[tc.counted])
			assert.Empty(t, w.Calls(proxy.Match{Service: proxy.Kubernetes, Writes: true}))
			assert.Equal(t, figures{}, w.figures())
		})
	}
}

func TestAnInvalidSpecIsReportedAndWaitsForAnEdit(t *testing.T) {
	w := newCase(t)
	w.applyES("test-es", `target: {creationPolicy: Merge, deletionPolicy: Delete}, `+oneProperty)
	assert.Contains(t, w.untilReady("test-es", metav1.ConditionFalse).Message, "deletionPolicy Delete cannot be used with creationPolicy Merge")
	record, err := dynamo.New(w.DynamoDB, w.Table).Function("sync").Get(t.Context(), core.Key{Cluster: "local", Namespace: w.Name, Kind: "ExternalSecret", Name: "test-es"})
	require.NoError(t, err)
	assert.Zero(t, record.Due)
	assert.Empty(t, w.secretWrites())

	w.synced(oneProperty)
}

func TestAValueReachesNoLogStatusEventMetricOrItem(t *testing.T) {
	const marker = "planted+marker/7f3a9c"
	w := newCase(t)
	w.setValue(marker)
	w.putRemote("plain", marker)
	w.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: text}, stringData: {t: "` + marker + ` {{ broken ` + marker + ` }}"}}`)
	template := func(fields string) string { return `target: {template: {` + fields + `}}, ` + oneProperty }
	failing := map[string]string{
		"not-json":     `dataFrom: [{extract: {key: plain}}]`,
		"not-base64":   `data: [{secretKey: a, remoteRef: {key: plain, decodingStrategy: Base64URL}}]`,
		"not-objects":  `dataFrom: [{extract: {key: barz}, rewrite: [{merge: {}}]}]`,
		"bad-label":    template(`metadata: {labels: {a: "{{ .targetProperty }}"}}`),
		"bad-key":      template(`templateFrom: [{literal: "{{ .targetProperty }}: x"}]`),
		"bad-yaml":     template(`templateFrom: [{literal: "{{ .targetProperty }}"}]`),
		"bad-argument": template(`data: {a: "{{ mustFromJson .targetProperty }}"}`),
		"bad-range":    template(`data: {a: "{{ range .targetProperty }}{{ end }}"}`),
		"fails":        template(`data: {a: "{{ fail .targetProperty }}"}`),
		"bad-config":   template(`type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: "{{ .targetProperty }}"}`),
		"secret-text":  template(`templateFrom: [{secret: {name: text, items: [{key: t}]}}]`),
		"denied":       oneProperty,
	}
	w.Hook(proxy.Match{Resource: "secrets", Writes: true}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		if !strings.Contains(string(call.Body), `"name":"denied"`) {
			return forward()
		}
		return proxy.ReplyJSON(http.StatusForbidden, metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: "Failure", Code: http.StatusForbidden,
			Message: "a policy dislikes " + marker + " in " + string(call.Body),
		})
	})
	for name, spec := range failing {
		w.applyES(name, spec)
	}
	w.synced(template(`data: {a: "{{ .targetProperty }}{{ randAlpha 8 }}"}`))
	for name := range failing {
		w.untilReady(name, metav1.ConditionFalse)
	}
	require.Contains(t, w.SecretData("test-es")["a"], marker)

	published := map[string]string{"the log": w.sync.Log(), "objects": fmt.Sprint(w.List("ExternalSecret"), w.List("SecretStore"), w.List("events"))}
	for _, call := range w.Calls(proxy.Match{Service: proxy.DynamoDB}) {
		published["DynamoDB"] += string(call.Body)
	}
	for where, text := range published {
		assert.Contains(t, text, "secret-text", where)
		for _, form := range []string{"planted", "7f3a9c", base64.StdEncoding.EncodeToString([]byte(marker))} {
			assert.NotContains(t, text, form, where)
		}
	}
}

func TestTheSuitePassesWithUpstreamsCRDs(t *testing.T) {
	crds := stacktest.Corpus(t, "external-secrets", "crds")
	stacktest.RerunWithUpstreamCRDs(t, ".", crds+"/external-secrets.io_externalsecrets.yaml", crds+"/external-secrets.io_clusterexternalsecrets.yaml")
}

func TestAFieldWithNoEffectIsNamedInAWarning(t *testing.T) {
	w := newWorld(t)
	w.Apply(`{apiVersion: external-secrets.io/v1, kind: SecretStore, metadata: {name: store}, spec: {provider: {fake: {data: [{key: a, value: b}]}}}}`)
	w.synced(`dataFrom: [{find: {name: {regexp: a}, path: elsewhere, tags: {team: a}}}],
  data: [{secretKey: c, remoteRef: {key: a}, sourceRef: {generatorRef: {kind: Password, name: p}}}]`)

	assert.Equal(t, map[string]string{"a": "b", "c": "b"}, w.SecretData("test-es"))
	assert.ElementsMatch(t, []string{
		"Created: secret created",
		"FieldIgnored: spec.data[0].sourceRef.generatorRef has no effect: move it to spec.dataFrom",
		"FieldIgnored: SecretStore " + w.Name + "/store: find.path has no effect with this provider: remove it",
		"FieldIgnored: SecretStore " + w.Name + "/store: find.tags has no effect with this provider: remove it",
	}, w.esEvents())
}
