package sync_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/secrets/marks"
)

const (
	passwordGenerator = `{apiVersion: generators.external-secrets.io/v1alpha1, kind: Password, metadata: {name: pw}, spec: {length: 32, noUpper: false, allowRepeat: true}}`
	generated         = `dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: pw}}}]`
)

func TestOnlyAPeriodicExternalSecretFollowsItsProvider(t *testing.T) {
	for name, tc := range map[string]struct {
		spec      string
		option    stacktest.Option
		afterEdit string
	}{
		"interval 0":          {`refreshInterval: "0", `, stacktest.WithSetting("LULL_ESO_PROFILE", "current"), "someValue"},
		"interval 0, classic": {`refreshInterval: "0", `, classic, "newer"},
		"OnChange":            {`refreshInterval: 1ms, refreshPolicy: OnChange, `, classic, "newer"},
		"CreatedOnce":         {`refreshInterval: 1ms, refreshPolicy: CreatedOnce, `, classic, "someValue"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCase(t, tc.option)
			w.synced(tc.spec + oneProperty)
			w.setValue("newer")
			w.look()
			assert.Equal(t, someValue, w.SecretData("test-es"))

			w.Patch("ExternalSecret", "test-es", `metadata: {annotations: {force-sync: "1"}}`)
			w.look()
			assert.Equal(t, tc.afterEdit, w.SecretData("test-es")["targetProperty"])
		})
	}
}

func TestAClosedWindowHoldsBackTheIntervalButNotAnEdit(t *testing.T) {
	w := newCase(t)
	w.synced(`refreshInterval: 1ms, syncWindows: {kind: deny, windows: [{schedule: "* * * * *", duration: 2m}]}, ` + oneProperty)
	w.setValue("newer")
	w.look()
	assert.Equal(t, someValue, w.SecretData("test-es"))

	w.Patch("ExternalSecret", "test-es", `metadata: {labels: {edited: "yes"}}`)
	w.untilData("test-es", map[string]string{"targetProperty": "newer"})
}

