package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestRehearsingAMove(t *testing.T) {
	runScripts(t, "rehearse", rehearseCommands, stacktest.WithFunctions("stamp", "plan", "sync", "runner"))
}

var rehearseCommands = map[string]command{
	// source NAME FILE publishes a GitRepository's module.
	"source": func(w *world, _ bool, args []string) {
		w.PublishSource(args[0], fstest.MapFS{"main.tf": {Data: []byte(w.ReadFile(args[1])), Mode: 0o644}})
	},
	// state NAME FILE stores a Terraform object's state as tofu would.
	"state": func(w *world, _ bool, args []string) {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, _ = io.WriteString(zipper, w.ReadFile(args[1]))
		require.NoError(w.t, zipper.Close())
		w.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, data: {tfstate: %q}, metadata: {name: tfstate-default-%s,
  labels: {tfstate: "true", tfstateSecretSuffix: %[2]s, tfstateWorkspace: default, app.kubernetes.io/managed-by: terraform}}}`,
			base64.StdEncoding.EncodeToString(packed.Bytes()), args[0]))
	},
	// status KIND NAME YAML writes what the old controller would have.
	"status": func(w *world, _ bool, args []string) { w.PatchStatus(args[0], args[1], args[2]) },
	// run RUNNABLE WORD creates a run as Cartographer would have.
	"run": func(w *world, _ bool, args []string) {
		w.Apply(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, data: {word: %s}, metadata: {name: run-of-%s, generateName: run-,
  labels: {carto.run/runnable-name: %[2]s, carto.run/run-template-name: $NAMESPACE},
  ownerReferences: [{apiVersion: carto.run/v1alpha1, kind: Runnable, name: %[2]s, controller: true, uid: %q}]}}`,
			args[1], args[0], w.Get("Runnable", args[0]).GetUID()))
	},
	// unserve leaves lull with no namespace, and starts the record of calls anew.
	"unserve": func(w *world, _ bool, _ []string) {
		table := dynamo.New(w.DynamoDB, w.Env.Getenv("LULL_TABLE"))
		clusters, err := table.Clusters(w.t.Context())
		require.NoError(w.t, err)
		clusters[0].Release(w.Env.Name)
		require.NoError(w.t, table.PutCluster(w.t.Context(), clusters[0]))
		w.ResetCalls()
	},
	// writes prints each sort of write that was made. To the proxy, a TokenRequest is none.
	"writes": func(w *world, _ bool, _ []string) {
		var sorts []string
		for _, call := range w.Calls(proxy.Match{Writes: true}) {
			switch call.Service {
			case proxy.S3:
				sorts = append(sorts, "s3 "+strings.SplitAfter(call.Name, "/")[0])
			case proxy.Kubernetes:
				sorts = append(sorts, "kubernetes "+call.Operation+" "+call.Resource)
			case proxy.Lambda, proxy.STS: // They start a runner, and store nothing.
			default:
				sorts = append(sorts, call.String())
			}
		}
		slices.Sort(sorts)
		_, _ = fmt.Fprintln(w.Stdout(), strings.Join(slices.Compact(sorts), "\n"))
	},
	// logs prints what the functions have logged.
	"logs": func(w *world, _ bool, _ []string) {
		for _, function := range []string{"stamp", "plan", "sync", "runner"} {
			_, _ = io.WriteString(w.Stdout(), w.ReadLog(function))
		}
	},
}
