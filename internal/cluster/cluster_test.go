package cluster

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAStatusPatchTouchesOnlyWhatChanged(t *testing.T) {
	type status struct {
		Count int    `json:"count"`
		Note  string `json:"note,omitempty"`
	}
	for name, tc := range map[string]struct {
		before, after status
		want          string
	}{
		"no status stays none":     {want: `null`},
		"no change writes nothing": {status{1, "a"}, status{1, "a"}, `null`},
		"a first status is whole":  {status{}, status{Note: "a"}, `[{"op":"add","path":"/status","value":{"count":0,"note":"a"}}]`},
		"only a change is written": {status{1, "a"}, status{2, "a"}, `[{"op":"add","path":"/status/count","value":2}]`},
		"a field is removed":       {status{1, "a"}, status{Count: 1}, `[{"op":"add","path":"/status/note","value":"a"},{"op":"remove","path":"/status/note"}]`},
	} {
		operations, err := statusOperations(tc.before, tc.after)
		require.NoError(t, err)
		encoded, err := json.Marshal(operations)
		require.NoError(t, err)
		assert.JSONEq(t, tc.want, string(encoded), name)
	}
}

func TestATransitionTimeMovesOnlyByItsRule(t *testing.T) {
	old := metav1.Condition{Type: "Ready", Status: "True", Reason: "A", LastTransitionTime: metav1.NewTime(time.Unix(1, 0))}
	for name, tc := range map[string]struct {
		status metav1.ConditionStatus
		reason string
		rule   Transition
		moves  bool
	}{
		"nothing new":             {"True", "A", OnAnyChange, false},
		"a flip":                  {"False", "A", OnStatus, true},
		"a reason, by status":     {"True", "B", OnStatus, false},
		"a reason, by any change": {"True", "B", OnAnyChange, true},
	} {
		got := SetCondition([]metav1.Condition{old}, metav1.Condition{Type: "Ready", Status: tc.status, Reason: tc.reason}, tc.rule)
		require.Len(t, got, 1)
		assert.Equal(t, tc.moves, got[0].LastTransitionTime != old.LastTransitionTime, name)
	}
}

func TestTruncateCutsBetweenCharacters(t *testing.T) {
	assert.Equal(t, "aé", Truncate("aé", 3))
	assert.Equal(t, "a...", Truncate("aé", 2))
}

func TestTopicsReadBack(t *testing.T) {
	for _, kind := range []Kind{Secrets, {Group: "batch", Name: "Job", Label: "carto.run/runnable-name"}, {Name: "Pod", Label: "a.b/c"}} {
		assert.Equal(t, kind, KindOfTopic(kind.Topic()))
	}
}

func TestAKubeconfigMayNotRunProgramsOrReadFiles(t *testing.T) {
	kubeconfig := func(cluster, user string) []byte {
		return []byte(`{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: "https://127.0.0.1", ` + cluster + `}}], users: [{name: u, user: {` + user + `}}]}`)
	}
	config, err := ParseKubeconfig(kubeconfig("", "token: t"))
	require.NoError(t, err)
	assert.Equal(t, "t", config.BearerToken)

	for want, text := range map[string][]byte{
		"exec and auth-provider are not allowed": kubeconfig("", "exec: {command: login}"),
		"its user names a file":                  kubeconfig("", "tokenFile: token"),
		"certificate-authority names a file":     kubeconfig("certificate-authority: ca.crt", ""),
		"names no context":                       nil,
	} {
		_, err := ParseKubeconfig(text)
		assert.ErrorContains(t, err, want)
	}
}
