package sync_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/app/apptest"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/secrets"
)

const awsThousand = 1000

// awsThousandReaders syncs a thousand new ExternalSecrets.
func awsThousandReaders(t *testing.T, pace *pace, keyOf func(i int) string) *world {
	env := stacktest.New(t, stacktest.WithSetting("LULL_LEASE", "15m")) // No lease is renewed and no call times out.
	env.Proxy.Hook(pace.hook)
	w := &world{Env: env, sync: apptest.New(t, env, secrets.Job), t: t}
	w.Apply(awsStore)
	for i := range awsThousand {
		if i == 0 || keyOf(i) != keyOf(0) {
			w.awsCreate(keyOf(i), `{"user":"app","password":"one"}`)
		}
		w.applyES(fmt.Sprint("es-", i), strings.ReplaceAll(twoProperties, "key: db", "key: "+keyOf(i)))
	}
	w.ResetCalls()
	w.sync.TickUntil("all Secrets exist", func() bool { return len(w.List("Secret")) > awsThousand })
	w.sync.Settle()
	return w
}

func awsTally(calls []proxy.Call) map[string]int {
	tally := map[string]int{}
	for _, call := range calls {
		tally[strings.TrimSpace(call.Operation+" "+call.Resource)]++
	}
	return tally
}

func TestAThousandNewExternalSecretsKeepToTheBudgets(t *testing.T) {
	stacktest.Alone(t, keepToTheBudgets)
}

func keepToTheBudgets(t *testing.T) {
	pace := newPace()
	w := awsThousandReaders(t, pace, func(i int) string { return fmt.Sprint("db-", i) })

	reads := slices.DeleteFunc(w.Calls(proxy.Match{Service: proxy.Kubernetes}), func(call proxy.Call) bool { return call.Writes })
	for name, budget := range map[string]struct {
		calls []proxy.Call
		most  int
	}{
		"cluster writes":        {w.Calls(proxy.Match{Service: proxy.Kubernetes, Writes: true}), 3*awsThousand + 50},
		"cluster reads":         {reads, awsThousand + 600},
		"DynamoDB calls":        {w.Calls(proxy.Match{Service: proxy.DynamoDB}), 3 * awsThousand},
		"Secrets Manager calls": {w.Calls(awsSecretCalls), 60 + pace.overdueBatches()},
	} {
		t.Logf("%d %s: %v", len(budget.calls), name, awsTally(budget.calls))
		assert.LessOrEqual(t, len(budget.calls), budget.most, name)
	}
	// Each has five interests, and writes the one in its own Secret twice. The first runs write two more.
	interests := 0
	for _, call := range w.Calls(awsOperation("BatchWriteItem")) {
		interests += strings.Count(string(call.Body), `"PutRequest"`)
	}
	t.Logf("%d interests written", interests)
	assert.LessOrEqual(t, interests, 6*awsThousand+500)

	var sizes []int
	fetched := 0
	for _, call := range w.awsValueReads("") {
		sizes = append(sizes, strings.Count(string(call.Body), "/db-"))
		fetched += sizes[len(sizes)-1]
	}
	t.Logf("secrets in each call: %v", sizes)
	assert.Equal(t, awsThousand, fetched, "each secret is fetched once")
}

func TestARotatedSecretIsFetchedOnceForAThousandReaders(t *testing.T) {
	stacktest.Alone(t, fetchOnceForAThousand)
}

func fetchOnceForAThousand(t *testing.T) {
	w := awsThousandReaders(t, newPace(), func(int) string { return "db" })

	event := w.awsRotate("db", `{"user":"app","password":"two"}`)
	w.ResetCalls()
	summary := w.sync.Invoke(event)
	require.Equal(t, awsThousand, summary.Worked)
	assert.Zero(t, summary.Failed)
	assert.Equal(t, map[string]int{"GetSecretValue": 1}, awsTally(w.awsValueReads("")))
	assert.Len(t, w.Calls(proxy.Match{Resource: "secrets", Writes: true}), awsThousand)
	assert.Equal(t, "two", w.SecretData("es-999")["password"])
}
