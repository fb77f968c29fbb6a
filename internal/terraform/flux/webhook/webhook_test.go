package webhook

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/devstack/memcap"
	"github.com/lullops/lull/internal/job"
)

func TestOnlyAClearYesPasses(t *testing.T) {
	for name, tc := range map[string]struct{ reply, test, message, want string }{
		"true":                {reply: `{"passed": true}`},
		"yes, with spaces":    {reply: `{"passed": " yes\n"}`},
		"false":               {reply: `{"passed": false, "why": ["open port"]}`, message: "Violation: ${{ index .why 0 }}", want: "Violation: open port"},
		"no, with no message": {reply: `{"passed": "no"}`, want: "A webhook rejected the plan"},
		"a broken message":    {reply: `{"passed": false}`, message: "${{ index .why 0 }}", want: "it rejected the plan, and errorMessageTemplate failed"},
		"a missing field":     {reply: `{}`, want: "spec.webhooks[0]: testExpression gives none of"},
		"a broken test":       {reply: `{}`, test: "${{ if", want: "testExpression: line 1"},
		"a list":              {reply: `[true]`, want: "not a JSON object"},
		"null":                {reply: `null`, test: "true", want: "not a JSON object"},
		"a huge answer":       {reply: `{"passed": true}` + strings.Repeat(" ", maxReply), want: "larger than 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			hook := tofu.Webhook{TestExpression: "${{ .passed }}", ErrorMessageTemplate: tc.message}
			if tc.test != "" {
				hook.TestExpression = tc.test
			}
			err := askOne(t, time.Minute, hook, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, tc.reply) })
			if tc.want == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, tc.want)
			}
		})
	}
}

func TestAWebhookThatDoesNotAnswerWellHoldsThePlan(t *testing.T) {
	hook := tofu.Webhook{TestExpression: "true"}
	err := askOne(t, time.Minute, hook, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	require.EqualError(t, err, "spec.webhooks[0]: it answered with status 202")
	err = askOne(t, 10*time.Millisecond, hook, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	require.ErrorContains(t, err, "no answer within")
	require.NotContains(t, err.Error(), "hunter2")
}

func TestACompressedAnswerWithoutEndIsRefusedInLittleMemory(t *testing.T) {
	memcap.Within(t, memcap.SmallestJob, func() {
		err := askOne(t, time.Hour, tofu.Webhook{TestExpression: "true"}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zip, spaces := gzip.NewWriter(w), []byte(strings.Repeat(" ", 1<<20))
			for err := error(nil); err == nil; err = zip.Flush() {
				_, _ = zip.Write(spaces) // Flush gives its error too.
			}
		})
		require.ErrorContains(t, err, "larger than 1 MiB")
	})
}

func askOne(t *testing.T, timeout time.Duration, hook tofu.Webhook, handler http.HandlerFunc) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	hook.Stage, hook.URL = tofu.StagePostPlanning, server.URL+"?token=hunter2"
	object := &tofu.Terraform{Spec: tofu.TerraformSpec{Webhooks: []tofu.Webhook{hook}}}
	return New(job.Env{RequestTimeout: timeout}).askAll(t.Context(), server.Client(), object, payloads{plan: []byte("{}")})
}

func TestPayloadsKeepTheWholeSpecAndNoStatus(t *testing.T) {
	const object = `"apiVersion": "v", "kind": "Terraform", "metadata": {"name": "db"}, "spec": {"future": 1}`
	p := payloads{plan: []byte(`{"format_version": "1.2"}`)}
	require.NoError(t, json.Unmarshal([]byte(`{`+object+`, "status": {"observedGeneration": 1}}`), &p.object))
	for kind, want := range map[tofu.PayloadType]string{
		"SpecOnly":    `{` + object + `}`,
		"SpecAndPlan": `{` + object + `, "status": {"tfplan": {"format_version": "1.2"}}}`,
		"PlanOnly":    `{"format_version": "1.2"}`,
	} {
		got, err := p.of(kind)
		require.NoError(t, err)
		require.JSONEq(t, want, string(got))
	}
	_, err := p.of("Everything")
	require.ErrorContains(t, err, "none of SpecAndPlan")
	_, err = payloads{}.of(tofu.PayloadPlanOnly)
	require.ErrorContains(t, err, "saves no plan")
}

func TestABadTLSSecretIsNeverIgnored(t *testing.T) {
	for want, data := range map[string]map[string][]byte{
		"none of the keys":         {"other": []byte("x")},
		"not a certificate and it": {"tls.key": []byte("x")},
		"holds no certificate":     {"ca.crt": []byte("x")},
	} {
		_, err := tlsConfig(data)
		require.ErrorContains(t, err, want)
	}
}
