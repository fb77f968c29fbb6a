package deploy

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/lullops/lull"
	"github.com/lullops/lull/internal/devstack/iam"
	"github.com/lullops/lull/internal/devstack/sam"
)

const (
	functionType   = "AWS::Lambda::Function"
	permissionType = "AWS::Lambda::Permission"
)

func TestAJobThatIsOffLeavesNothingBehind(t *testing.T) {
	on := map[string][]string{
		"defaults":     {"Doorbell", "Plan", "Runner", "Stamp", "Sync"},
		"everything":   {"Doorbell", "Plan", "Runner", "Stamp", "Sync"},
		"secrets only": {"Doorbell", "Sync"},
		"stamp only":   {"Stamp"},
		"plan only":    {"Doorbell", "Plan", "Runner"},
		"no job":       {},
	}
	forEachSet(t, func(t *testing.T, set string, d deployment) {
		for _, name := range on["defaults"] {
			if !slices.Contains(on[set], name) {
				for id := range d.Resources {
					assert.NotContains(t, id, name)
				}
				assert.NotContains(t, d.Outputs, name+"Function")
				continue
			}
			assert.Equal(t, "lull-"+strings.ToLower(name), d.Outputs[name+"Function"])
			assert.Equal(t, d.Resources[name+"Role"].ARN, d.at(name+"Function", "Role"))
			assert.Equal(t, d.Resources[name+"Role"].ARN, d.Outputs[name+"RoleArn"])
		}
		assert.Len(t, d.OfType(functionType), len(on[set]))
		assert.Equal(t, slices.Contains(on[set], "Doorbell"), d.Outputs["DoorbellUrl"] != "")
		assert.Subset(t, slices.Collect(maps.Keys(d.Outputs)), []string{"Table", "Bucket", "AlarmTopicArn", "Dashboard"})
	})
}

func TestASecretsOnlyDeploymentHasNoImage(t *testing.T) {
	d := deployed(t, "secrets only")

	assert.NotContains(t, asJSON(t, d.Resources), "Image")
	assert.Subset(t, d.at("DoorbellFunction", "Environment.Variables"),
		map[string]any{"LULL_STAMP_FUNCTION": "", "LULL_PLAN_FUNCTION": "", "LULL_SYNC_FUNCTION": "lull-sync"})
	assert.Contains(t, string(lull.Template), "ImageUri: !Ref ", "`sam deploy` tries to push any other ImageUri")
}

func TestTheTableAndTheBucketOutliveTheStack(t *testing.T) {
	forEachSet(t, func(t *testing.T, _ string, d deployment) {
		for _, id := range []string{"Table", "Bucket"} {
			assert.Equal(t, "Retain", d.Resources[id].DeletionPolicy)
			assert.Equal(t, "Retain", d.Resources[id].UpdateReplacePolicy)
		}
		assert.Equal(t, true, d.at("Table", "PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled"))
		assert.Equal(t, "Enabled", d.at("Bucket", "VersioningConfiguration.Status"))
		assert.Contains(t, asJSON(t, d.at("Bucket", "BucketEncryption")), "AES256")
		assert.Equal(t, 4, strings.Count(asJSON(t, d.at("Bucket", "PublicAccessBlockConfiguration")), "true"))
		for _, rule := range d.at("Bucket", "LifecycleConfiguration.Rules").([]any) {
			assert.Contains(t, []string{"runs/", "builds/", "objects/"}, rule.(map[string]any)["Prefix"], "states never expire")
		}
	})
}

func TestEachFunctionIsArmMayLoopAndLogsToItsOwnGroup(t *testing.T) {
	d := deployed(t, "everything")
	for _, id := range d.OfType(functionType) {
		name := strings.TrimSuffix(id, "Function")
		assert.Equal(t, []any{"arm64"}, d.at(id, "Architectures"), id)
		assert.Equal(t, "Allow", d.at(id, "RecursiveLoop"), id)
		assert.Equal(t, d.Resources[name+"Logs"].Name, d.at(id, "LoggingConfig.LogGroup"))
		assert.EqualValues(t, 90, d.at(name+"Logs", "RetentionInDays"))
		assert.True(t, d.policy(name+"Role").Allows(iam.Request{Action: "logs:PutLogEvents", Resource: d.Resources[name+"Logs"].ARN}), id)
		assert.Contains(t, string(read(t, "Makefile")), "\nbuild-"+id+":")
		if name != "Runner" {
			assert.Equal(t, "provided.al2023", d.at(id, "Runtime"), id)
		}
	}
	assert.Equal(t, "PER_TENANT", d.at("RunnerFunction", "TenancyConfig.TenantIsolationMode"))
	assert.EqualValues(t, 0, d.at("RunnerFunctionEventInvokeConfig", "MaximumRetryAttempts"))
}

