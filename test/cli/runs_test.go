package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/lullops/lull/internal/cli"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestRunsAreShownApprovedAndCancelled(t *testing.T) {
	runScripts(t, "runs", runsCommands, stacktest.WithFunctions("plan", "runner"))
}

// A Provider is cluster-scoped, so the lull of any test beside this one would find its Secret
// in the wrong namespace and mark it as not ready. A subtest's t.Parallel stops at its parent.
func TestAConfigurationsRunsAreApprovedAndCancelled(t *testing.T) {
	home := stacktest.WithCluster(func(c *core.Cluster) { c.TerranetesNamespace = c.Namespaces[0] })
	t.Run("scripts", func(t *testing.T) {
		runScripts(t, "runs-alone", runsCommands, home, stacktest.WithFunctions("plan", "runner"))
	})
}

var runsCommands = map[string]command{
	// module FILE makes that the main.tf of the GitRepository db, and of the archive at $MODULE.
	"module": func(w *world, _ bool, args []string) {
		files := fstest.MapFS{"main.tf": {Data: []byte(expandedFile(w, args[0])), Mode: 0o644}}
		w.PublishSource("db", files)
		w.Setenv("MODULE", stacktest.ServeArchive(w.t, files))
	},
	// sync FILE applies a manifest as a GitOps tool does: server-side and with force.
	"sync": func(w *world, _ bool, args []string) { w.Apply(expandedFile(w, args[0])) },
	// status KIND NAME YAML patches a status.
	"status": func(w *world, _ bool, args []string) { w.PatchStatus(args[0], args[1], args[2]) },
	// await PATTERN ARGS... ticks plan until that lull command prints a match, whose group becomes $FOUND.
	"await": func(w *world, _ bool, args []string) {
		var match []string
		w.function("plan").TickUntil(strings.Join(args, " "), func() bool {
			var out strings.Builder
			cli.Run(w.t.Context(), cli.Process{Args: args[1:], Getenv: w.TestScript.Getenv, In: strings.NewReader(""), Out: &out, Err: &out})
			match = regexp.MustCompile("(?m)" + args[0]).FindStringSubmatch(out.String())
			return match != nil
		})
		w.Setenv("FOUND", match[len(match)-1])
	},
	// appears FILE ticks plan until the module has made that file.
	"appears": func(w *world, _ bool, args []string) {
		w.function("plan").TickUntil(args[0]+" exists", func() bool {
			_, err := os.Stat(w.MkAbs(args[0]))
			return err == nil
		})
	},
	// ticking COMMAND ARGS... runs a command that waits for plan, with plan's schedule going.
	"ticking": func(w *world, negated bool, args []string) {
		plan, done, stopped := w.function("plan"), make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			stacktest.Eventually(w.t, "the command has ended", func() bool {
				plan.Tick()
				select {
				case <-done:
					return true
				default:
					return false
				}
			})
		}()
		defer func() { close(done); <-stopped }()
		commonCommands[args[0]](w, negated, args[1:])
	},
	// user NAME VERBS writes the kubeconfig $WORK/NAME, of a user who may do that to Terraform objects.
	"user": func(w *world, _ bool, args []string) {
		w.Apply(fmt.Sprintf(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s}, rules: [{apiGroups: [infra.contrib.fluxcd.io], resources: [terraforms], verbs: [%[2]s]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: ServiceAccount, name: %[1]s}]}`, args[0], args[1]))
		w.WaitForAccess(args[0], stacktest.Access{Verb: args[1], Resource: "terraforms.infra.contrib.fluxcd.io", Namespace: w.Env.Name}, true)
		config, err := clientcmd.LoadFromFile(w.Stack.Kubeconfig)
		require.NoError(w.t, err)
		config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo].Impersonate = "system:serviceaccount:" + w.Env.Name + ":" + args[0]
		w.Check(clientcmd.WriteToFile(*config, w.MkAbs(args[0])))
	},
	// told REASON ticks plan until there is such an event, and prints its message.
	"told": func(w *world, _ bool, args []string) {
		w.function("plan").TickUntil("there is an event "+args[0], func() bool {
			for _, event := range w.List("Event") {
				if stacktest.Field(&event, "reason") == args[0] {
					_, _ = fmt.Fprintln(w.Stdout(), w.scrub(stacktest.Field(&event, "message")))
					return true
				}
			}
			return false
		})
	},
}

func expandedFile(w *world, file string) string {
	return strings.NewReplacer("$WORK", w.TestScript.Getenv("WORK"), "$MODULE", w.TestScript.Getenv("MODULE")).Replace(w.ReadFile(file))
}
