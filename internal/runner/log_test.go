package runner

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/runner/job"
)

func TestMaskerHidesEachFormOfASecret(t *testing.T) {
	masker := job.NewMasker([]string{"", "hunter2", "hunter2-longer", `p"<w`, "first line of key\nsecond line of key\n}"})
	for text, want := range map[string]string{
		"is hunter2.":              "is ***.",
		"hunter2-longer":           "***",
		"aHVudGVyMg==":             "***",
		`{"m":"p\"\u003cw"}`:       `{"m":"***"}`,
		"  second line of key ...": "  *** ...",
		"{ nothing secret }":       "{ nothing secret }",
	} {
		require.Equal(t, want, masker.Replace(text))
	}
}

func TestLogMasksASecretSplitAcrossWrites(t *testing.T) {
	log := newLog([]string{"hunter2"})
	w := log.writer()
	for _, piece := range []string{"panic: hun", "ter2\nlast ", "words"} {
		_, err := w.Write([]byte(piece))
		require.NoError(t, err)
	}
	w.flush()
	text, _ := log.content()
	require.NotContains(t, string(text), "hun")
	problems, _ := log.takeProblems()
	require.Equal(t, "panic: ***\nlast words", problems)
}

func TestLogNamesChangedResourcesAndErrorsOnly(t *testing.T) {
	log := newLog(nil)
	for _, line := range []string{
		`{"type":"apply_start","hook":{"action":"read","resource":{"addr":"data.a.b"}}}`,
		`{"type":"apply_start","hook":{"action":"create","resource":{"addr":"a.b"}}}`,
		`{"type":"diagnostic","diagnostic":{"severity":"warning","summary":"Old"}}`,
		`{"type":"diagnostic","diagnostic":{"severity":"error","summary":"Bad","detail":"Why.","range":{"filename":"main.tf","start":{"line":3}}}}`,
		`{"type":"from_the_future","changes":[1]}`,
	} {
		log.add([]byte(line))
	}
	_, begun := log.content()
	require.Equal(t, []string{"a.b"}, begun)
	problems, _ := log.takeProblems()
	require.Equal(t, "Bad (main.tf line 3): Why.", problems)
}

func TestLogTakesProgressWithoutATypeForNoProblem(t *testing.T) {
	log := newLog([]string{"hunter2"})
	log.add([]byte(`{"@level":"info","@message":"- Installing hunter2/random v3.9.0..."}`))
	text, _ := log.content()
	require.JSONEq(t, `{"@level":"info","@message":"- Installing ***/random v3.9.0..."}`, string(text))
	log.add([]byte(`{"@level":"error","@message":"No such provider"}`))
	problems, _ := log.takeProblems()
	require.NotContains(t, problems, "Installing")
	require.Contains(t, problems, "No such provider")
}

func TestLogStaysJSONWhenASecretMatchesItsSyntax(t *testing.T) {
	log := newLog([]string{"true"})
	log.add([]byte(`{"type":"outputs","sensitive":true}`))
	text, _ := log.content()
	require.JSONEq(t, `{"type":"text","@message":"{\"type\":\"outputs\",\"sensitive\":***}"}`, string(text))
}
