package inputs

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	terranetes "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/runner/blob/blobtest"
	"github.com/lullops/lull/internal/terraform/inputhash"
	"github.com/lullops/lull/internal/terraform/policy"
	"github.com/lullops/lull/internal/terraform/ptr"
	"github.com/lullops/lull/internal/terraform/terranetes/blocker"
)

// world holds YAML by reference, such as "Secret apps/db". The keys spec, policy and settings
// are the Configuration's spec, one Policy's spec and the cluster's settings.
type world map[string]string

const (
	readyStatus = `status: {conditions: [{type: Ready, status: "True"}]}`
	theProvider = "Provider aws"
)

func providerWith(spec string) string {
	return `{metadata: {name: aws}, spec: {provider: aws, source: secret, secretRef: {name: aws, namespace: home}, ` + spec + `}, ` + readyStatus + `}`
}

func (w world) with(more world) world { return merged(w, more) }

var base = world{theProvider: providerWith(""), "Secret home/aws": `{KEY: provider}`}

func find[T any](w world, key string) (*T, error) {
	text := w[key]
	if text == "" {
		return nil, nil
	}
	object := new(T)
	return object, yaml.Unmarshal([]byte(text), object)
}

func (w world) secret(_ context.Context, ref cluster.Ref) (*corev1.Secret, error) {
	texts, err := find[map[string]string](w, ref.String())
	if texts == nil {
		return nil, err
	}
	secret := &corev1.Secret{Data: map[string][]byte{}}
	for key, text := range *texts {
		secret.Data[key] = []byte(text)
	}
	return secret, err
}

func (w world) configMap(_ context.Context, ref cluster.Ref) (*corev1.ConfigMap, error) {
	return find[corev1.ConfigMap](w, ref.String())
}

func (w world) account(_ context.Context, ref cluster.Ref) (*corev1.ServiceAccount, error) {
	return find[corev1.ServiceAccount](w, ref.String())
}

func (w world) context(_ context.Context, ref cluster.Ref) (*terranetes.Context, error) {
	return find[terranetes.Context](w, ref.String())
}

func (w world) provider(_ context.Context, ref cluster.Ref) (*terranetes.Provider, error) {
	return find[terranetes.Provider](w, ref.String())
}

func (w world) providers(context.Context) ([]*terranetes.Provider, error) {
	all, err := find[[]*terranetes.Provider](w, "providers")
	return ptr.OrZero(all), err
}

func (w world) build(t *testing.T, destroy bool) (*builder, error) {
	t.Helper()
	object, rules, record := &terranetes.Configuration{}, &terranetes.Policy{}, core.Cluster{TerranetesNamespace: "home"}
	require.NoError(t, yaml.Unmarshal([]byte(`{metadata: {name: bucket, namespace: apps, uid: id, generation: 3, labels: {team: "${a}"}},
		spec: {module: "https://github.com/a/b", providerRef: {name: aws}}}`), object))
	require.NoError(t, yaml.Unmarshal([]byte(w["spec"]), &object.Spec))
	require.NoError(t, yaml.Unmarshal([]byte(w["policy"]), &rules.Spec))
	require.NoError(t, yaml.Unmarshal([]byte(w["settings"]), &record.Terranetes))
	rules.Name = "rules"
	b := newBuilder(w, record, object, policy.Set{Policies: []*terranetes.Policy{rules}, NamespaceLabels: map[string]string{"name": "apps"}})
	return b, b.build(t.Context(), destroy)
}

func resolve(t *testing.T, more world) *builder {
	t.Helper()
	b, err := base.with(more).build(t, false)
	require.NoError(t, err)
	return b
}

func (b *builder) file(name string) string {
	for _, file := range b.Module.Files {
		if file.Path == name {
			return string(file.Content)
		}
	}
	return ""
}

func backendOf(template string) world {
	quoted, _ := json.Marshal(template)
	return world{"settings": `{backendTemplate: backend}`, "Secret home/backend": `{backend.tf: ` + string(quoted) + `}`}
}

