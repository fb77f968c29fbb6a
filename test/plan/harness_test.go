// Package plan_test runs the plan function and the runner as processes, with
// real OpenTofu and a real API server.
package plan_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/devstack/fluxsource"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const (
	name        = "db"
	stateSecret = "tfstate-default-db"
	stateLease  = "lock-tfstate-default-db"
)

// counted is a module that adds a line to a file each time it is really applied.
const counted = `
variable "scratch" {}
variable "word" { default = "one" }
resource "terraform_data" "counted" {
  triggers_replace = var.word
  provisioner "local-exec" {
    command = "echo ${var.word} >> ${var.scratch}/applies"
  }
}
output "word" { value = var.word }
output "list" { value = [1, 2] }
`

type harness struct {
	*stacktest.Env
	t       *testing.T
	sources *fluxsource.Server
	scratch string
}

// onLambda runs the runner as a function, whose results wake plan.
func onLambda(t *testing.T, options ...stacktest.Option) *harness {
	return newHarness(t, append(options, stacktest.WithFunctions("plan", "runner")))
}

// byHand runs the runner as a detached process, and delivers no event.
func byHand(t *testing.T, options ...stacktest.Option) *harness {
	tools := stacktest.Stack(t).Tools
	return newHarness(t, append(options, stacktest.WithFunctions("plan"), stacktest.WithRunnerCommand(),
		stacktest.WithSetting("LULL_TOFU", tools.Path("tofu")), stacktest.WithSetting("LULL_PROVIDER_MIRROR", tools.ProviderMirror())))
}

func newHarness(t *testing.T, options []stacktest.Option) *harness {
	t.Parallel()
	h := &harness{Env: stacktest.New(t, options...), t: t, sources: fluxsource.Start(), scratch: t.TempDir()}
	t.Cleanup(h.sources.Close)
	return h
}

func (h *harness) publish(module string) {
	h.PublishSource(name, fstest.MapFS{"main.tf": {Data: []byte(module), Mode: 0o644}})
}

// create applies the Terraform object, with more lines of spec if given.
func (h *harness) create(spec ...string) {
	h.Apply(fmt.Sprintf(`
apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata: {name: db}
spec:
  interval: 1h
  retryInterval: 1h
  approvePlan: auto
  sourceRef: {kind: GitRepository, name: db}
  vars: [{name: scratch, value: %q}]
  writeOutputsToSecret: {name: outputs}
  %s`, h.scratch, strings.Join(spec, "\n  ")))
}

func (h *harness) annotate(key, value string) {
	h.Patch("Terraform", name, fmt.Sprintf("metadata: {annotations: {%q: %q}}", key, value))
}

// invokeUntil invokes plan until something holds.
func (h *harness) invokeUntil(what string, done func() bool) {
	h.t.Helper()
	defer func() {
		if h.t.Failed() {
			h.t.Logf("Ready is %+v", h.condition("Ready"))
		}
	}()
	stacktest.Repeat(h.t, what, func() bool {
		h.Run("plan")
		return done()
	})
}

// until invokes plan until Ready has a reason for the current generation.
func (h *harness) until(reason string) metav1.Condition {
	h.t.Helper()
	h.invokeUntil("Ready has reason "+reason, func() bool {
		object := h.Get("Terraform", name)
		ready := stacktest.Condition(object, "Ready")
		return ready.Reason == reason && ready.ObservedGeneration == object.GetGeneration()
	})
	return h.condition("Ready")
}

func (h *harness) condition(kind string) metav1.Condition {
	return stacktest.Condition(h.Find("Terraform", name), kind)
}

func (h *harness) status(path ...string) string {
	return stacktest.Field(h.Get("Terraform", name), append([]string{"status"}, path...)...)
}

func (h *harness) scratchFile(file string) string {
	data, _ := os.ReadFile(filepath.Join(h.scratch, file))
	return strings.TrimSpace(string(data))
}

func (h *harness) applies() []string { return strings.Fields(h.scratchFile("applies")) }

func (h *harness) lockHolder() string {
	return stacktest.Field(h.Find("Lease", stateLease), "spec", "holderIdentity")
}

func (h *harness) state() string {
	unzipped, err := gzip.NewReader(strings.NewReader(h.SecretData(stateSecret)["tfstate"]))
	require.NoError(h.t, err)
	state, err := io.ReadAll(unzipped)
	require.NoError(h.t, err)
	return string(state)
}

// runs counts the runs that were given access to the bucket.
func (h *harness) runs() int { return len(h.Calls(proxy.Match{Service: proxy.STS})) }

func ready(object *unstructured.Unstructured) bool {
	return stacktest.Condition(object, "Ready").Status == metav1.ConditionTrue
}
