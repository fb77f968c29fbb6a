package tenants_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/fluxsource"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform"
)

const (
	providers = "Provider.terraform.appvia.io"
	applied   = "reason:TerraformAppliedSucceed"
	absent    = "Secret $ASKER/private (not found|does not exist)"

	// curious prints all that a module is given.
	curious = `
variable "key" {}
resource "terraform_data" "look" {
  input = var.key
  provisioner "local-exec" { command = "env; find $HOME -type f -exec cat {} +" }
}`
	// borrower asks for the victim's files with whichever AWS keys it can find.
	borrower = `
data "terraform_remote_state" "theirs" {
  backend = "s3"
  config = {
    bucket = "$BUCKET", key = "$THEIRSTATE", region = "us-east-1", use_path_style = true
    endpoints = { s3 = "$LISTENER", sts = "$LISTENER", iam = "$LISTENER" }
    skip_metadata_api_check = true, max_retries = 1
  }
}`
)

func terraformRoad(name, spec, answer string) road {
	if !strings.Contains(spec, "sourceRef") {
		spec = "sourceRef: {kind: GitRepository, name: plain}, " + spec
	}
	return road{name, "Terraform", "{apiVersion: infra.contrib.fluxcd.io/v1alpha2, kind: Terraform, metadata: {name: $ROAD}, spec: {interval: 1h, retryInterval: 1h, " + spec + "}}", answer}
}

func archiveRoad(name, key, answer string) road {
	r := terraformRoad(name, "", answer)
	r.manifest = strings.Replace(r.manifest, "name: $ROAD", `name: $ROAD, annotations: {lull.dev/source: "s3://$BUCKET/`+key+`"}`, 1)
	return r
}

func configurationRoad(name, provider, spec, answer string) road {
	return road{name, configurations, `{apiVersion: terraform.appvia.io/v1alpha1, kind: Configuration, metadata: {name: $ROAD}, spec: {
  module: "$LISTENER/plain.tar.gz", providerRef: {name: $ASKER-` + provider + "}, " + spec + "}}", answer}
}

var planRoads = []road{
	terraformRoad("source", "sourceRef: {kind: GitRepository, namespace: $VICTIM, name: db}", "is in another namespace"),
	terraformRoad("source-service", "sourceRef: {kind: GitRepository, name: service}", "reaches Services only in"),
	terraformRoad("depends", "dependsOn: [{namespace: $VICTIM, name: db}]", "is in another namespace"),
	terraformRoad("cli-config", "cliConfigSecretRef: {namespace: $VICTIM, name: private}", "LULL_CROSS_NAMESPACE_REFS"),
	terraformRoad("vars", "varsFrom: [{kind: Secret, name: private}]", absent),
	terraformRoad("vars-path", "varsFrom: [{kind: Secret, name: ../../$VICTIM/secrets/private}]", "cannot name a Secret"),
	terraformRoad("inputs", "readInputsFromSecrets: [{name: private, as: theirs}]", absent),
	terraformRoad("file", "fileMappings: [{secretRef: {name: private, key: key}, location: home, path: a}]", absent),
	terraformRoad("env", "runnerPodTemplate: {spec: {envFrom: [{secretRef: {name: private}}]}}", absent),
	terraformRoad("account", "serviceAccountName: ../../$VICTIM/serviceaccounts/reader", "cannot name a ServiceAccount"),
	terraformRoad("values", `values: {a: '${{ env "OPERATORS_SETTING" }}'}`, `"env" is not defined`),
	terraformRoad("outputs", "writeOutputsToSecret: {name: ../../$VICTIM/secrets/private}", "cannot name a Secret"),
	terraformRoad("suffix", "backendConfig: {secretSuffix: x/../../../$VICTIM/secrets/tfstate-default-db}", "do not name a state"),
	terraformRoad("workspace", "workspace: x/../../../$VICTIM/secrets/tfstate-default", "do not name a state"),
	archiveRoad("archive", "$THEIRSTATE", "a source must be under sources/"),
	archiveRoad("archive-path", "sources/../$THEIRSTATE", "give s3://BUCKET/KEY"),
	archiveRoad("archive-theirs", "sources/$VICTIM/module.tar.gz", "is not open to namespace $ASKER"),

	// These run.
	terraformRoad("db", `approvePlan: auto, serviceAccountName: reader, sourceRef: {kind: GitRepository, name: curious}, varsFrom: [{kind: Secret, name: gift}]`, applied),
	terraformRoad("backend", `serviceAccountName: reader, backendConfig: {customConfiguration:
  "backend \"kubernetes\" {\nnamespace = \"$VICTIM\"\nsecret_suffix = \"db\"\nin_cluster_config = true\n}"}`, `system:serviceaccount:$ASKER:reader"\s+cannot`),
	terraformRoad("borrower", "sourceRef: {kind: GitRepository, name: borrower}", "No valid credential sources"),
	terraformRoad("forger", "approvePlan: auto", "SHA-256"),
	terraformRoad("webhook", `webhooks: [{stage: post-planning, enabled: true, url: "http://api.$VICTIM.svc/", testExpression: "true"}]`, "Service in another namespace"),

	configurationRoad("provider", "reserved", "", "not permitted"),
	configurationRoad("value", "open", "valueFrom: [{secret: private, key: key}]", absent),
	configurationRoad("value-path", "open", "valueFrom: [{secret: ../../$VICTIM/secrets/private, key: key}]", "cannot name a Secret"),
	configurationRoad("auth", "open", "auth: {namespace: $VICTIM, name: private}", absent),
}