func TestWhatBlocksAConfiguration(t *testing.T) {
	const (
		ready, provider = "Ready/ActionRequired", "ProviderReady/ActionRequired"
		injected        = `{metadata: {name: aws}, spec: {provider: aws, source: injected, serviceAccount: deploy}, ` + readyStatus + `}`
		claim           = `annotations: {terranetes.appvia.io/default-provider: "true"}`
	)
	for name, tc := range map[string]struct {
		world         world
		want, says    string
		retry         time.Duration
		providerReady bool
	}{
		"a Plan":                  {world{"spec": `{plan: {name: p, revision: v1}}`}, ready, "spec.plan", retryAbsent, false},
		"a local module":          {world{"spec": `{module: /etc}`}, ready, "spec.module", 0, false},
		"two colons in a key":     {world{"spec": `{writeConnectionSecretToRef: {name: a, keys: [x, "a:b:c"]}}`}, ready, "keys[1]", 0, false},
		"a forbidden module":      {world{"policy": `{constraints: {modules: {allowed: [gitlab]}}}`}, ready, "Policy rules", 0, false},
		"a broken pattern":        {world{"policy": `{constraints: {modules: {allowed: ["("]}}}`}, ready, "allowed[0] of Policy rules", 0, false},
		"versions are off":        {world{"spec": `{terraformVersion: 1.9.0}`, "settings": `{noTerraformVersions: true}`}, ready, "spec.terraformVersion", 0, false},
		"an inexact version":      {world{"spec": `{terraformVersion: latest}`}, "TerraformPlan/ActionRequired", "spec.terraformVersion", 0, true},
		"two sources":             {world{"spec": `{valueFrom: [{secret: a, context: b, key: k}]}`}, "Ready/Error", "exactly one", 0, false},
		"an empty value":          {world{"spec": `{valueFrom: [{secret: a, key: k}]}`, "Secret apps/a": `{k: ""}`}, ready, `apps/a has no value for the key "k"`, retryAbsent, false},
		"a binary value":          {world{"spec": `{valueFrom: [{secret: a, key: k}]}`, "Secret apps/a": `{k: "\0"}`}, ready, "not text", retryAbsent, false},
		"too much":                {world{"spec": `{valueFrom: [{secret: a, key: k}]}`, "Secret apps/a": `{k: ` + strings.Repeat("x", maxInputs+1) + `}`}, ready, "over 1 MiB", retryAbsent, false},
		"a path as a name":        {world{"spec": `{valueFrom: [{secret: ../a, key: k, optional: true}]}`}, ready, "cannot name a Secret", retryAbsent, false},
		"another team's auth":     {world{"spec": `{auth: {name: aws, namespace: home}}`}, ready, "Secret apps/aws does not exist", retryAbsent, false},
		"no Provider":             {world{theProvider: ""}, provider, "Provider aws does not exist", retryAbsent, false},
		"an unready Provider":     {world{theProvider: strings.Replace(providerWith(""), "True", "False", 1)}, "ProviderReady/Warning", "not ready", 30 * time.Second, false},
		"an empty selector":       {world{theProvider: providerWith(`selector: {namespace: {}}`)}, provider, "not permitted", 0, false},
		"a broken selector":       {world{theProvider: providerWith(`selector: {resource: {matchExpressions: [{key: a, operator: Near}]}}`)}, provider, "spec.selector.resource", 0, false},
		"no default Provider":     {world{"spec": `{providerRef: null}`}, provider, "no Provider has", retryAbsent, false},
		"two default Providers":   {world{"spec": `{providerRef: null}`, "providers": `[{metadata: {name: b, ` + claim + `}}, {metadata: {name: a, ` + claim + `}}]`}, provider, "Providers a, b", retryAbsent, false},
		"no account":              {world{theProvider: injected}, provider, "home/deploy does not exist", retryAbsent, false},
		"an account with no role": {world{theProvider: injected, "ServiceAccount home/deploy": `{}`}, provider, "no IAM role", retryAbsent, false},
		"no default Secret":       {world{"policy": `{defaults: [{secrets: [extra]}]}`}, ready, "home/extra", retryAbsent, true},
		"a huge environment":      {world{"Secret home/aws": `{k: ` + strings.Repeat("x", maxEnv) + `}`}, ready, "128 KiB", 0, true},
		"no backend template":     {world{"settings": `{backendTemplate: backend}`}, ready, "home/backend", 0, true},
		"an empty template":       {backendOf(""), ready, "backend.tf", 0, true},
		"a broken template":       {backendOf(`hunter2 {{ hunter2`), ready, "home/backend", 0, true},
		"a backend in a comment":  {backendOf(`# backend "s3" {}`), ready, "no remote backend", 0, true},
		"a local backend":         {backendOf(`backend "local" {}`), ready, "no remote backend", 0, true},
		"a random backend":        {backendOf(`backend "s3" { key = "{{ uuidv4 }}" }`), ready, "random", 0, true},
		"a misspelt field":        {backendOf(`backend "s3" { key = "{{ .title }}" }`), ready, "does not exist", 0, true},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := base.with(tc.world).build(t, false)
			var blocked *blocker.Error
			require.ErrorAs(t, err, &blocked)
			require.ErrorContains(t, err, tc.says)
			require.NotContains(t, err.Error(), "hunter2")
			require.Equal(t, []any{tc.want, tc.retry, tc.providerReady}, []any{blocked.Condition + "/" + blocked.Reason, blocked.Retry, blocked.ProviderReady})
		})
	}
}

