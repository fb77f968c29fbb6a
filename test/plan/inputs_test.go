package plan_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

const inputsWritten = "TerraformOutputsWritten"

func inputsFiles(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for path, text := range files {
		tree[path] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return tree
}

func (h *harness) inputsPublish(files map[string]string) {
	h.PublishSource(name, inputsFiles(files))
}

// inputsCreate applies the Terraform object with no variables but those in spec.
func (h *harness) inputsCreate(spec string) {
	h.Apply(`
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata: {name: db}
spec:
  interval: 1h
  retryInterval: 1h
  approvePlan: auto
  sourceRef: {kind: GitRepository, name: db}
  writeOutputsToSecret: {name: outputs}
  ` + strings.TrimSpace(spec))
}

func (h *harness) inputsSecret(name, data string) {
	h.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: %s}", name, data))
}

// inputsFails waits for Ready to fail with a reason and a text.
func (h *harness) inputsFails(reason, text string) {
	h.t.Helper()
	h.invokeUntil(reason+": "+text, func() bool {
		ready := h.condition("Ready")
		return ready.Reason == reason && strings.Contains(ready.Message, text)
	})
}

func (h *harness) inputsOutput(key, want string) {
	h.t.Helper()
	h.invokeUntil("output "+key+" is "+want, func() bool { return h.SecretData("outputs")[key] == want })
}

func (h *harness) inputsEvents() string {
	// An event follows its status, and a run's result may have started the invocation that writes it.
	stacktest.Eventually(h.t, "plan is idle", func() bool { return h.Running("plan") == 0 })
	text, err := json.Marshal(h.List("events"))
	require.NoError(h.t, err)
	return string(text)
}

func TestVariablesComeFromEverySourceInOrder(t *testing.T) {
	h := onLambda(t)
	h.publish(`
variable "shared" {}
variable "renamed" {}
variable "unselected" { default = "default" }
variable "typed" {}
variable "single" {}
variable "binary" {}
variable "late" { default = "default" }
output "all" { value = jsonencode([var.shared, var.renamed, var.unselected, var.typed, var.single, var.binary]) }
output "late" { value = var.late }`)
	h.inputsCreate(`
  vars:
  - {name: shared, value: from-vars}
  - {name: typed, value: {list: [1, true], text: "${not.evaluated}"}}
  - {name: single, valueFrom: {secretKeyRef: {name: second, key: single}}}
  varsFrom:
  - {kind: ConfigMap, name: first}
  - {kind: Secret, name: second, varsKeys: [shared, "old:renamed"]}
  - {kind: ConfigMap, name: late, optional: true}`)
	h.inputsFails("VarsGenerationFailed", "Secret "+h.Name+"/second not found")
	h.inputsSecret("second", "{shared: from-second, single: one-key, unselected: wrong}")
	h.inputsFails("VarsGenerationFailed", "ConfigMap "+h.Name+"/first not found")
	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: {shared: from-first}, binaryData: {binary: Ynl0ZXM=}}")
	h.inputsFails("VarsGenerationFailed", `has no key "old"`)
	require.Zero(t, h.runs())

	h.Patch("Secret", "second", "stringData: {old: new-name}")
	h.inputsOutput("late", "default")
	require.JSONEq(t, `["from-second","new-name","default",{"list":[1,true],"text":"${not.evaluated}"},"one-key","bytes"]`, h.SecretData("outputs")["all"])

	h.until(inputsWritten)
	runs := h.runs()
	h.Patch("Secret", "second", "{metadata: {labels: {a: b}}, stringData: {unselected: other}}")
	h.Run("plan")
	require.Equal(t, runs, h.runs(), "a key that is not used starts no run")

	h.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: late}, data: {late: arrived}}")
	h.inputsOutput("late", "arrived")
}