func TestNetworksAndCapsAreSetOnlyWhereAskedFor(t *testing.T) {
	plain, plan, all := deployed(t, "defaults"), deployed(t, "plan only"), deployed(t, "everything")
	for _, id := range plain.OfType(functionType) {
		assert.Nil(t, plain.at(id, "VpcConfig"), id)
		assert.Nil(t, plain.at(id, "ReservedConcurrentExecutions"), id)
	}
	assert.NotNil(t, plan.at("PlanFunction", "VpcConfig"))
	assert.Nil(t, plan.at("RunnerFunction", "VpcConfig"), "modules do not get plan's network")
	for id, want := range map[string]string{
		"StampFunction":    `[8, {"SubnetIds": ["subnet-1", "subnet-2"], "SecurityGroupIds": ["sg-1"]}]`,
		"PlanFunction":     `[8, {"SubnetIds": ["subnet-1", "subnet-2"], "SecurityGroupIds": ["sg-1"]}]`,
		"SyncFunction":     `[8, {"SubnetIds": ["subnet-1", "subnet-2"], "SecurityGroupIds": ["sg-1"]}]`,
		"RunnerFunction":   `[20, {"SubnetIds": ["subnet-3"], "SecurityGroupIds": ["sg-2"]}]`,
		"DoorbellFunction": `[10, null]`,
	} {
		assert.JSONEq(t, want, asJSON(t, []any{all.at(id, "ReservedConcurrentExecutions"), all.at(id, "VpcConfig")}), id)
	}
	assert.Equal(t, []any{"subnet-3"}, all.at("BuildProject", "VpcConfig.Subnets"))
}

func TestEachRuleMayInvokeItsTargetAndOnlyTheDoorbellIsPublic(t *testing.T) {
	forEachSet(t, func(t *testing.T, _ string, d deployment) {
		byRule, public := map[any]string{}, []string{}
		for _, id := range d.OfType(permissionType) {
			function := d.at(id, "FunctionName").(string)
			switch d.at(id, "Principal") {
			case "events.amazonaws.com":
				byRule[d.at(id, "SourceArn")] = function
			case "s3.amazonaws.com":
				assert.Equal(t, "123456789012", d.at(id, "SourceAccount"))
			default:
				assert.Equal(t, "lull-doorbell", function)
				assert.True(t, d.at(id, "FunctionUrlAuthType") == "NONE" || d.at(id, "InvokedViaFunctionUrl") == true, id)
				public = append(public, d.at(id, "Action").(string))
			}
		}
		for _, id := range d.OfType("AWS::Events::Rule") {
			assert.Contains(t, asJSON(t, d.at(id, "Targets")), ":function:"+byRule[d.Resources[id].ARN]+`"`, id)
		}
		if d.Outputs["DoorbellUrl"] != "" {
			assert.ElementsMatch(t, []string{"lambda:InvokeFunctionUrl", "lambda:InvokeFunction"}, public)
		}
	})
	assert.Equal(t, "lull-plan", deployed(t, "everything").at("SourceBucketsWakePlan", "FunctionName"))
}

func TestEachAlarmNotifiesTheTopicAndIsOnTheDashboard(t *testing.T) {
	counts := map[string]int{"defaults": 8, "everything": 8, "secrets only": 4, "stamp only": 3, "plan only": 5, "no job": 2}
	forEachSet(t, func(t *testing.T, set string, d deployment) {
		body, alarms := d.at("Dashboard", "DashboardBody").(string), d.OfType("AWS::CloudWatch::Alarm")
		assert.True(t, json.Valid([]byte(body)), body)
		assert.Len(t, alarms, counts[set])
		for _, id := range alarms {
			assert.Equal(t, []any{d.Outputs["AlarmTopicArn"]}, d.at(id, "AlarmActions"), id)
			assert.Contains(t, body, asJSON(t, d.at(id, "MetricName")))
		}
	})
}

func TestTheTemplateIsWithinTheLimitsOfAWS(t *testing.T) {
	const longerName = 55 - len("lull") // The longest name of a stack that the manual allows.
	d := deployed(t, "everything")

	assert.Less(t, len(d.text), 1_000_000, "a template in S3")
	assert.LessOrEqual(t, len(d.Resources), 500)
	for _, id := range d.OfType("AWS::IAM::Role") {
		assert.Less(t, len(asJSON(t, d.policy(id))), 10_240, id)
	}
	for _, id := range d.OfType("AWS::IAM::ManagedPolicy") {
		assert.Less(t, len(asJSON(t, d.at(id, "PolicyDocument"))), 6_144, id)
	}
	for _, id := range d.OfType(functionType) {
		assert.Less(t, len(asJSON(t, d.at(id, "Environment"))), 4_096, id)
		assert.LessOrEqual(t, len(d.at(id, "FunctionName").(string))+longerName, 64, id)
	}
	assert.LessOrEqual(t, len(d.at("ForwardedEvents", "StatementId").(string))+longerName, 64)
}