func TestRulesOnWhatMayBeCreatedNeverBlockADestroy(t *testing.T) {
	_, err := base.with(world{
		"policy":   `{constraints: {modules: {allowed: []}}}`,
		"settings": `{noTerraformVersions: true}`,
		"spec":     `{plan: {name: p}, terraformVersion: 1.9.0, writeConnectionSecretToRef: {name: ""}}`,
	}).build(t, true)
	require.NoError(t, err)
}

func TestOnlyARemoteModuleAddressIsAccepted(t *testing.T) {
	for _, address := range []string{
		"github.com/a/b//sub?ref=v1", "git@example.com:a/b.git", "git::ssh://git@example.com/a", "https://example.com/a.zip",
		"s3::https://s3.amazonaws.com/b/k", "bucket.s3.amazonaws.com/k", "https://example.com/$(id);a",
	} {
		require.NoError(t, checkAddress(address), address)
	}
	for _, address := range []string{
		"", "/etc", "./a", "../a", "a", "file:///a", "git::file:///a", "git::/a", "hg::https://example.com/a", "git::--upload-pack=a",
		"ssh://-oProxyCommand=a/b", "https://example.com/a b", "https://", "https://a:b:c/", "https://example.com/" + strings.Repeat("a", maxAddress),
	} {
		require.Error(t, checkAddress(address), address)
	}
}

func TestLaterSourcesOfVariablesWin(t *testing.T) {
	b := resolve(t, world{
		"spec": `{tfVars: 'a = "text"', variables: {a: own, b: own, c: own, gone: 1, tags: {own: 1}, big: 9007199254740993, terranetes: own},
			valueFrom: [{secret: s, key: c}, {secret: s, key: c, name: d}, {context: net, key: ids, name: d}, {secret: s, key: no-such, name: a, optional: true}]}`,
		"policy":        `{defaults: [{variables: {b: policy, c: policy, gone: null, tags: {policy: 2}}}]}`,
		"settings":      `{contextInjection: true}`,
		"Secret apps/s": `{c: "${secret}<"}`,
		"Context net":   `{spec: {variables: {ids: {value: [1, two]}}}}`,
	})
	require.Equal(t, []string{tfVarsFile, variablesFile}, b.Module.VarFiles)
	require.Equal(t, `a = "text"`, b.file(tfVarsFile))
	require.Equal(t, `{"a":"own","b":"policy","big":9007199254740993,"c":"${secret}<","d":[1,"two"],"tags":{"own":1,"policy":2},"terranetes":{"name":"bucket","namespace":"apps"}}`+"\n", b.file(variablesFile)) //nolint:testifylint // The exact bytes matter.
	require.Equal(t, []string{"rules"}, b.DefaultPolicies)
	require.Contains(t, b.Secrets, "${secret}<")
}

func TestTheDownloadAndTofuGetOnlyTheirOwnKeys(t *testing.T) {
	b := resolve(t, world{
		"spec":                 `{auth: {name: git}}`,
		"settings":             `{executorSecrets: [absent, executor]}`,
		"policy":               `{defaults: [{secrets: [extra]}, {selector: {modules: [github], namespace: {matchLabels: {name: other}}}, secrets: [not-ours]}]}`,
		"Secret apps/git":      `{GIT_PASSWORD: auth, provider.tf.json: auth}`,
		"Secret home/executor": `{A: executor, B: executor, C: executor}`,
		"Secret home/aws":      `{B: provider, C: provider, KUBE_NAMESPACE: provider, HOME: /root}`,
		"Secret home/extra":    `{C: policy}`,
	})
	require.Equal(t, map[string]string{
		"A": "executor", "B": "provider", "C": "policy",
		"CONFIGURATION_NAME": "bucket", "CONFIGURATION_NAMESPACE": "apps", "CONFIGURATION_UUID": "id", "KUBE_NAMESPACE": "home",
	}, b.Env)
	require.Equal(t, map[string]string{"A": "executor", "B": "executor", "C": "policy", "GIT_PASSWORD": "auth", providerFile: "auth"}, b.Module.Remote.Env)
	require.Equal(t, "https://github.com/a/b", b.Module.Remote.URL)
	require.JSONEq(t, `{"provider":{"aws":{}}}`, b.file(providerFile))
	require.Equal(t, []string{"executor", "policy", "provider"}, b.Secrets)
	require.Len(t, b.Notices, 1)
}

