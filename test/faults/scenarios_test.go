package faults_test

import (
	"flag"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/job"
	"github.com/lullops/lull/internal/secrets"
	"github.com/lullops/lull/internal/stamp"
	"github.com/lullops/lull/internal/terraform"
)

var scenarios = []scenario{
	runnables, stacks, terraforms, configurations, unservedKinds, externalSecrets, generatedSecrets, stores, clusterExternalSecrets,
}

func inParallel(t *testing.T, some []scenario, test func(*testing.T, scenario)) {
	for _, s := range some {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// matters picks out the calls that the quick part has time for.
func (s scenario) matters(call proxy.Call) bool {
	return isEffect(call) || s.name == unservedKinds.name && call.Resource == "events"
}

var everyCall = flag.Bool("every-call", false, "stop a function at every call of a story, which takes many minutes")

// isDrawn picks some of the calls that the quick part leaves out, few enough to keep one story short.
func isDrawn(random *rand.Rand) bool { return *everyCall || soak.Long() && random.IntN(8) == 0 }

func TestEveryKindThatAJobServesHasAScenario(t *testing.T) {
	settings := map[string]string{"LULL_BUCKET": "bucket", "LULL_RUN_ROLE": "arn:aws:iam::123456789012:role/run", "LULL_RUNNER_FUNCTION": "runner"}
	for _, j := range []job.Job{stamp.Job, terraform.Job, secrets.Job} {
		work, err := j.Begin(job.Env{Getenv: func(name string) string { return settings[name] }, Log: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		require.NotEmpty(t, work.Kinds)
		for _, served := range work.Kinds {
			covered := slices.ContainsFunc(scenarios, func(s scenario) bool {
				return s.job.Name == j.Name && slices.Contains(s.kinds, served.Kind.Name)
			})
			assert.True(t, covered, "%s serves %s: write a scenario for it", j.Name, served.Kind.Name)
		}
	}
}
