package sam_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull"
	"github.com/lullops/lull/internal/devstack/sam"
)

var target = sam.Target{Stack: "lull", Region: "us-east-1", Account: "123456789012"}

func functions(t *testing.T) map[string]sam.Function {
	t.Helper()
	template, err := sam.Read(lull.Template, target)
	require.NoError(t, err)
	byName := map[string]sam.Function{}
	for _, function := range template.Functions {
		byName[function.Name] = function
	}
	return byName
}

func TestSettingsMergeGlobalsParametersAndReferences(t *testing.T) {
	assert.Equal(t, map[string]string{
		"AWS_ENDPOINT_URL":     "",
		"LULL_ALLOW_NETWORKS":  "",
		"LULL_TABLE":           "lull-table",
		"LULL_BUCKET":          "lull-bucket",
		"LULL_MIN_INTERVAL":    "",
		"LULL_LEASE":           "60s",
		"LULL_COPIES":          "4",
		"LULL_RUNNER_FUNCTION": "lull-runner",
		"LULL_RUN_ROLE":        "arn:aws:iam::123456789012:role/lull-runrole",

		"LULL_CROSS_NAMESPACE_REFS": "false",
		"LULL_TERRAFORM_TOOL":       "tofu",
		"LULL_TERRAFORM_VERSION":    "",
		"LULL_TERRAFORM_RELEASES":   "",
		"LULL_FLUX_NAMESPACE":       "flux-system",
		"LULL_SOURCE_URL":           "",
		"LULL_SOURCE_BUCKETS":       "",

		"LULL_DEPLOYMENT":            "lull",
		"LULL_EVENT_BUS":             "default",
		"LULL_CODEBUILD_PROJECT":     "",
		"LULL_CODEBUILD_ROLE_ID":     "",
		"LULL_CODEBUILD_MAX_TIMEOUT": "8h",
	}, functions(t)["plan"].Environment)
}

func TestEachJobIsScheduledEveryMinute(t *testing.T) {
	for _, name := range []string{"stamp", "plan", "sync"} {
		assert.Equal(t, []time.Duration{time.Minute}, functions(t)[name].Schedules, name)
	}
}

func TestTheRunnerIsNeverRetriedAndKnowsNoTable(t *testing.T) {
	runner := functions(t)["runner"]

	assert.Zero(t, runner.Retries)
	assert.Equal(t, 15*time.Minute, runner.Timeout)
	assert.Empty(t, runner.Schedules)
	assert.NotContains(t, runner.Environment, "LULL_TABLE")
}

func TestPlansRuleTakesTheSampleResultAndNoOtherObject(t *testing.T) {
	sample, err := os.ReadFile("../../../events/run-result.json")
	require.NoError(t, err)
	rules := functions(t)["plan"].Rules
	require.Len(t, rules, 1)

	assert.True(t, rules[0].Matches(sample))
	for old, other := range map[string]string{"result.json": "claim", "runs/": "other/", "lull-bucket": "other", "Created": "Deleted"} {
		assert.False(t, rules[0].Matches([]byte(strings.ReplaceAll(string(sample), old, other))), other)
	}
}

func TestWhatTheLocalStackCannotDoIsRefused(t *testing.T) {
	for name, tc := range map[string]struct{ old, changed, want string }{
		"an unknown reference": {"!Ref Lease", "!Ref Missing", "Missing is not a parameter"},
		"another intrinsic":    {"!Ref Lease", "!Base64 text", "cannot evaluate this Fn::Base64"},
		"an unknown condition": {"!Ref Lease", "!If [A, b, c]", "A is not a condition"},
		"an absent resource":   {"!Ref Lease", "!Ref SourceUploaded", "SourceUploaded does not exist unless"},
		"a policy of AWS's":    {"!Ref JobPolicy", "arn:aws:iam::aws:policy/ReadOnlyAccess", "is not written out"},
		"a cron schedule":      {"rate(1 minute)", "cron(* * * * ? *)", "is not of the form"},
		"another event source": {"Type: Schedule", "Type: SQS", `events of type "SQS"`},
		"another filter":       {"wildcard:", "cidr:", "does not know the filter"},
		"no table":             {"AWS::DynamoDB::Table", "AWS::Logs::LogGroup", "a table and a bucket are required"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := sam.Read([]byte(strings.ReplaceAll(string(lull.Template), tc.old, tc.changed)), target)
			assert.ErrorContains(t, err, tc.want)
		})
	}
}

func TestAPatternMatchesAsInEventBridge(t *testing.T) {
	for name, tc := range map[string]struct {
		pattern, event string
		want           bool
	}{
		"any alternative is enough":        {`{"a":["x","y"]}`, `{"a":"y","b":1}`, true},
		"every field must match":           {`{"a":["x"],"b":["x"]}`, `{"a":"x","b":"y"}`, false},
		"a missing field does not match":   {`{"a":[null]}`, `{}`, false},
		"any element of a list is enough":  {`{"a":["x"]}`, `{"a":["w","x"]}`, true},
		"a number is not its text":         {`{"a":[1]}`, `{"a":"1"}`, false},
		"an object is not a value":         {`{"a":["x"]}`, `{"a":{"x":"x"}}`, false},
		"a prefix or a suffix":             {`{"a":[{"prefix":"p"},{"suffix":"s"}]}`, `{"a":"xs"}`, true},
		"a prefix is anchored":             {`{"a":[{"prefix":"p"}]}`, `{"a":"xp"}`, false},
		"a wildcard crosses slashes":       {`{"a":{"b":[{"wildcard":"r/*/x.json"}]}}`, `{"a":{"b":"r/1/2/x.json"}}`, true},
		"a wildcard's dot is only a dot":   {`{"a":[{"wildcard":"*.json"}]}`, `{"a":"xjson"}`, false},
		"an event that is not JSON misses": {`{"a":["x"]}`, `{`, false},
	} {
		t.Run(name, func(t *testing.T) {
			var pattern sam.Pattern
			require.NoError(t, json.Unmarshal([]byte(tc.pattern), &pattern))
			assert.Equal(t, tc.want, pattern.Matches([]byte(tc.event)))
		})
	}
}

func TestAJobHasJobMemoryUnlessItIsGivenItsOwn(t *testing.T) {
	sized := target
	sized.Parameters = map[string]string{"JobMemory": "384", "PlanMemory": "640"}
	template, err := sam.Read(lull.Template, sized)
	require.NoError(t, err)
	memory := map[string]int{}
	for _, function := range template.Functions {
		memory[function.Name] = function.MemoryMB
	}
	assert.Equal(t, map[string]int{"stamp": 384, "plan": 640, "sync": 384, "runner": 2048, "doorbell": 512}, memory)
}
