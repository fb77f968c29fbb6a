package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var loaded = sync.OnceValues(loadKinds)

func judged(t *testing.T, in source) report {
	t.Helper()
	known, err := loaded()
	require.NoError(t, err)
	return judge(t.Context(), known, in)
}

func fromText(text string) source {
	in := source{namespace: "default"}
	in.Read("f", strings.NewReader(text))
	return in
}

func fromPath(t *testing.T, path string) source {
	in := source{namespace: "default"}
	require.NoError(t, in.ReadPath(path))
	return in
}

// object is a manifest named x.
func object(kind, spec string) string {
	apiVersion := map[string]string{
		"Runnable": "carto.run/v1alpha1", "ClusterRunTemplate": "carto.run/v1alpha1", "Stack": "lull.dev/v1alpha1", "Terraform": "infra.contrib.fluxcd.io/v1alpha2",
		"Password": "generators.external-secrets.io/v1alpha1", "ClusterGenerator": "generators.external-secrets.io/v1alpha1",
		"Configuration": "terraform.appvia.io/v1alpha1", "Provider": "terraform.appvia.io/v1alpha1", "Policy": "terraform.appvia.io/v1alpha1", "Plan": "terraform.appvia.io/v1alpha1",
	}[kind]
	if apiVersion == "" {
		apiVersion = "external-secrets.io/v1"
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: x}, spec: {%s}}\n", apiVersion, kind, spec)
}

func TestEachFaultHasItsVerdictAndField(t *testing.T) {
	const (
		reads = "secretStoreRef: {name: x}, data: [{secretKey: a, remoteRef: {key: a}}], "
		plans = "interval: 1h, sourceRef: {kind: GitRepository, name: a}, "
		vault = "provider: {vault: {server: 'https://vault.example', auth: {%s}}}"
		node  = "{name: %s, dependsOn: [%s], template: {apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s}}}"
	)
	// The last object is the one that is judged.
	for text, want := range map[string]string{
		object("ExternalSecret", reads):                                                                                  "",
		object("ExternalSecret", reads+"refreshIntervall: 1h"):                                                           "invalid spec.refreshIntervall",
		object("ExternalSecret", reads+"refreshInterval: 1d"):                                                            "invalid spec.refreshInterval",
		object("ExternalSecret", reads+"target: {creationPolicy: owner}"):                                                "invalid spec.target.creationPolicy",
		object("ExternalSecret", reads+"target: {template: {data: {a.b: '{{ nope }}'}}}"):                                `invalid spec.target.template.data["a.b"]`,
		object("ExternalSecret", reads+"target: {manifest: {apiVersion: v1, kind: ConfigMap}}"):                          "unsupported spec.target.manifest",
		object("ExternalSecret", reads+"dataFrom: [{extract: {key: a}, rewrite: [{regexp: {source: '(', target: a}}]}]"): "invalid spec.dataFrom[0].rewrite[0]",
		object("ExternalSecret", "dataFrom: [{sourceRef: {generatorRef: {kind: UUID, name: a}}}]"):                       "unsupported spec.dataFrom[0].sourceRef.generatorRef.kind",
		object("SecretStore", "provider: {gcpsm: {}}") + object("ExternalSecret", reads):                                 "unsupported spec.secretStoreRef",
		object("ClusterExternalSecret", "externalSecretSpec: {"+reads+"refreshInterval: 1d}"):                            "invalid spec.externalSecretSpec.refreshInterval",

		object("SecretStore", "provider: {valut: {}}"):                                               "invalid spec.provider.valut",
		object("SecretStore", "provider: {aws: {service: SecretsManager, region: us-east-1}}"):       "differs spec.provider.aws.auth",
		object("SecretStore", "provider: {kubernetes: {}}"):                                          "unsupported spec.provider.kubernetes",
		object("SecretStore", "controller: dev, provider: {fake: {data: []}}"):                       "differs spec.controller",
		object("SecretStore", fmt.Sprintf(vault, "kubernetes: {role: a}")):                           "unsupported spec.provider.vault.auth.kubernetes",
		object("SecretStore", fmt.Sprintf(vault, "tokenSecretRef: {name: a, key: a, namespace: b}")): "invalid spec.provider.vault.auth.tokenSecretRef.namespace",
		object("ClusterSecretStore", fmt.Sprintf(vault, "tokenSecretRef: {name: a, key: a}")):        "",
		object("Password", "secretKeys: [a, a]"):                                                     "invalid spec.secretKeys[1]",
		object("ClusterGenerator", "kind: UUID, generator: {uuidSpec: {}}"):                          "unsupported spec.kind",
		object("PushSecret", ""):      "unsupported kind",
		object("ExternalSecrets", ""): "invalid kind",
		strings.Replace(object("ExternalSecret", reads), "secrets.io/v1", "secrets.io/v1alpha1", 1):      "unsupported apiVersion",
		strings.Replace(object("ExternalSecret", reads), "external-secrets.io", "externalsecrets.io", 1): "invalid apiVersion",

		object("Terraform", plans+"varsFrom: [{kind: Secret, name: a}]"):                                            "",
		object("Terraform", "interval: 1h"):                                                                         "invalid spec.sourceRef",
		object("Terraform", plans+"workspace: 12"):                                                                  "invalid spec.workspace",
		object("Terraform", plans+"path: a, path: b"):                                                               "invalid spec.path",
		object("Terraform", plans+"breakTheGlass: true"):                                                            "unsupported spec.breakTheGlass",
		object("Terraform", plans+"alwaysCleanupRunnerPod: false"):                                                  "differs spec.alwaysCleanupRunnerPod",
		object("Terraform", plans+"branchPlanner: {enablePathScope: true}"):                                         "differs spec.branchPlanner",
		object("Terraform", plans+"dependsOn: [{name: a, namespace: b}]"):                                           "differs spec.dependsOn",
		object("Terraform", plans+"runnerPodTemplate: {spec: {image: a}}"):                                          "differs spec.runnerPodTemplate.spec.image",
		object("Terraform", plans+"varsFrom: [{kind: Secret, name: a}, {kind: Secret, name: b, varsKeys: ['a:']}]"): "invalid spec.varsFrom[1].varsKeys",

		object("Configuration", "module: 'https://example.com/a.zip', valueFrom: [{secret: a, key: a}]"): "",
		object("Configuration", "module: 'a b'"):                                                         "invalid spec.module",
		object("Configuration", "module: 'https://example.com/a.zip', plan: {name: a, revision: b}"):     "unsupported spec.plan",
		object("Provider", "provider: aws, source: secret, secretRef: {name: a, namespace: b}"):          "differs spec.secretRef.namespace",
		object("Policy", "constraints: {modules: {allowed: ['(']}}"):                                     "invalid spec.constraints.modules.allowed[0]",
		object("Plan", ""): "unsupported ",

		object("ClusterRunTemplate", "template: {kind: Job}"): "invalid spec.template",
		object("ClusterRunTemplate", "template: {apiVersion: v1, kind: Pod, metadata: {name: $(runnable.spec.inputs.a)$}}") +
			object("Runnable", "runTemplateRef: {name: x}, inputs: {b: c}"): "invalid spec.runTemplateRef",
		object("Stack", "resources: ["+fmt.Sprintf(node, "a", "b")+", "+fmt.Sprintf(node, "b", "a")+"]"): "invalid spec.resources",
	} {
		objects := judged(t, fromText(text)).Objects
		require.NotEmpty(t, objects, text)
		last := objects[len(objects)-1]
		var got []string
		for _, f := range last.Findings {
			got = append(got, string(f.Verdict)+" "+f.Field)
		}
		assert.Equal(t, want, strings.Join(got, "; "), "%s%v", text, last.Findings)
	}
}

