// Package stack_test runs Stacks against a real API server.
package stack_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	api "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/stamp"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// harness has one Stack, named s.
type harness struct {
	*stacktest.Env
	*apptest.Function
	t       *testing.T
	preview bool
}

func newHarness(t *testing.T) *harness {
	t.Parallel()
	return deploy(t)
}

func deploy(t *testing.T) *harness {
	env := stacktest.New(t)
	h := &harness{Env: env, Function: apptest.New(t, env, stamp.Job), t: t}
	h.Empower("deployer")
	h.LetStampWatch("secrets")
	return h
}

// node writes a node whose object has the same name. The options end with a comma.
func node(name, options, kind, body string) string {
	version := map[string]string{"Job": "batch/v1", "Runnable": "carto.run/v1alpha1"}[kind]
	if version == "" {
		version = "v1"
	}
	return fmt.Sprintf("{name: %s, %s template: {apiVersion: %s, kind: %s, metadata: {name: %[1]s}, %[5]s}}", name, options, version, kind, body)
}

func configMap(name, options, value string) string {
	return node(name, options, "ConfigMap", fmt.Sprintf("data: {v: %q}", value))
}

func frozen(name, options, value string) string {
	return node(name, options, "ConfigMap", fmt.Sprintf("immutable: true, data: {v: %q}", value))
}

func job(name, options, spec, image string) string {
	return node(name, options, "Job", fmt.Sprintf("spec: {%s template: {spec: {restartPolicy: Never, containers: [{name: c, image: %q}]}}}", spec, image))
}

const replaceable = "replace: OnImmutableChange,"

// declare sets the Stack's nodes, and forgets the calls so far.
func (h *harness) declare(nodes ...string) {
	h.t.Helper()
	h.ResetCalls()
	h.Apply(fmt.Sprintf("{apiVersion: lull.dev/v1alpha1, kind: Stack, metadata: {name: s}, spec: {serviceAccountName: deployer, preview: %t, resources: [%s]}}",
		h.preview, strings.Join(nodes, ",\n ")))
}

func (h *harness) stack() (stack api.Stack) {
	encoded, err := h.Get("Stack", "s").MarshalJSON()
	require.NoError(h.t, err)
	require.NoError(h.t, kjson.Unmarshal(encoded, &stack))
	return stack
}

// until ticks until a condition of the present spec is true for a reason, and returns its message.
func (h *harness) until(condition, reason string) string {
	h.t.Helper()
	var found metav1.Condition
	reached := false
	defer func() {
		if !reached {
			h.t.Logf("the status is %+v", h.Get("Stack", "s").Object["status"])
		}
	}()
	h.TickUntil(condition+" is true because of "+reason, func() bool {
		stack := h.Get("Stack", "s")
		found = stacktest.Condition(stack, condition)
		return found.Status == metav1.ConditionTrue && found.Reason == reason && found.ObservedGeneration == stack.GetGeneration()
	})
	reached = true
	return found.Message
}

func (h *harness) ready() { h.t.Helper(); h.until("Ready", "Ready") }

func (h *harness) untilGone() {
	h.t.Helper()
	h.TickUntil("the Stack is gone", func() bool { return h.Find("Stack", "s") == nil })
}

// again has the Stack reconciled although nothing has changed.
func (h *harness) again() {
	summary := h.Invoke(fmt.Sprintf(`{"wake": ["local/%s/Stack/s"]}`, h.Name))
	require.NotZero(h.t, summary.Worked)
}

func (h *harness) uid(kind, name string) string { return string(h.Get(kind, name).GetUID()) }

func (h *harness) value(name string) string {
	return stacktest.Field(h.Get("ConfigMap", name), "data", "v")
}

// changes lists the creates, applies and deletes of children since the last declare.
func (h *harness) changes() (changes []string) {
	for _, call := range h.Calls(proxy.Match{Service: proxy.Kubernetes, Writes: true}) {
		var sent metav1.PartialObjectMetadata
		switch {
		case call.Resource == "events" || strings.HasPrefix(call.Resource, "stacks"):
		case call.Operation == "create":
			require.NoError(h.t, kjson.Unmarshal(call.Body, &sent))
			changes = append(changes, "create "+sent.Name)
		case call.Operation == "delete":
			changes = append(changes, "delete "+call.Name)
		case strings.Contains(call.Request.Header.Get("Content-Type"), "apply"):
			changes = append(changes, "update "+call.Name)
		}
	}
	return changes
}

func (h *harness) journalWrites() []proxy.Call {
	return slices.DeleteFunc(h.Calls(proxy.Match{Service: proxy.DynamoDB, Writes: true}), func(call proxy.Call) bool {
		return !strings.Contains(string(call.Body), "journals/")
	})
}

// once applies a hook to the first real write of a sort.
func (h *harness) once(operation string, hook proxy.Hook) {
	h.Hook(proxy.Match{Operation: operation, Resource: "configmaps", Writes: true}, proxy.Once(hook))
}

func cutOff(proxy.Call, proxy.Forward) (*http.Response, error) { return nil, http.ErrAbortHandler }

// finishJob plays the kubelet for the Pod of a Job.
func (h *harness) finishJob(name string) {
	h.t.Helper()
	selector := "batch.kubernetes.io/controller-uid=" + h.uid("Job", name)
	stacktest.Eventually(h.t, "the Job has a Pod", func() bool { return len(h.List("Pod", selector)) == 1 })
	h.PatchStatus("Pod", h.List("Pod", selector)[0].GetName(), "status: {phase: Succeeded}")
}

func (h *harness) items() []map[string]types.AttributeValue {
	scan, err := h.DynamoDB.Scan(h.t.Context(), &dynamodb.ScanInput{TableName: &h.Table})
	require.NoError(h.t, err)
	return scan.Items
}

// text gives an item as text.
func text(item map[string]types.AttributeValue) string {
	var all strings.Builder
	for name, value := range item {
		switch value := value.(type) {
		case *types.AttributeValueMemberM:
			all.WriteString(name + text(value.Value))
		case *types.AttributeValueMemberB:
			all.Write(value.Value)
		default:
			fmt.Fprint(&all, value)
		}
	}
	return all.String()
}

func (h *harness) stored() string {
	var all strings.Builder
	for _, item := range h.items() {
		all.WriteString(text(item))
	}
	return all.String()
}

// forget deletes all that the function has stored.
func (h *harness) forget() {
	table, err := h.DynamoDB.DescribeTable(h.t.Context(), &dynamodb.DescribeTableInput{TableName: &h.Table})
	require.NoError(h.t, err)
	for _, item := range h.items() {
		key := map[string]types.AttributeValue{}
		for _, part := range table.Table.KeySchema {
			key[*part.AttributeName] = item[*part.AttributeName]
		}
		if strings.Contains(text(key), "stamp") {
			_, err := h.DynamoDB.DeleteItem(h.t.Context(), &dynamodb.DeleteItemInput{TableName: &h.Table, Key: key})
			require.NoError(h.t, err)
		}
	}
	require.NotContains(h.t, h.stored(), "journals/")
}
