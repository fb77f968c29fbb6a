package plan_test

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/cli"
	"github.com/lullops/lull/internal/devstack/fluxsource"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
)

// callsOfACopy are those to the Lease and the Secrets by which a state of one Secret becomes one of
// two. The last but one writes the first Secret, and the one before that the second.
const callsOfACopy = 9

const oversized = `resource "terraform_data" "big" {
  triggers_replace = [for i in range(20) : join("", [for j in range(1000) : base64sha512("${i}/${j}")])]
}`

// intrusion is a person who forces the lock open and applies, before one of the calls of a copy.
type intrusion struct {
	call          int
	chunked, kill bool
}

func (i intrusion) String() string {
	return fmt.Sprintf("call %d chunked %t killed %t", i.call, i.chunked, i.kill)
}

func TestAPersonWhoAppliesDuringTheCopyOfAChunkedStateLosesNothing(t *testing.T) {
	t.Parallel()
	cases := []intrusion{{call: callsOfACopy - 1, kill: true}}
	if soak.Long() {
		cases = nil
		for n := range 4 * callsOfACopy {
			// OpenTofu cannot read the state once the copy is complete.
			if i := (intrusion{1 + n/4, n&1 == 0, n&2 == 0}); i.chunked || i.call < callsOfACopy {
				cases = append(cases, i)
			}
		}
	}
	soak.Cases(t, 1, cases, func(t *testing.T, person intrusion, _ *mathrand.Rand) {
		env := stacktest.New(t, stacktest.WithFunctions("plan", "runner"))
		h := &harness{Env: env, t: t, sources: fluxsource.Start(), scratch: t.TempDir()}
		t.Cleanup(h.sources.Close)
		h.publish(counted)
		h.create()
		h.until(applied)
		base := h.state()

		gate := h.holdCopyFrom(person.call)
		h.publish(counted + oversized)
		h.RunUntilHeld("plan", gate)
		if person.kill {
			h.Crash("plan")
		}
		if person.chunked {
			h.applyAsTerraform(base)
		} else {
			output, err := h.tofu(counted, "force-unlock", "-force", h.lockHolder())
			require.NoError(t, err, output)
			output, err = h.tofu(counted+`output "by_hand" { value = 1 }`, "apply", "-auto-approve")
			require.NoError(t, err, output)
		}
		theirs := h.readState()
		require.Contains(t, theirs, "by_hand")
		if gate.Open(); person.kill {
			h.EndLeases()
		}

		message := h.until("StateUntrusted").Message
		require.Contains(t, message, "changed by someone else during an apply")
		require.EqualValues(t, "True", h.condition("Stalled").Status)
		require.Equal(t, digest(theirs), digest(h.readState()), "the person's state was changed")
		version := regexp.MustCompile(`([^/]+)\.tfstate`).FindStringSubmatch(message)[1]
		require.Contains(t, h.lull("state", "pull", "terraform/db", version), `"name":"big"`)

		restored := h.lull("state", "restore", "terraform/db", version, "--yes")
		replaced := regexp.MustCompile(`\S+-replaced`).FindString(restored)
		require.Equal(t, digest(theirs), digest(h.lull("state", "pull", "terraform/db", replaced)), "the person's state was not kept")
		h.until("NoDrift")
		require.Equal(t, []string{"one"}, h.applies())
	})
}

// holdCopyFrom holds the nth call to the state or its lock that follows the archiving of an
// apply's state, and all later ones.
func (h *harness) holdCopyFrom(n int) *proxy.Gate {
	gate := proxy.NewGate()
	h.t.Cleanup(gate.Open)
	var archived atomic.Bool
	var calls atomic.Int64
	h.Proxy.Hook(func(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
		ofState := strings.Contains(call.Name, stateSecret) || call.Resource == "secrets" && call.Operation == "create"
		switch {
		case call.Service == proxy.S3 && call.Writes && strings.HasPrefix(call.Name, "states/"):
			archived.Store(true)
		case archived.Load() && call.Service == proxy.Kubernetes && ofState && calls.Add(1) >= int64(n):
			return gate.HoldCall(call, forward)
		}
		return forward()
	})
	return gate
}

// applyAsTerraform frees the lock, and writes a later state in two Secrets, the first one first.
func (h *harness) applyAsTerraform(base string) {
	h.Patch("Lease", stateLease, "spec: {holderIdentity: null}")
	var state map[string]any
	require.NoError(h.t, json.Unmarshal([]byte(base), &state))
	noise := make([]byte, 1<<20+1<<16)
	_, _ = rand.Read(noise)
	state["serial"], state["outputs"] = 100, map[string]any{"by_hand": map[string]any{"type": "string", "value": noise}}
	encoded, err := json.Marshal(state)
	require.NoError(h.t, err)
	chunks, err := kubestate.Split(encoded)
	require.NoError(h.t, err)
	for n, secret := range []string{stateSecret, stateSecret + "-part-1"} {
		h.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {tfstate: %q}}`, secret, base64.StdEncoding.EncodeToString(chunks[n])))
	}
}

// readState joins the state's Secrets. It cannot use the command, whose calls the gate would hold too.
func (h *harness) readState() string {
	state, err := kubestate.Join([]byte(h.SecretData(stateSecret)["tfstate"] + h.SecretData(stateSecret + "-part-1")["tfstate"]))
	require.NoError(h.t, err)
	return string(state)
}

// lull runs the command as the cluster's administrator, and returns what it prints.
func (h *harness) lull(args ...string) string {
	h.t.Helper()
	getenv := func(name string) string {
		if name == "KUBECONFIG" {
			return h.Stack.Kubeconfig
		}
		return h.Getenv(name)
	}
	var out, problems strings.Builder
	code := cli.Run(h.t.Context(), cli.Process{Args: append(args, "-n", h.Name), Getenv: getenv, In: strings.NewReader(""), Out: &out, Err: &problems})
	require.Zero(h.t, code, problems.String())
	return out.String()
}

// digest stands for a state, which is too long to print.
func digest(state string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(state))) }