// leftByOperator applies an ExternalSecret and its Secret as the operator would have left them.
func (w *world) leftByOperator(digest marks.Digest, refreshed time.Time, spec string, data map[string]string) {
	w.t.Helper()
	w.applyES("test-es", spec)
	raw, entries := map[string][]byte{}, ""
	for key, value := range data {
		raw[key], entries = []byte(value), entries+fmt.Sprintf("%q: %q, ", key, value)
	}
	w.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: {%s}, metadata: {name: test-es, annotations: {%s: %q},
  ownerReferences: [{apiVersion: external-secrets.io/%s, kind: ExternalSecret, name: test-es, uid: %s, controller: true, blockOwnerDeletion: true}]}}`,
		entries, hashAnnotation, digest.Data(raw), w.oldestVersion(), w.Get("ExternalSecret", "test-es").GetUID()))
	w.PatchStatus("ExternalSecret", "test-es", fmt.Sprintf(`status: {refreshTime: %q, syncedResourceVersion: %q, binding: {name: test-es},
  conditions: [{type: Ready, status: "True", reason: SecretSynced, message: secret synced, lastTransitionTime: %[1]q}]}`,
		refreshed.UTC().Format(time.RFC3339), digest.Version(1, nil, nil)))
}

// oldestVersion is the oldest that ExternalSecrets are served in. The garbage collector takes an
// owner of a version that has just been withdrawn for a deleted one.
func (w *world) oldestVersion() string {
	w.t.Helper()
	for _, version := range crdVersions(w.t, w.Get("CustomResourceDefinition", "externalsecrets.external-secrets.io").Object) {
		if version := version.(map[string]any); version["name"] == "v1beta1" && version["served"] == true {
			return "v1beta1"
		}
	}
	return "v1"
}

func (w *world) writesBesideTheStore() (calls []string) {
	for _, call := range w.Calls(proxy.Match{Service: proxy.Kubernetes, Writes: true}) {
		if call.Name != "store" && !strings.Contains(string(call.Body), `"kind":"SecretStore"`) {
			calls = append(calls, call.Operation+" "+call.Resource)
		}
	}
	return calls
}

func TestTakingOverFromTheOperatorRewritesNothing(t *testing.T) {
	for name, digest := range map[string]marks.Digest{"MD5": marks.MD5, "SHA3": marks.SHA3} {
		t.Run(name+", not due", func(t *testing.T) {
			w := newCase(t)
			w.Apply(passwordGenerator)
			w.leftByOperator(digest, time.Now(), generated+", "+oneProperty, map[string]string{"targetProperty": "someValue", "password": "kept"})
			w.sync.Settle()
			w.look()
			assert.Empty(t, w.writesBesideTheStore())
			assert.Equal(t, "kept", w.SecretData("test-es")["password"])
		})
		t.Run(name+", due", func(t *testing.T) {
			w := newCase(t)
			w.leftByOperator(digest, time.Now().Add(-2*time.Hour), oneProperty, someValue)
			w.sync.Settle()
			assert.Equal(t, []string{"patch externalsecrets/status"}, w.writesBesideTheStore())
			assert.Equal(t, digest.Version(1, nil, nil), stacktest.Field(w.Get("ExternalSecret", "test-es"), "status", "syncedResourceVersion"))
		})
	}
}

func TestAValueThatDiffersOnlyByTheOperatorsEscapesIsKept(t *testing.T) {
	w := newWorld(t)
	w.literalStore(`{key: k, value: '{"url":"a?b&c=<d>"}'}`)
	w.leftByOperator(marks.MD5, time.Time{}.AddDate(2000, 0, 0), `data: [{secretKey: k, remoteRef: {key: k}}]`, map[string]string{"k": `{"url":"a?b\u0026c=\u003cd\u003e"}`})
	w.sync.Settle()
	assert.Equal(t, []string{"patch externalsecrets/status"}, w.writesBesideTheStore())
}

func TestAKeyThatTheOperatorOverMatchedIsDroppedWithAWarning(t *testing.T) {
	w := newCase(t)
	for name, team := range map[string]string{"pay": "pay", "payroll": "payroll"} {
		_, err := w.SecretsManager.CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{
			Name: new(w.Name + "." + name), SecretString: new("x"), Tags: []types.Tag{{Key: new(w.Name), Value: &team}},
		})
		require.NoError(t, err)
	}
	w.leftByOperator(marks.MD5, time.Now().Add(-2*time.Hour), `dataFrom: [{find: {tags: {`+w.Name+`: pay}}}]`, map[string]string{w.Name + ".pay": "x", w.Name + ".payroll": "x"})

	w.untilData("test-es", map[string]string{w.Name + ".pay": "x"})
	assert.Contains(t, strings.Join(w.esEvents(), "\n"), "KeysDropped: removed the keys "+w.Name+".payroll:")
}

func TestAPasswordIsGeneratedAtItsIntervalAndForNothingElse(t *testing.T) {
	w := newCase(t)
	w.Apply(passwordGenerator)
	w.synced(generated + ", " + oneProperty)
	first := w.SecretData("test-es")["password"]
	assert.Len(t, first, 32)

	w.Patch("SecretStore", "store", `spec: {refreshInterval: 600}`)
	w.look()
	assert.Equal(t, first, w.SecretData("test-es")["password"])

	w.PatchStatus("ExternalSecret", "test-es", `status: {refreshTime: "2001-01-01T00:00:00Z"}`)
	w.sync.TickUntil("the password is rotated", func() bool { return w.SecretData("test-es")["password"] != first })
}

func TestAPasswordIsNotGeneratedTwiceWhenAReplyOrTheStatusIsLost(t *testing.T) {
	for name, fault := range map[string]struct {
		match proxy.Match
		hook  proxy.Hook
	}{
		"the create's reply": {proxy.Match{Resource: "secrets", Writes: true}, proxy.DropReply},
		"the status":         {proxy.Match{Resource: "externalsecrets/status"}, proxy.Fail(http.StatusInternalServerError, "InternalError")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCase(t)
			w.Apply(passwordGenerator)
			w.Hook(fault.match, proxy.Once(fault.hook))
			w.synced(generated)
			assert.Len(t, w.secretWrites(), 1)
		})
	}
}

func TestAClusterGeneratorAndAFakeOneWorkAndAnUnknownOneIsReported(t *testing.T) {
	w := newCase(t)
	w.Apply(`
{apiVersion: generators.external-secrets.io/v1alpha1, kind: ClusterGenerator, metadata: {name: $NAMESPACE}, spec: {kind: Password, generator: {passwordSpec: {length: 12, noUpper: false, allowRepeat: true}}}}
---
{apiVersion: generators.external-secrets.io/v1alpha1, kind: Fake, metadata: {name: fixed}, spec: {data: {user: app}}}`)
	w.synced(`dataFrom: [{sourceRef: {generatorRef: {kind: ClusterGenerator, name: ` + w.Name + `}}}, {sourceRef: {generatorRef: {kind: Fake, name: fixed}}}]`)
	assert.Len(t, w.SecretData("test-es")["password"], 12)
	assert.Equal(t, "app", w.SecretData("test-es")["user"])

	w.applyES("unknown", `dataFrom: [{sourceRef: {generatorRef: {kind: UUID, name: id}}}]`)
	assert.Contains(t, w.untilReady("unknown", metav1.ConditionFalse).Message, `lull has no generator "UUID"`)
}

func TestARandomTemplateIsRenderedAgainOnlyForNewInputs(t *testing.T) {
	w := newCase(t)
	w.synced(`refreshInterval: 1s, target: {template: {data: {salted: "{{ .targetProperty }} {{ randAlphaNum 20 }}"}}}, ` + oneProperty)
	first := w.SecretData("test-es")
	w.untilRefreshed()
	assert.Equal(t, first, w.SecretData("test-es"))

	w.setValue("newer")
	w.sync.TickUntil("it is rendered again", func() bool { return strings.HasPrefix(w.SecretData("test-es")["salted"], "newer ") })
}

func TestAFrozenHolderCannotPutBackAnOldValue(t *testing.T) {
	w := newCase(t, stacktest.WithSetting("LULL_LEASE", "8s"))
	w.synced(oneProperty)
	w.setValue("older")
	gate, landed := proxy.NewGate(), make(chan int, 1)
	w.Hook(proxy.Match{Resource: "secrets", Writes: true}, proxy.Once(func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		response, err := gate.HoldCall(call, forward)
		if err == nil {
			landed <- response.StatusCode
		}
		return response, err
	}))
	stacktest.Eventually(t, "the write is held", func() bool {
		w.sync.Invoke(w.wake()) // It gives up on the write, which is still on its way.
		return gate.IsReached()
	})

	w.setValue("newer")
	w.sync.Invoke(w.wake()) // A retry in the same invocation may have used up the first request.
	w.untilData("test-es", map[string]string{"targetProperty": "newer"})
	gate.Open()
	assert.GreaterOrEqual(t, stacktest.Receive(t, "the late write lands", landed), http.StatusConflict)
	assert.Equal(t, "newer", w.SecretData("test-es")["targetProperty"])
}

func TestAClosedWindowDoesNotHideAFailedRefresh(t *testing.T) {
	w := newCase(t)
	w.synced(`syncWindows: {kind: deny, windows: [{schedule: "* * * * *", duration: 2m}]}, ` + oneProperty)
	w.PatchStatus("ExternalSecret", "test-es", `status: {refreshTime: "2001-01-01T00:00:00Z",
  conditions: [{type: Ready, status: "False", reason: SecretSyncedError, message: denied, lastTransitionTime: "2001-01-01T01:00:00Z"}]}`)
	w.look()
	assert.Equal(t, metav1.ConditionFalse, w.ready("test-es").Status)
}

func TestAChangeThatComesWhileARandomWriteIsUnreportedIsNotLost(t *testing.T) {
	w := newCase(t)
	mend := w.Hook(proxy.Match{Resource: "externalsecrets/status"}, proxy.Fail(http.StatusInternalServerError, "InternalError"))
	w.applyES("test-es", `target: {template: {data: {salted: "{{ .targetProperty }} {{ randAlphaNum 20 }}"}}}, `+oneProperty)
	w.sync.TickUntil("the Secret is written", func() bool { return w.Find("Secret", "test-es") != nil })

	mend()
	w.setValue("newer")
	w.look()
	w.sync.TickUntil("it has the new value", func() bool { return strings.HasPrefix(w.SecretData("test-es")["salted"], "newer ") })
}

func TestASecretWhoseEveryKeyWasOverMatchedIsDeletedWithAWarning(t *testing.T) {
	w := newCase(t)
	w.leftByOperator(marks.MD5, time.Now().Add(-2*time.Hour), `target: {deletionPolicy: Delete}, dataFrom: [{find: {tags: {`+w.Name+`: pay}}}]`, map[string]string{"payroll": "x"})

	w.sync.TickUntil("the Secret is deleted", func() bool { return w.ready("test-es").Reason == "SecretDeleted" })
	assert.Contains(t, strings.Join(w.esEvents(), "\n"), "KeysDropped: removed the keys payroll:")
}
