package upheaval_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/secrets"
	"github.com/lullops/lull/internal/terraform"
)

const (
	configuration   = "Configuration.terraform.appvia.io"
	annotationApply = "terraform.appvia.io/apply"
)

// module writes a line to a file, which no restore reaches, for each thing that it really does.
var module = fstest.MapFS{"main.tf": {Mode: 0o644, Data: []byte(`
variable "deeds" {}
variable "what" {}
resource "terraform_data" "counted" {
  input            = { deeds = var.deeds, what = var.what }
  triggers_replace = var.what
  provisioner "local-exec" {
    command = "echo create ${var.what} >> ${var.deeds}"
  }
  provisioner "local-exec" {
    when    = destroy
    command = "echo destroy ${self.input.what} >> ${self.input.deeds}"
  }
}`)}}

// world is a lull with all three functions, and a module for both Terraform kinds.
type world struct {
	*harness
	scratch, moduleURL string
}

func newWorld(t *testing.T) *world {
	home := stacktest.WithCluster(func(c *core.Cluster) {
		c.TerranetesNamespace = c.Namespaces[0]
		c.Kinds = []string{"Runnable", "Stack", "Terraform", "Configuration", "ExternalSecret"}
	})
	w := &world{scratch: t.TempDir(), moduleURL: stacktest.ServeArchive(t, module)}
	w.harness = newHarness(t, []job.Job{terraform.Job, secrets.Job}, home, stacktest.WithFunctions("runner"))

	w.PublishSource("module", module)
	w.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: credentials}, stringData: {CLOUD_TOKEN: token}}
---
{apiVersion: terraform.appvia.io/v1alpha1, kind: Provider, metadata: {name: $NAMESPACE},
  spec: {provider: terraform, source: secret, secretRef: {name: credentials, namespace: $NAMESPACE}}}`)
	w.PatchStatus("Provider.terraform.appvia.io", w.Name,
		`status: {conditions: [{type: Ready, name: Provider Ready, status: "True", reason: Ready, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
	return w
}

func (w *world) terraform(name, word string, spec ...string) {
	w.Apply(fmt.Sprintf(`{apiVersion: infra.contrib.fluxcd.io/v1alpha2, kind: Terraform, metadata: {name: %s}, spec: {interval: 1h, retryInterval: 1s,
  sourceRef: {kind: GitRepository, name: module}, vars: [{name: deeds, value: %q}, {name: what, value: "%[1]s %[3]s"}], %s}}`,
		name, filepath.Join(w.scratch, "deeds"), word, strings.Join(spec, ", ")))
}

func (w *world) configuration(name, word, annotations string) {
	w.Apply(fmt.Sprintf(`{apiVersion: terraform.appvia.io/v1alpha1, kind: Configuration, metadata: {name: %s, annotations: {%s}},
  spec: {module: %q, providerRef: {name: $NAMESPACE}, variables: {deeds: %q, what: "%[1]s %[5]s"}}}`,
		name, annotations, w.moduleURL, filepath.Join(w.scratch, "deeds"), word))
}

func (w *world) approveTerraform(name string) {
	pending := stacktest.Field(w.Get("Terraform", name), "status", "plan", "pending")
	require.NotEmpty(w.t, pending)
	w.Patch("Terraform", name, fmt.Sprintf("spec: {approvePlan: %q}", pending))
}

func (w *world) approveConfiguration(name string) {
	w.Patch(configuration, name, `metadata: {annotations: {`+annotationApply+`: "true"}}`)
}

// deeds lists all that has been stamped, applied and destroyed.
func (w *world) deeds() []string {
	text, _ := os.ReadFile(filepath.Join(w.scratch, "deeds"))
	return append(w.runs(), strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })...)
}

func applied(name string) showing {
	return showing{"Terraform", name, "Ready", "TerraformAppliedSucceed"}
}

func planned(name string) showing {
	return showing{"Terraform", name, "Ready", "TerraformPlannedWithChanges"}
}

func asking(name string) showing {
	return showing{configuration, name, "TerraformApply", "ActionRequired"}
}

func configured(name string) showing { return showing{configuration, name, "Ready", "Ready"} }
