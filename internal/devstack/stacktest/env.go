package stacktest

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/tools/toolstest"
)

const logTailLines = 40

var deployments atomic.Int64

// Env is one test's deployment and namespace. Its methods end the test if they fail.
// What the test itself does through them is neither recorded nor hooked.
type Env struct {
	*devstack.Deployment
	Namespace

	Stack *devstack.Stack
	// The operator's clients. For lull's own, which the hooks see, use Deployment.AWS.
	DynamoDB       *dynamodb.Client
	S3             *s3.Client
	SecretsManager *secretsmanager.Client

	recorder proxy.Recorder
	refusals refusals
	// tableCalls counts the calls to DynamoDB that are under way.
	tableCalls atomic.Int64
	settings   map[string]string
}

// New deploys a lull that serves one fresh namespace, and stops it when the test ends. Unless options say
// otherwise it runs no function, makes no copies and does not linger. The test fails if a function makes a
// call to AWS that its role does not allow.
//
// Secrets Manager and cluster-scoped objects are shared with other tests: put Env.Name in their names.
func New(t testing.TB, options ...Option) *Env {
	t.Helper()
	stack := Stack(t)
	s := setup{settings: map[string]string{"LULL_COPIES": "0"}}
	for _, option := range options {
		option(&s)
	}
	e := &Env{
		Namespace:      Namespace{Name: fmt.Sprintf("test-%d", deployments.Add(1)), t: t},
		Stack:          stack,
		DynamoDB:       dynamodb.NewFromConfig(stack.AWS),
		S3:             devstack.NewS3(stack.AWS),
		SecretsManager: secretsmanager.NewFromConfig(stack.AWS),
	}
	if stack.Admin != nil {
		e.create()
	}
	e.deploy(s)
	e.Proxy.Hook(e.recorder.Record)
	e.Hook(proxy.Match{Service: proxy.DynamoDB}, e.countTableCall)
	e.failOnRefusals()
	if s.schedule > 0 {
		e.StartSchedule(s.schedule)
	}
	return e
}

func (e *Env) deploy(s setup) {
	e.t.Helper()
	if s.runnerCommand {
		Build(e.t, "runner")
	}
	if s.checkov {
		s.settings["LULL_CHECKOV"] = toolstest.Checkov(e.t)
	}
	var err error
	e.Deployment, err = e.Stack.Deploy(e.t.Context(), devstack.DeployOptions{
		Name:      e.Name,
		BinDir:    Build(e.t, s.functions...),
		Functions: s.functions,
		Manual:    s.runnerCommand,
		CodeBuild: s.codeBuild,
		Settings:  s.settings,
		Cluster: func(cluster *core.Cluster) {
			cluster.Mode, cluster.Namespaces = core.ModeSchedule, []string{e.Name}
			for _, edit := range s.cluster {
				edit(cluster)
			}
		},
	})
	require.NoError(e.t, err)
	e.settings = e.Settings()
	audit := e.Audit()
	e.t.Cleanup(func() {
		e.Stop()
		for _, denial := range audit.Denied() {
			e.t.Errorf("AWS would deny a call: %s in template.yaml", denial)
		}
		if e.t.Failed() {
			e.showLogs(s.functions)
		}
	})
}

func (e *Env) showLogs(functions []string) {
	for _, function := range functions {
		lines := strings.SplitAfter(e.ReadLog(function), "\n")
		e.t.Logf("the log of %s ends:\n%s", function, strings.Join(lines[max(0, len(lines)-logTailLines):], ""))
	}
}

// Getenv looks up one of the deployment's settings. Pass it where lull would take os.Getenv.
func (e *Env) Getenv(name string) string { return e.settings[name] }

// GetenvOf is Getenv for one function, such as "sync", whose calls are then judged by its role.
func (e *Env) GetenvOf(function string) func(string) string {
	return func(name string) string {
		if name == "AWS_ACCESS_KEY_ID" {
			return devstack.AccessKey(function)
		}
		return e.Getenv(name)
	}
}

// Environ returns the deployment's settings for a child process.
func (e *Env) Environ() []string {
	environ := make([]string, 0, len(e.settings))
	for name, value := range e.settings {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Run invokes one of WithFunctions with a scheduled event, waits for it to succeed, and returns its response.
func (e *Env) Run(function string) []byte {
	e.t.Helper()
	response, err := e.Invoke(e.t.Context(), function, devstack.ScheduledEvent())
	require.NoError(e.t, err)
	return response
}

// ReadLog returns all that one of WithFunctions has logged.
func (e *Env) ReadLog(function string) string {
	e.t.Helper()
	text, err := os.ReadFile(e.Log(function))
	require.NoError(e.t, err)
	return string(text)
}

// Calls returns lull's matching calls since New or ResetCalls, including those that a hook stopped.
func (e *Env) Calls(match proxy.Match) []proxy.Call { return e.recorder.Calls(match) }

// ResetCalls forgets the calls so far.
func (e *Env) ResetCalls() { e.recorder.Reset() }

// Hook applies a hook to lull's matching calls, until it is removed.
func (e *Env) Hook(match proxy.Match, hook proxy.Hook) (remove func()) {
	return e.Proxy.Hook(proxy.On(match, hook))
}

// PutSecret creates or changes a secret in Secrets Manager.
func (e *Env) PutSecret(name, value string) {
	e.t.Helper()
	ctx := e.t.Context()
	_, err := e.SecretsManager.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{SecretId: &name, SecretString: &value})
	if err != nil {
		_, err = e.SecretsManager.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: &name, SecretString: &value})
	}
	require.NoError(e.t, err)
}
