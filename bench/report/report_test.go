package report

import (
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func backlogSample(work Work, contender Contender, seconds float64, processes ...Process) Sample {
	return Sample{Work: work, Contender: contender, Objects: 1000, Seconds: seconds, Usage: Usage{Processes: processes}}
}

func race() Results {
	return Results{}.With(Row{Name: "secrets", Origin: Origin{Commit: "abc"}, Samples: []Sample{
		backlogSample(Secrets, Lull, 10, Process{"sync", 2, 40}, Process{"sync", 2, 30}),
		backlogSample(Secrets, Lull, 9, Process{"sync", 4, 70}),
		backlogSample(Secrets, Lull, 50, Process{"sync", 4, 40}),
		backlogSample(Secrets, ESOTuned, 15, Process{"eso", 10, 128}),
		backlogSample(Secrets, ESO, 29, Process{"eso", 20, 109}),
	}})
}

func verdictOn(t *testing.T, results Results, target string) string {
	t.Helper()
	for _, verdict := range results.Verdicts() {
		if verdict.Target == target {
			return strings.TrimSpace(string(verdict.Outcome) + ": " + verdict.Measured)
		}
	}
	require.Fail(t, "no such target", target)
	return ""
}

func TestATargetIsJudgedByMediansAndByTheWorstMemory(t *testing.T) {
	for name, tc := range map[string]struct{ target, want string }{
		"medians are compared, and a tie holds":        {"1.5 times as fast as ESO with 16 workers", "met: 1.50 times as fast"},
		"a near miss is a miss":                        {"3 times as fast as ESO's defaults", "missed: 2.90 times as fast"},
		"CPU is summed, against the thriftier peer":    {"a third of ESO's CPU", "missed: 0.400 of it"},
		"memory is the worst process of the worst run": {"64 MiB per process", "missed: 70 MiB"},
		"a comparison needs its peer":                  {"8 times as fast as Cartographer's defaults", "not measured:"},
		"a ratio needs both rows":                      {"at most 11 times as long as 1,000", "not measured:"},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.want, verdictOn(t, race(), tc.target)) })
	}
}

func TestNothingIsMetWithoutResults(t *testing.T) {
	for _, verdict := range (Results{}).Verdicts() {
		assert.Equal(t, NotMeasured, verdict.Outcome, verdict.Target)
	}
}

func TestATrialMeetsNoTarget(t *testing.T) {
	results := race().With(Row{Name: "secrets-10k", Origin: Origin{Commit: "abc", Trial: true}, Samples: []Sample{backlogSample(ManySecrets, Lull, 20)}})
	assert.Equal(t, "trial: 2 times as long", verdictOn(t, results, "at most 11 times as long as 1,000"))
	assert.Equal(t, "met: 1.50 times as fast", verdictOn(t, results, "1.5 times as fast as ESO with 16 workers"))
}

func TestRowsOfDifferentCommitsAreNotCompared(t *testing.T) {
	for commit, want := range map[string]string{"abc": "met: 2 times as long", "def": "not measured:"} {
		results := race().With(Row{Name: "secrets-10k", Origin: Origin{Commit: commit}, Samples: []Sample{backlogSample(ManySecrets, Lull, 20)}})
		assert.Equal(t, want, verdictOn(t, results, "at most 11 times as long as 1,000"))
	}
}

func TestARowReplacesOnlyItsNamesake(t *testing.T) {
	before := race().With(Row{Name: "runnables", Samples: []Sample{backlogSample(Runnables, Lull, 5)}})
	after := before.With(Row{Name: "secrets", Samples: []Sample{backlogSample(Secrets, Lull, 7)}})
	assert.Equal(t, Values{7}, after.Of(Secrets, Lull).Seconds())
	assert.Empty(t, after.Of(Secrets, ESO), "a peer is compared only with the run that it was in")
	assert.Len(t, after.Of(Runnables, Lull), 1)
	assert.Len(t, before.Of(Secrets, Lull), 3)
}

func TestResultsSurviveTheirFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.json")
	none, err := Load(path)
	require.NoError(t, err)
	assert.Empty(t, none.Rows)
	require.NoError(t, race().Save(path))
	loaded, err := Load(path)
	require.NoError(t, err)
	assert.Equal(t, race(), loaded)
}

func TestAFileOfAnotherKindIsRefused(t *testing.T) {
	for text, want := range map[string]string{`{"format": 2}`: "has format 2", `{"name": "x"}`: "has format 0", `# Notes`: "is not a file of results"} {
		path := filepath.Join(t.TempDir(), "results.json")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Load(path)
		assert.ErrorContains(t, err, want)
	}
}

func TestFiguresAreSummedUpAndRoundedToThreeDigits(t *testing.T) {
	var hundred Values
	for i := range 100 {
		hundred = append(hundred, float64(100-i))
	}
	assert.Equal(t, Values{1, 50.5, 95, 100}, Values{hundred.Min(), hundred.Median(), hundred.Percentile(95), hundred.Max()})
	assert.True(t, math.IsNaN(Values{}.Median()))
	assert.Equal(t, "10 (9–50)", spread(Values{10, 9, 50}))
	assert.Equal(t, "1.50", spread(Values{1.5, 1.501}))
	for figure, want := range map[float64]string{0: "0", 0.0123: "0.012", 9.999: "10.0", 61.24: "61.2", 158.4: "158", 1204006: "1,204,006"} {
		assert.Equal(t, want, number(figure))
	}
}

func emptyPage() string {
	page := "# Title\n"
	for _, table := range (Results{}).Tables() {
		page += "<!-- " + table.Name + " -->\nstale\n<!-- /" + table.Name + " -->\nprose\n"
	}
	return page
}

func TestAPageChangesOnlyBetweenItsMarkers(t *testing.T) {
	page, err := race().Page(emptyPage())
	require.NoError(t, err)
	assert.NotContains(t, page, "stale")
	assert.Equal(t, strings.Count(emptyPage(), "prose"), strings.Count(page, "prose"))
	assert.Contains(t, page, "| 1,000 ExternalSecrets | lull | 3 | 10 (9–50) | 4 | 1 (1–2) | 40 (40–70) |\n|  | ESO, 16 workers | 1 | 15 |")
	again, err := race().Page(page)
	require.NoError(t, err)
	assert.Equal(t, page, again)

	_, err = race().Page(strings.Replace(page, "<!-- /targets -->", "", 1))
	assert.ErrorContains(t, err, `the table "targets" has no place`)
}

func TestTheChartScalesItsBarsToTheLongest(t *testing.T) {
	var chart struct {
		Rects []struct {
			X     int    `xml:"x,attr"`
			Width int    `xml:"width,attr"`
			Fill  string `xml:"fill,attr"`
		} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal([]byte(race().Chart()), &chart))
	var times []int
	for _, rect := range chart.Rects {
		if rect.X == panelLeft(0) {
			times = append(times, rect.Width)
		}
	}
	assert.Equal(t, []int{longestBar * 10 / 50, longestBar * 15 / 50, longestBar * 29 / 50}, times)
}