func TestModuleSeesItsFilesAndEnvironmentAndNoLaterRunDoes(t *testing.T) {
	h := onLambda(t)
	const look = `
variable "from_env" { default = "unset" }
variable "expanded" { default = "unset" }
output "seen" { value = join(" ", [var.from_env, var.expanded, try(file("~/.tool/key"), "unset"), try(file("in/module"), "unset")]) }
variable "scratch" {}
resource "terraform_data" "look" {
  triggers_replace = var.from_env
  provisioner "local-exec" { command = "(env; cat $TF_CLI_CONFIG_FILE) > ${var.scratch}/env" }
}
`
	h.inputsPublish(map[string]string{
		"app/look.tf": look,
		"app/main.tf.tpl": `variable "values" {}
variable "from_file" {}
output "rendered" { value = "{{ .Values.host | upper }} {{ .from_file }} ${var.values.quoted} ${var.from_file}" }`,
		"env/prod.tfvars": `from_file = "file-wins"`,
	})
	h.inputsSecret("upstream", `{hosts: '["db-host"]', hosts__type: '["list","string"]', quoted: 'say "hi"'}`)
	h.inputsSecret("files", "{home: in-home, module: in-module}")
	h.inputsSecret("cli", "{my.tfrc: 'disable_checkpoint_signature = true'}")
	h.inputsSecret("env", "{from_env: by-env}")
	scratch := fmt.Sprintf("{name: scratch, value: %q}", h.scratch)
	h.inputsCreate(`
  path: ./app
  vars: [` + scratch + `, {name: from_file, value: from-vars}]
  tfVarsFiles: [env/prod.tfvars]
  readInputsFromSecrets: [{name: upstream, as: up}]
  values: {host: "${{ index .up.hosts 0 }}", quoted: "${{ .up.quoted }}"}
  cliConfigSecretRef: {name: cli}
  fileMappings:
  - {secretRef: {name: files, key: home}, location: home, path: .tool/key}
  - {secretRef: {name: files, key: module}, location: workspace, path: in/module}
  runnerPodTemplate:
    spec:
      image: custom
      envFrom: [{prefix: TF_VAR_, secretRef: {name: env}}]
      env: [{name: TF_VAR_expanded, value: "$(TF_VAR_from_env)-too"}]`)
	h.inputsOutput("seen", "by-env by-env-too in-home in-module")
	require.Equal(t, `DB-HOST from-vars say "hi" file-wins`, h.SecretData("outputs")["rendered"])
	require.Contains(t, h.scratchFile("env"), "disable_checkpoint_signature")
	require.NotRegexp(t, "AWS_(ACCESS|SECRET|SESSION)|KUBE|LULL_", h.scratchFile("env"), "with no ServiceAccount, a run has no identity")
	require.Contains(t, h.inputsEvents(), "spec.runnerPodTemplate.spec.image")

	h.inputsCreate("suspend: true")
	h.publish(look)
	h.inputsCreate("vars: [" + scratch + "]")
	h.inputsOutput("seen", "unset unset unset unset")
	require.NotContains(t, h.scratchFile("env"), "disable_checkpoint_signature")
}

func TestModuleAndReferencesGetOnlyTheServiceAccountsRights(t *testing.T) {
	h := onLambda(t)
	var tokens sync.Map
	elsewhere := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tokens.Store(r.Header.Get("Authorization"), true)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"who":"elsewhere"}}`)
	}))
	t.Cleanup(elsewhere.Close)
	module := func(credentials string) string {
		return fmt.Sprintf(`
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}
provider "kubernetes" {
  alias       = "admin"
  config_path = %[1]q
}
provider "kubernetes" {
  alias    = "elsewhere"
  host     = %[2]q
  insecure = true
  %[5]s
}
resource "kubernetes_config_map_v1" "made" {
  metadata {
    name      = "made"
    namespace = %[3]q
  }
}
data "kubernetes_namespace_v1" "beyond_the_account" {
  provider = kubernetes.admin
  metadata { name = %[3]q }
}
data "kubernetes_config_map_v1" "elsewhere" {
  provider = kubernetes.elsewhere
  metadata { name = "a" }
}
resource "terraform_data" "look" {
  provisioner "local-exec" { command = "env > %[4]s/env" }
}
output "who" { value = data.kubernetes_config_map_v1.elsewhere.data.who }`, h.Stack.Kubeconfig, elsewhere.URL, h.Name, h.scratch, credentials)
	}
	h.publish(module(""))
	h.inputsSecret("vars", "{unused: value-of-unused}")
	h.inputsCreate("serviceAccountName: deployer\n  varsFrom: [{kind: Secret, name: vars, optional: true}]")
	h.inputsFails("AccessDenied", "ServiceAccount "+h.Name+"/deployer not found")
	h.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::123456789012:role/deployer'}}}")
	h.inputsFails("VarsGenerationFailed", `User "system:serviceaccount:`+h.Name+`:deployer" cannot get`)
	require.Zero(t, h.runs())

	h.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer}, rules: [{apiGroups: [""], resources: [secrets, configmaps], verbs: [get, create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deployer},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}, subjects: [{kind: ServiceAccount, name: deployer}]}`)
	h.WaitForAccess("deployer", stacktest.Access{Verb: "get", Resource: "secrets", Namespace: h.Name}, true)
	h.Patch("Terraform", name, "spec: {retryInterval: 59m}")
	h.inputsFails("TFExecPlanFailed", "getting credentials")

	h.publish(module(`exec {
    api_version = "client.authentication.k8s.io/v1"
    command     = "/bin/echo"
    args        = [jsonencode({ apiVersion = "client.authentication.k8s.io/v1", kind = "ExecCredential", status = { token = "its-own" } })]
  }`))
	h.inputsOutput("who", "elsewhere")
	h.Get("ConfigMap", "made")
	for token := range tokens.Range {
		require.Equal(t, "Bearer its-own", token, "the account's token goes to no other host")
	}
	require.NotEmpty(t, h.Calls(proxy.Match{Service: proxy.STS, Operation: "AssumeRoleWithWebIdentity"}))
	require.Regexp(t, `AWS_SESSION_TOKEN=\S+`, h.scratchFile("env"))
	require.NotContains(t, h.scratchFile("env"), "AWS_ACCESS_KEY_ID="+h.Getenv("AWS_ACCESS_KEY_ID"))
}

