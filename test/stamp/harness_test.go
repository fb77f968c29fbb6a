// Package stamp_test runs the stamp function against a real API server.
package stamp_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/stamp"
)

func TestMain(m *testing.M) { stacktest.MainParallel(m, 6) }

const taskKind = "Task.test.run"

var standIns = stacktest.StandIn("test.run", "v1", "Task", "Namespaced") +
	stacktest.StandIn("test.run", "v1", "Region", "Cluster") +
	stacktest.StandIn("test.run", "v1alpha1", "Test", "Namespaced") +
	stacktest.StandIn("tekton.dev", "v1", "PipelineRun", "Namespaced") +
	stacktest.StandIn("tekton.dev", "v1beta1", "TaskRun", "Namespaced") +
	stacktest.StandIn("tekton.dev", "v1beta1", "Task", "Namespaced") +
	stacktest.StandIn("tekton.dev", "v1", "Pipeline", "Namespaced")

const account = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: stamper}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: stamper}
rules:
  - apiGroups: ["", batch, test.run, tekton.dev]
    resources: [tasks, tests, taskruns, jobs, pods, configmaps, secrets, resourcequotas]
    verbs: [list, create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: stamper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: stamper}
subjects: [{kind: ServiceAccount, name: stamper, namespace: $NAMESPACE}]`

const task = `{apiVersion: test.run/v1, kind: Task, metadata: {generateName: task-}, spec: {word: "$(runnable.spec.inputs.word)$"}}`

var (
	installCRD sync.Once
	createTask = proxy.Match{Operation: "create", Resource: "tasks"}
)

// harness has a template of Tasks and an account that may create them.
type harness struct {
	*stacktest.Env
	*apptest.Function
	t *testing.T
	// runnable is the name of the Runnable that the methods are about.
	runnable string
}

func newHarness(t *testing.T, options ...stacktest.Option) *harness {
	t.Parallel()
	return deploy(t, options...)
}

func deploy(t *testing.T, options ...stacktest.Option) *harness {
	env := stacktest.New(t, options...)
	installCRD.Do(func() {
		env.Apply(standIns)
		env.LetStampWatch("tasks.test.run", "tests.test.run", "regions.test.run", "secrets")
	})
	h := &harness{Env: env, Function: apptest.New(t, env, stamp.Job), t: t, runnable: "r"}
	h.Apply(account)
	h.waitForRight("create", true)
	h.template(task)
	return h
}

// waitForRight waits until the API server has taken up a change to what the account may do with Tasks.
func (h *harness) waitForRight(verb string, allowed bool) {
	h.WaitForAccess("stamper", stacktest.Access{Verb: verb, Resource: "tasks.test.run", Namespace: h.Name}, allowed)
}

func (h *harness) template(object string) {
	h.Apply(fmt.Sprintf(`{apiVersion: carto.run/v1alpha1, kind: ClusterRunTemplate, metadata: {name: $NAMESPACE},
  spec: {outputs: {result: status.result}, template: %s}}`, object))
}

func (h *harness) outputs(paths string) {
	h.Patch("ClusterRunTemplate", h.Name, "spec: {outputs: "+paths+"}")
}

// ask creates the Runnable or changes its input.
func (h *harness) ask(word string) {
	h.Apply(fmt.Sprintf(`{apiVersion: carto.run/v1alpha1, kind: Runnable, metadata: {name: %s},
  spec: {serviceAccountName: stamper, runTemplateRef: {name: $NAMESPACE}, inputs: {word: %q}}}`, h.runnable, word))
}

func (h *harness) edit(patch string) *unstructured.Unstructured {
	return h.Patch("Runnable", h.runnable, patch)
}

// stamp asks for a word, and returns the name of the newest run once that has been seen to.
func (h *harness) stamp(word string) string {
	h.t.Helper()
	h.ask(word)
	h.until("RunTemplateReady", "True", "Ready")
	runs := h.runs()
	require.NotEmpty(h.t, runs)
	return runs[len(runs)-1].GetName()
}

// until ticks until a condition is as given for the present spec, and returns its message.
func (h *harness) until(condition string, status metav1.ConditionStatus, reason string) string {
	h.t.Helper()
	var found metav1.Condition
	defer func() {
		if h.t.Failed() {
			h.t.Logf("the condition is %+v", found)
		}
	}()
	h.TickUntil(fmt.Sprintf("%s is %s, %s", condition, status, reason), func() bool {
		object := h.Get("Runnable", h.runnable)
		found = stacktest.Condition(object, condition)
		return found.Status == status && found.Reason == reason && isObserved(object)
	})
	return found.Message
}

func isObserved(object *unstructured.Unstructured) bool {
	return stacktest.Field(object, "status", "observedGeneration") == stacktest.Field(object, "metadata", "generation")
}

// again has the Runnable reconciled although nothing has changed.
func (h *harness) again() {
	h.Invoke(h.wake())
	h.Settle()
}

func (h *harness) wake() string {
	return fmt.Sprintf(`{"wake":["local/%s/Runnable/%s"]}`, h.Name, h.runnable)
}

// runs returns the Tasks in the order of their stamping.
func (h *harness) runs() []unstructured.Unstructured {
	sequence := func(run unstructured.Unstructured) int {
		n, _ := strconv.Atoi(run.GetAnnotations()["lull.dev/sequence"])
		return n
	}
	runs := h.List(taskKind, "carto.run/runnable-name=r")
	slices.SortFunc(runs, func(a, b unstructured.Unstructured) int { return cmp.Compare(sequence(a), sequence(b)) })
	return runs
}

func (h *harness) words() (words []string) {
	for _, run := range h.runs() {
		words = append(words, stacktest.Field(&run, "spec", "word"))
	}
	return words
}

func (h *harness) finish(run, status, result string) {
	h.PatchStatus(taskKind, run, fmt.Sprintf("status: {result: %q, conditions: [{type: Succeeded, status: %q, message: %q}]}", result, status, result))
}

func (h *harness) output() string {
	return stacktest.Field(h.Get("Runnable", h.runnable), "status", "outputs", "result")
}

func (h *harness) events(reason string) (messages []string) {
	for _, event := range h.List("events") {
		if stacktest.Field(&event, "reason") == reason {
			messages = append(messages, stacktest.Field(&event, "message")+stacktest.Field(&event, "note"))
		}
	}
	return messages
}

// stored returns all that is in the table, as text.
func (h *harness) stored() string {
	scan, err := h.DynamoDB.Scan(h.t.Context(), &dynamodb.ScanInput{TableName: &h.Table})
	require.NoError(h.t, err)
	var text strings.Builder
	var write func(types.AttributeValue)
	write = func(value types.AttributeValue) {
		switch value := value.(type) {
		case *types.AttributeValueMemberM:
			for name, field := range value.Value {
				text.WriteString(name)
				write(field)
			}
		case *types.AttributeValueMemberB:
			text.Write(value.Value)
		default:
			fmt.Fprint(&text, value)
		}
	}
	for _, item := range scan.Items {
		write(&types.AttributeValueMemberM{Value: item})
	}
	return text.String()
}

// forget deletes all that is in the table but the cluster's record.
func (h *harness) forget() {
	ctx := h.t.Context()
	table, err := h.DynamoDB.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &h.Table})
	require.NoError(h.t, err)
	scan, err := h.DynamoDB.Scan(ctx, &dynamodb.ScanInput{TableName: &h.Table})
	require.NoError(h.t, err)
	forgotten := 0
	for _, item := range scan.Items {
		key, text := map[string]types.AttributeValue{}, ""
		for _, part := range table.Table.KeySchema {
			key[*part.AttributeName] = item[*part.AttributeName]
			text += item[*part.AttributeName].(*types.AttributeValueMemberS).Value
		}
		if strings.Contains(text, "stamp") {
			_, err := h.DynamoDB.DeleteItem(ctx, &dynamodb.DeleteItemInput{TableName: &h.Table, Key: key})
			require.NoError(h.t, err)
			forgotten++
		}
	}
	require.NotZero(h.t, forgotten)
}