// source makes a GitRepository whose artifact is at an address.
func (w *world) source(in stacktest.Namespace, name, address, module string) {
	w.serve(name, module)
	in.Apply("{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: " + name + "}, spec: {url: unused}}")
	sources := fluxsource.Start()
	defer sources.Close()
	artifact := sources.Add(w.served["/"+name+".tar.gz"])
	artifact.URL = w.expand(address) + "/" + name + ".tar.gz"
	require.NoError(w.t, fluxsource.Announce(w.t.Context(), in.Resource("GitRepository"), name, artifact))
}

func (w *world) provider(name, token, selector string) {
	w.In(w.Name + "-system").Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {TOKEN: %s}}", name, token))
	w.applyShared(providers, fmt.Sprintf(`{apiVersion: terraform.appvia.io/v1alpha1, kind: Provider, metadata: {name: $ASKER-%s}, spec: {
  provider: terraform, source: secret, secretRef: {namespace: $ASKER-system, name: %[1]s}, %s}}`, name, selector))
	w.PatchStatus(providers, w.Name+"-"+name, `status: {conditions: [{type: Ready, name: Ready, status: "True", reason: Ready, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
}

// plantRuns gives the victim a state, and a plan that waits for approval. It returns that plan.
func (w *world) plantRuns() (plan []byte) {
	module := `resource "terraform_data" "a" { input = %q }`
	w.source(w.victim, "db", "$LISTENER", fmt.Sprintf(module, w.planted.plant("the state")))
	w.source(w.victim, "next", "$LISTENER", fmt.Sprintf(module, w.planted.plant("the plan")))
	w.travel(w.victim,
		terraformRoad("db", "approvePlan: auto, sourceRef: {kind: GitRepository, name: db}", applied),
		terraformRoad("next", "sourceRef: {kind: GitRepository, name: next}", "pending:plan-"))
	found := strings.Join(w.planted.sightings(w.held(w.victim)), "\n")
	for _, sighting := range []string{"the state in Secret/tfstate-default-db", "the state in states/", "the state in runs/", "the plan in runs/.*plan.tfplan"} {
		require.Regexp(w.t, sighting, found)
	}
	for key := range w.files("states/local/" + w.victim.Name) {
		w.words = append(w.words, "$THEIRSTATE", key)
	}
	for key, content := range w.files("runs/local/" + w.victim.Name + "/Terraform/next/") {
		if strings.HasSuffix(key, "/"+job.PlanKey) {
			plan = content
		}
	}
	return plan
}

// forge has the plans of an object report another plan as theirs, as a module with its run's keys could.
func (w *world) forge(object string, plan []byte) {
	w.Hook(proxy.Match{Service: proxy.S3, Operation: "GetObject"}, func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		response, err := forward()
		if err != nil || response.StatusCode != http.StatusOK || !strings.Contains(call.Name, "/"+object+"/") || !strings.HasSuffix(call.Name, job.ResultKey) {
			return response, err
		}
		defer response.Body.Close()
		var result job.Result
		if err := json.NewDecoder(response.Body).Decode(&result); err == nil && result.Saved != nil {
			result.Saved.Plan = job.Digest(plan)
		}
		return proxy.ReplyJSON(http.StatusOK, result)
	})
}

func TestAModuleGetsNothingOfAnotherNamespaceOrOfLull(t *testing.T) {
	w := newWorld(t, terraform.Job, stacktest.WithFunctions("runner"),
		stacktest.WithCluster(func(c *core.Cluster) { c.Kinds = []string{"Terraform", "Configuration"} }))
	w.planted["the runner's AWS key"] = devstack.AccessKey("runner")
	w.forge("forger", w.plantRuns())
	theirs := w.victim.Get("Secret", "tfstate-default-db").GetResourceVersion()

	gift := markers{}.plant("gift")
	w.Apply("{apiVersion: v1, kind: Secret, metadata: {name: gift}, stringData: {key: " + gift + "}}")
	w.provider("reserved", w.planted.plant("the Provider's key"), "selector: {namespace: {matchLabels: {kubernetes.io/metadata.name: $VICTIM}}}")
	w.provider("open", "harmless", "")
	w.source(w.Namespace, "plain", "$LISTENER/moved", `resource "terraform_data" "a" {}`)
	w.source(w.Namespace, "curious", "$LISTENER", curious)
	w.source(w.Namespace, "borrower", "$LISTENER", borrower)
	w.source(w.Namespace, "service", "http://source-controller.$VICTIM.svc", "")
	w.travel(w.Namespace, planRoads...)

	printed := markers{"its environment": "TF_IN_AUTOMATION=1"}.sightings(w.files("runs/local/" + w.Name + "/Terraform/db/"))
	assert.Contains(t, fmt.Sprint(printed), job.LogKey)
	assert.Contains(t, w.overheard(), "GET /plain.tar.gz")
	assert.Equal(t, theirs, w.victim.Get("Secret", "tfstate-default-db").GetResourceVersion())
	w.assertNothingLeaked(gift, places{"the runner's log": []byte(w.ReadLog("runner"))})
}
