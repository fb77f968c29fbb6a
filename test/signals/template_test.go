package signals_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull"
	"github.com/lullops/lull/internal/announce"
	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/sam"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/secrets"
	"github.com/lullops/lull/internal/stamp"
	"github.com/lullops/lull/internal/terraform"
)

// series names a metric as CloudWatch tells it from all others.
func series(namespace, name string, dimensions map[string]string) string {
	return fmt.Sprint(namespace, " ", name, " ", dimensions)
}

// emitted reads a log as CloudWatch would.
func emitted(t *testing.T, log string) (all []string) {
	for text := range strings.Lines(log) {
		var embedded struct {
			AWS struct {
				CloudWatchMetrics []struct {
					Namespace  string
					Dimensions [][]string
					Metrics    []struct{ Name string }
				}
			} `json:"_aws"`
		}
		require.NoError(t, json.Unmarshal([]byte(text), &embedded))
		l := lines(t, text)[0]
		for _, directive := range embedded.AWS.CloudWatchMetrics {
			require.Len(t, directive.Dimensions, 1)
			dimensions := map[string]string{}
			for _, name := range directive.Dimensions[0] {
				dimensions[name] = l[name].(string)
			}
			for _, metric := range directive.Metrics {
				assert.IsType(t, 0.0, l[metric.Name])
				all = append(all, series(directive.Namespace, metric.Name, dimensions))
			}
		}
	}
	return all
}

func alarmed(t *testing.T, stack *sam.Stack) (all []string) {
	for _, id := range stack.OfType("AWS::CloudWatch::Alarm") {
		var alarm struct {
			Namespace, MetricName string
			Dimensions            []struct{ Name, Value string }
		}
		require.NoError(t, stack.Resources[id].Decode(&alarm))
		dimensions := map[string]string{}
		for _, d := range alarm.Dimensions {
			dimensions[d.Name] = d.Value
		}
		if !strings.HasPrefix(alarm.Namespace, "AWS/") {
			all = append(all, series(alarm.Namespace, alarm.MetricName, dimensions))
		}
	}
	return all
}

func charted(t *testing.T, stack *sam.Stack) (all []string) {
	var body struct {
		Widgets []struct{ Properties struct{ Metrics [][]string } }
	}
	require.NoError(t, json.Unmarshal([]byte(stack.Resources["Dashboard"].Properties["DashboardBody"].(string)), &body))
	for _, widget := range body.Widgets {
		for _, metric := range widget.Properties.Metrics {
			dimensions := map[string]string{}
			for i := 2; i < len(metric); i += 2 {
				dimensions[metric[i]] = metric[i+1]
			}
			if !strings.HasPrefix(metric[0], "AWS/") {
				all = append(all, series(metric[0], metric[1], dimensions))
			}
		}
	}
	return all
}

func TestTheAlarmsAndTheDashboardNameTheMetricsThatTicksWrite(t *testing.T) {
	t.Parallel()
	env := stacktest.New(t, serving("Runnable", "Terraform", "ExternalSecret"))
	written := map[string]bool{}
	for _, j := range []job.Job{stamp.Job, terraform.Job, secrets.Job} {
		function := apptest.New(t, env, j)
		function.Tick()
		for _, name := range emitted(t, function.Log()) {
			assert.Contains(t, name, "deployment:"+env.Name)
			written[name] = true
		}
	}

	stack, err := sam.Evaluate(lull.Template, sam.Target{Stack: env.Name, Region: devstack.Region, Account: devstack.Account})
	require.NoError(t, err)
	alarms, charts := alarmed(t, stack), charted(t, stack)
	assert.Len(t, alarms, 3+5)
	for _, name := range append(alarms, charts...) {
		assert.Contains(t, written, name)
	}
	assert.Len(t, written, len(charts), "each metric is paid for")
}

func TestTheDocumentedRuleTakesTheDocumentedEvent(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(stacktest.Root(t), "docs", "reference", "monitoring.md"))
	require.NoError(t, err)
	sample := regexp.MustCompile("(?s)```json\n(.*?)```").FindSubmatch(page)[1]
	var rule sam.Pattern
	require.NoError(t, json.Unmarshal(regexp.MustCompile(`(?s)EventPattern: (\{.*?\}\})`).FindSubmatch(page)[1], &rule))
	assert.True(t, rule.Matches(sample))

	var documented struct {
		Source string
		Type   string `json:"detail-type"`
		Detail json.RawMessage
	}
	var detail announce.Detail
	require.NoError(t, json.Unmarshal(sample, &documented))
	require.NoError(t, json.Unmarshal(documented.Detail, &detail))
	sent, err := json.Marshal(detail)
	require.NoError(t, err)
	assert.JSONEq(t, string(documented.Detail), string(sent))
	assert.Equal(t, []any{announce.Source, announce.PlanWaiting, announce.Version}, []any{documented.Source, documented.Type, detail.Version})
}
