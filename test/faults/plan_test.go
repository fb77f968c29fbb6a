package faults_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	terranetes "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/terraform"
)

// module adds a line to a file each time that its resource is really created or destroyed.
var module = fstest.MapFS{"main.tf": {Mode: 0o644, Data: []byte(`
variable "deeds" {}
variable "word" {}
resource "terraform_data" "counted" {
  input            = { word = var.word, deeds = var.deeds }
  triggers_replace = var.word
  provisioner "local-exec" {
    command = "echo +${var.word} >> ${var.deeds}"
  }
  provisioner "local-exec" {
    when    = destroy
    command = "echo -${self.input.word} >> ${self.input.deeds}"
  }
}
output "WORD" { value = var.word }
`)}}

// deeds is the file that module writes.
type deeds string

func (w *world) newDeeds() deeds { return deeds(filepath.Join(w.t.TempDir(), "deeds")) }

func (d deeds) read() []string {
	text, _ := os.ReadFile(string(d))
	return strings.Fields(string(text))
}

// stateWord gives the output in a state's Secret.
func stateWord(secret *unstructured.Unstructured) string {
	var state struct {
		Outputs map[string]struct{ Value string }
	}
	if unzipped, err := gzip.NewReader(strings.NewReader(secretValue("tfstate")(secret))); err != nil || json.NewDecoder(unzipped).Decode(&state) != nil {
		return "(unreadable)"
	}
	return "word=" + state.Outputs["WORD"].Value
}

var runID = regexp.MustCompile(`\d{8}T\d{6}Z-\w{10}`)

// checkRuns holds for both kinds, whose stories apply the words one and two and then destroy.
func (w *world) checkRuns(done deeds, state string) {
	assert.Equal(w.t, []string{"+one", "-one", "+two", "-two"}, done.read())
	without := func(values []string) []string {
		return slices.DeleteFunc(values, func(value string) bool { return value == deleted })
	}
	assert.Equal(w.t, []string{"word=one", "word=two", "word="}, without(w.values("secrets", state, stateWord)))
	assert.Equal(w.t, []string{"one", "two"}, without(w.values("secrets", "outputs", secretValue("WORD"))))

	recorded := map[string]bool{}
	for _, call := range w.Calls(proxy.Match{Writes: true}) {
		for _, id := range runID.FindAllString(string(call.Body), -1) {
			recorded[id] = recorded[id] || call.Service == proxy.DynamoDB
			assert.True(w.t, recorded[id], "run %s was not on record before %s", id, call)
		}
	}
	assert.NotEmpty(w.t, recorded)
}

var terraforms = scenario{name: "Terraform", job: terraform.Job, kinds: []string{"Terraform"}, functions: []string{"runner"}, tell: func(w *world) story {
	done := w.newDeeds()
	w.PublishSource("db", module)
	declare := func(word, approval string) {
		w.Apply(fmt.Sprintf(`{apiVersion: infra.contrib.fluxcd.io/v1alpha2, kind: Terraform, metadata: {name: db}, spec: {
  interval: 1h, retryInterval: 1s, approvePlan: %q, destroyResourcesOnDeletion: true, sourceRef: {kind: GitRepository, name: db},
  vars: [{name: deeds, value: %q}, {name: word, value: %s}], writeOutputsToSecret: {name: outputs}}}`, approval, done, word))
	}
	pending := func() string { return stacktest.Field(w.Get("Terraform", "db"), "status", "plan", "pending") }
	isApplied := func(word string) func() bool {
		return func() bool {
			return w.SecretData("outputs")["WORD"] == word && w.is("Terraform", "db", "Ready", "True")
		}
	}
	return story{
		steps: []step{
			{name: "plan", act: func() { declare("one", "") }, done: func() bool { return pending() != "" }},
			{name: "approve", done: isApplied("one"), act: func() {
				assert.Empty(w.t, done.read(), "nothing is approved yet")
				declare("one", pending())
			}},
			{name: "change", act: func() { declare("two", "auto") }, done: isApplied("two")},
			{name: "destroy", removes: true, act: func() { w.Delete("Terraform", "db") }, done: w.isGone("Terraform", "db")},
		},
		check: func() {
			w.checkRuns(done, "tfstate-default-db")
			assert.Empty(w.t, stacktest.Field(w.Find("Lease", "lock-tfstate-default-db"), "spec", "holderIdentity"))
		},
	}
}}