func TestAzureGetsItsFeaturesBlock(t *testing.T) {
	b := resolve(t, world{theProvider: strings.Replace(providerWith(`configuration: {use_msi: false}`), "provider: aws", "provider: azurerm", 1)})
	require.JSONEq(t, `{"provider":{"azurerm":{"features":{},"use_msi":false}}}`, b.file(providerFile))
}

func TestLaterSourcesOfLabelsWin(t *testing.T) {
	b := resolve(t, world{"settings": `{jobLabels: {a: flag, b: flag}}`, theProvider: providerWith(`job: {labels: {b: provider, team: provider, terraform.appvia.io/namespace: provider}}`)})
	require.Equal(t, merged(b.State.Labels, map[string]string{"a": "flag", "b": "provider", "team": "${a}"}), b.Labels)
	require.Equal(t, "3", b.Labels[terranetes.LabelGeneration])
}

func TestAProvidersBackendTemplateBeatsTheClusters(t *testing.T) {
	b := resolve(t, backendOf("unused").with(world{
		theProvider: providerWith(`backendTemplate: {name: own}`),
		"Secret home/own": `{backend.tf: 'backend "http" { address = "https://s/{{ .namespace }}/{{ .name | upper }}/{{ .controller.suffix }}"
			password = "hunter2" username = {{ toHCL .configuration.Labels.team }} }'}`,
	}))
	require.Equal(t, `backend "http" { address = "https://s/apps/BUCKET/id" password = "hunter2" username = "\u0024{a}" }`, b.Module.Backend.Override)
	require.True(t, b.Module.Backend.KeepCopy)
	require.True(t, b.Module.RefuseBackend)
	require.Contains(t, b.Secrets, "hunter2")
}

func TestVersionsFollowWhatIsUsedAndNothingElse(t *testing.T) {
	full := backendOf(`backend "s3" {}`).with(world{
		"spec":               `{auth: {name: git}, valueFrom: [{secret: s, key: k}, {context: net, key: k}]}`,
		"settings":           `{backendTemplate: backend, jobTemplate: job, executorSecrets: [executor]}`,
		"policy":             `{defaults: [{variables: {a: 1}, secrets: [extra]}]}`,
		"Secret apps/git":    `{k: a}`,
		"Secret apps/s":      `{k: a}`,
		"Secret home/extra":  `{k: a}`,
		"Context net":        `{spec: {variables: {k: {value: 1}}}}`,
		"ConfigMap home/job": `{data: {job.yaml: a}}`,
		"ServiceAccount home/terranetes-executor": `{}`,
	})
	key := inputhash.NewKey(&blobtest.Memory{})
	version := func(key *inputhash.Key, change world) string {
		version, err := resolve(t, full.with(change)).used.Version(t.Context(), key, "id")
		require.NoError(t, err)
		return version
	}
	first := version(key, nil)
	require.Equal(t, first, version(key, world{"Secret apps/s": `{k: a, unused: b}`}))
	require.NotEqual(t, first, version(inputhash.NewKey(&blobtest.Memory{}), nil), "without the key, no guess can be tested")
	for object, changed := range (world{
		theProvider:            providerWith(`configuration: {region: b}`),
		"policy":               `{defaults: [{variables: {a: 2}, secrets: [extra]}]}`,
		"Secret apps/git":      `{k: b}`,
		"Secret apps/s":        `{k: b}`,
		"Secret home/aws":      `{KEY: b}`,
		"Secret home/extra":    `{k: b}`,
		"Secret home/executor": `{k: b}`,
		"Secret home/backend":  `{backend.tf: 'backend "gcs" {}'}`,
		"Context net":          `{spec: {variables: {k: {value: 2}}}}`,
		"ConfigMap home/job":   `{data: {job.yaml: b}}`,
		"ServiceAccount home/terranetes-executor": `{metadata: {annotations: {eks.amazonaws.com/role-arn: b}}}`,
	}) {
		require.NotEqual(t, first, version(key, world{object: changed}), object)
	}
}