func TestSecretValuesAreMaskedInStatusEventsLogsAndTheTable(t *testing.T) {
	h := onLambda(t)
	h.publish(`
variable "password" {}
resource "terraform_data" "leak" {
  input = var.password
  provisioner "local-exec" { command = "echo told ${var.password} $FROM_ENV $(cat ~/key); exit 1" }
}`)
	h.inputsSecret("secret", "{password: swordfish-var, env: swordfish-env, file: swordfish-file}")
	h.inputsCreate(`
  varsFrom: [{kind: Secret, name: secret, varsKeys: [password]}]
  fileMappings: [{secretRef: {name: secret, key: file}, location: home, path: key}]
  runnerPodTemplate: {spec: {env: [{name: FROM_ENV, valueFrom: {secretKeyRef: {name: secret, key: env}}}]}}`)
	h.inputsFails("TFExecApplyFailed", "told *** *** ***")
	h.invokeUntil("the failure is an event", func() bool { return strings.Contains(h.inputsEvents(), "told ***") })

	shown := map[string]string{"status": h.status(), "events": h.inputsEvents(), "plan": h.ReadLog("plan"), "runner": h.ReadLog("runner")}
	table, err := h.DynamoDB.Scan(t.Context(), &dynamodb.ScanInput{TableName: &h.Table})
	require.NoError(t, err)
	for _, item := range table.Items {
		for _, attribute := range item {
			switch value := attribute.(type) {
			case *types.AttributeValueMemberS:
				shown["table"] += value.Value
			case *types.AttributeValueMemberB:
				shown["table"] += string(value.Value)
			}
		}
	}
	listing, err := h.S3.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &h.Bucket})
	require.NoError(t, err)
	for _, object := range listing.Contents {
		if key := *object.Key; strings.HasSuffix(key, "/log.jsonl") || strings.HasSuffix(key, "/result.json") || strings.HasPrefix(key, "history/") {
			shown["bucket"] += h.inputsDownload(h.Bucket, key)
		}
	}
	require.Contains(t, shown["bucket"], "told ***")
	for place, text := range shown {
		require.NotContains(t, text, "swordfish", place)
	}
}

func (h *harness) inputsDownload(bucket, key string) string {
	object, err := h.S3.GetObject(h.t.Context(), &s3.GetObjectInput{Bucket: &bucket, Key: &key})
	require.NoError(h.t, err)
	defer func() { _ = object.Body.Close() }()
	text, err := io.ReadAll(object.Body)
	require.NoError(h.t, err)
	return string(text)
}

func TestBadModuleGivesTofusDiagnosticAndAppliesNothing(t *testing.T) {
	h := onLambda(t)
	h.publish(`resource "terraform_data" {`)
	h.create()
	h.inputsFails("TFExecInitFailed", "main.tf")

	h.publish(counted + `variable "needed" {}`)
	h.inputsFails("TFExecPlanFailed", "No value for required variable")

	h.create("tfVarsFiles: [absent.tfvars]")
	h.inputsFails("TFExecPlanFailed", "absent.tfvars")

	h.inputsPublish(map[string]string{"main.tf.tpl": "{{ end }}"})
	h.create()
	h.inputsFails("TemplateGenerationFailed", "main.tf.tpl")
	require.Nil(t, h.Find("Secret", stateSecret))

	h.inputsSecret(stateSecret, "{tfstate: not-a-state}")
	h.publish(counted)
	h.inputsFails("StateUntrusted", "unreadable")
	require.Equal(t, "not-a-state", h.SecretData(stateSecret)["tfstate"])
	require.Empty(t, h.applies())
	require.Empty(t, stacktest.Field(h.Get("Terraform", name), "status", "lastAppliedRevision"))
}