func TestEachParameterIsGroupedAndDocumented(t *testing.T) {
	var template struct {
		Parameters map[string]any `yaml:"Parameters"`
		Metadata   map[string]struct {
			Groups []struct {
				Parameters []string `yaml:"Parameters"`
			} `yaml:"ParameterGroups"`
		} `yaml:"Metadata"`
	}
	require.NoError(t, yaml.Unmarshal(lull.Template, &template))
	var grouped []string
	for _, group := range template.Metadata["AWS::CloudFormation::Interface"].Groups {
		grouped = append(grouped, group.Parameters...)
	}

	assert.ElementsMatch(t, slices.Collect(maps.Keys(template.Parameters)), grouped)
	settings := string(read(t, "docs/reference.md"))
	assert.Empty(t, slices.DeleteFunc(grouped, func(name string) bool { return strings.Contains(settings, "`"+name+"`") }))
}

func TestForwardedEventsAreThoseThatLullListensFor(t *testing.T) {
	d := deployed(t, "everything")
	forwarder, err := sam.Evaluate(read(t, "infra/aws/forward-events.yaml"), sam.Target{
		Stack: "forward", Region: "eu-west-1", Account: "210987654321",
		Parameters: map[string]string{"LullAccount": "123456789012", "LullRegion": "us-east-1", "SourceBucketNames": "modules,more"},
	})
	require.NoError(t, err)
	var heard, forwarded []any
	for _, id := range d.OfType("AWS::Events::Rule") {
		if pattern := d.at(id, "EventPattern"); pattern != nil && (strings.HasPrefix(id, "Sync") || id == "SourceUploaded") {
			heard = append(heard, pattern)
		}
	}
	for _, id := range forwarder.OfType("AWS::Events::Rule") {
		forwarded = append(forwarded, forwarder.Resources[id].Properties["EventPattern"])
		assert.Contains(t, asJSON(t, forwarder.Resources[id].Properties["Targets"]), d.at("ForwardedEvents", "Statement.Resource"))
	}

	assert.Len(t, forwarded, 4)
	assert.ElementsMatch(t, heard, forwarded)
}

func TestTheRunnersImageTakesItsToolsFromThePinsOfTheTests(t *testing.T) {
	dockerfile := string(read(t, "infra/runner/Dockerfile"))
	find := func(pattern string, text string) string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(text)
		require.NotNil(t, match, pattern)
		return match[1]
	}

	assert.Equal(t, find(`(?m)^go (\d+\.\d+)`, string(read(t, "go.mod"))), find(`FROM golang:(\S+)`, dockerfile))
	pins := string(read(t, find(`COPY (\S+) /tmp/environment.yml`, dockerfile)))
	picked := regexp.MustCompile(find(`grep -Eo '(.*)' /tmp/environment.yml`, dockerfile)).FindAllString(pins, -1)
	assert.ElementsMatch(t, regexp.MustCompile(`\S*tofu\S*=\S+`).FindAllString(pins, -1), picked, "conda-forge lacks providers for arm64")
	assert.Contains(t, dockerfile, "/tmp/mirror.sh /tmp/tools/bin/tofu /tmp/environment.yml ")
	assert.Contains(t, string(read(t, ".dockerignore")), "!"+find(`COPY (\S+) /tmp/mirror.sh`, dockerfile)+"\n")
	assert.NotEmpty(t, picked)
	assert.Contains(t, string(read(t, "internal/devstack/tools/environment.yml")), pins)
	assert.Contains(t, dockerfile, "COPY internal/devstack/tools/checkov.yml ")
	assert.NotRegexp(t, `(tofu|checkov|provider-\w+)=\d`, dockerfile, "a version of its own")
	assert.Contains(t, string(read(t, "Makefile")), find(`go build (-trimpath)`, dockerfile)+" "+find(`(-tags \S+)`, dockerfile))

	d := deployed(t, "everything")
	for name, value := range d.at("RunnerFunction", "Environment.Variables").(map[string]any) {
		if path := value.(string); path != "" {
			assert.Contains(t, dockerfile, " "+strings.TrimSuffix(path, "/bin/checkov")+"\n", name)
			assert.Contains(t, d.at("BuildProject", "Environment.EnvironmentVariables"), map[string]any{"Name": name, "Value": path})
		}
	}
}