func TestAFieldThatAClusterAdmitsIsNoMisspelling(t *testing.T) {
	in := fromText(object("Password", "lengths: 3"))
	in.live = true
	assert.EqualValues(t, "differs", judged(t, in).Objects[0].Verdict)
}

func TestKindsOfOtherProjectsAreSkipped(t *testing.T) {
	r := judged(t, fromText("{apiVersion: kyverno.io/v1, kind: Policy, spec: {}}\n---\n{apiVersion: v1, kind: Policy}\n---\n{apiVersion: v1, kind: Secret}"))
	assert.Empty(t, r.Objects)
	assert.Equal(t, 3, r.Others)
}

func TestAllTheExamplesAreSupported(t *testing.T) {
	r := judged(t, fromPath(t, "../../../examples"))
	assert.Empty(t, r.Unreadable)
	require.NotEmpty(t, r.Objects)
	for _, o := range r.Objects {
		assert.Empty(t, o.Findings, o.String())
	}
}

func TestNoUpstreamManifestIsCalledMisspelt(t *testing.T) {
	const corpus = "../../../../shared/corpus"
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("there is no corpus")
	}
	// These pages of upstream's documentation put fields where its own types have none.
	misplaced := []string{"full-cluster-external-secret.yaml", "multiline-template-v1-external-secret.yaml", "vault-mtls-store.yaml"}
	r := judged(t, fromPath(t, corpus))
	assert.Empty(t, r.Unreadable)
	require.NotEmpty(t, r.Objects)
	for _, o := range r.Objects {
		for _, f := range o.Findings {
			assert.NotContains(t, f.Message, "did you mean", o.String())
			if !slices.Contains(misplaced, filepath.Base(o.File)) {
				assert.NotContains(t, f.Message, "no such field", o.String())
			}
		}
	}
}