var configurations = scenario{name: "Configuration", job: terraform.Job, kinds: []string{"Configuration", "Provider"}, functions: []string{"runner"}, tell: func(w *world) story {
	const kind, provider = "Configuration." + terranetes.Group, "Provider." + terranetes.Group
	moduleURL := stacktest.ServeArchive(w.t, module)
	home, done, state := w.other(), w.newDeeds(), ""
	declare := func(word string, auto bool) {
		state = "tfstate-default-" + string(w.Apply(fmt.Sprintf(`{apiVersion: terraform.appvia.io/v1alpha1, kind: Configuration, metadata: {name: db}, spec: {
  module: %q, providerRef: {name: $NAMESPACE}, enableAutoApproval: %t,
  variables: {deeds: %q, word: %s}, writeConnectionSecretToRef: {name: outputs}}}`, moduleURL, auto, done, word))[0].GetUID())
	}
	isApplied := func(word string) func() bool {
		return func() bool { return w.SecretData("outputs")["WORD"] == word && w.is(kind, "db", "Ready", "True") }
	}
	return story{
		steps: []step{
			{name: "provide without credentials", done: func() bool { return w.is(provider, w.Name, "Ready", "False") }, act: func() {
				w.applyShared(provider, `{apiVersion: terraform.appvia.io/v1alpha1, kind: Provider, metadata: {name: $NAMESPACE},
  spec: {provider: terraform, source: secret, secretRef: {name: credentials, namespace: $NAMESPACE-other}}}`)
			}},
			{name: "plan", act: func() {
				home.Apply("{apiVersion: v1, kind: Secret, metadata: {name: credentials}, stringData: {CLOUD_TOKEN: provider-token}}")
				declare("one", false)
			}, done: func() bool {
				return stacktest.Condition(w.Get(kind, "db"), terranetes.ConditionTerraformApply).Reason == terranetes.ReasonActionRequired
			}},
			{name: "approve", done: isApplied("one"), act: func() {
				assert.Empty(w.t, done.read(), "nothing is approved yet")
				w.Patch(kind, "db", fmt.Sprintf(`metadata: {annotations: {%q: "true"}}`, terranetes.AnnotationApply))
			}},
			{name: "change", act: func() { declare("two", true) }, done: isApplied("two")},
			{name: "destroy", removes: true, act: func() { w.Delete(kind, "db") }, done: w.isGone(kind, "db")},
			{name: "delete the Provider", act: func() { w.Delete(provider, w.Name) }, done: w.isGone(provider, w.Name)},
		},
		check: func() {
			w.checkRuns(done, state)
			assert.Equal(w.t, []string{"False", "True"}, w.values("providers", w.Name, readiness))
			assert.Empty(w.t, stacktest.Field(home.Find("Lease", "lock-"+state), "spec", "holderIdentity"))
		},
	}
}}

var unserved = []string{"Revision", "Plan", "CloudResource"}

// The one effect on these kinds is an event, which may be repeated.
var unservedKinds = scenario{name: "unserved kinds", job: terraform.Job, kinds: unserved, tell: func(w *world) story {
	each := func(do func(kind string)) func() {
		return func() {
			for _, kind := range unserved {
				do(kind)
			}
		}
	}
	reported := func() []string {
		return slices.Compact(slices.Sorted(slices.Values(w.created("events", field("involvedObject", "kind")))))
	}
	return story{
		steps: []step{
			{name: "create", done: func() bool { return len(reported()) == len(unserved) }, act: each(func(kind string) {
				w.Apply(stacktest.StandIn(terranetes.Group, "v1alpha1", kind, "Namespaced"))
				w.Apply("{apiVersion: terraform.appvia.io/v1alpha1, kind: " + kind + ", metadata: {name: db}}")
			})},
			{name: "delete", removes: true, done: w.isGone("Plan."+terranetes.Group, "db"), act: each(func(kind string) { w.Delete(kind+"."+terranetes.Group, "db") })},
		},
		check: func() {
			assert.ElementsMatch(w.t, unserved, reported())
			assert.False(w.t, slices.ContainsFunc(w.all(), func(v version) bool { return v.resource != "events" }), "the objects are left alone")
		},
	}
}}
