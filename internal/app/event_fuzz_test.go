package app

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/job"
)

func TestAnEventWithANameThatNothingCanHaveIsRefusedBriefly(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for payload, want := range map[string]string{
		`{"wake":[null]}`:                 "is null",
		`{"wake":["c/n/K/` + long + `"]}`: "longer than 1 KiB",
		`{"work":["` + long + `"]}`:       "cluster/namespace/kind/name",
		`{"ring":"` + long + `"}`:         "longer than 1 KiB",
		`{"source":"aws.ssm","detail-type":"Parameter Store Change","region":"r","detail":{"name":"` + long + `"}}`: "longer than AWS allows",
	} {
		_, err := decodeEvent([]byte(payload))
		require.ErrorContains(t, err, want)
		assert.Less(t, len(err.Error()), 1<<10, want)
	}
}

func TestTheCollectorIsToldOfLambdasMemory(t *testing.T) {
	env := map[string]string{}
	getenv := func(name string) string { return env[name] }
	_, known := memoryLimit(getenv)
	assert.False(t, known, "outside Lambda")

	env["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"] = "256"
	limit, known := memoryLimit(getenv)
	assert.True(t, known)
	assert.EqualValues(t, 192<<20, limit)

	env["GOMEMLIMIT"] = "100MiB"
	_, known = memoryLimit(getenv)
	assert.False(t, known, "the operator's own limit stays")
}

func FuzzDecodeEvent(f *testing.F) {
	samples, err := filepath.Glob("../../events/*.json")
	require.NoError(f, err)
	require.NotEmpty(f, samples)
	for _, sample := range samples {
		payload, err := os.ReadFile(sample)
		require.NoError(f, err)
		f.Add(payload)
	}
	f.Add([]byte(`{"work":["c//K/n",null]}`))
	f.Add([]byte(`{"source":"aws.secretsmanager","resources":["arn:aws:secretsmanager:r:1:secret:a-123456"],"detail":{"versionId":"v"}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		event, err := decodeEvent(payload)
		if err != nil {
			require.Less(t, len(err.Error()), 4<<10)
			return
		}
		require.True(t, json.Valid(payload))
		for _, key := range slices.Concat(event.Wake, event.Work) {
			parsed, err := core.ParseKey(key.String())
			require.NoError(t, err)
			require.Equal(t, key, parsed)
		}
		for topic, changes := range event.Changes {
			require.Empty(t, topic.Cluster, "an event from AWS speaks for no cluster")
			for _, change := range changes {
				require.NotEmpty(t, change.Name, "with no name, a change stands for a selection")
				_, announces := job.ParseAnnouncement(change.Note)
				require.Equal(t, change.Note != "", announces)
			}
		}
	})
}
