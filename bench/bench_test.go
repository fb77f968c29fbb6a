package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func TestThePageShowsTheCommittedResults(t *testing.T) {
	const (
		page   = "../docs/performance.md"
		remedy = "run: go run ./bench -rows none -out bench/results.json -page docs/performance.md"
	)
	results, err := report.Load("results.json")
	require.NoError(t, err)
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	current, err := results.Page(string(text))
	require.NoError(t, err)
	assert.Equal(t, current, string(text), remedy)
	chart, err := os.ReadFile(chartPath(page))
	require.NoError(t, err)
	assert.Equal(t, results.Chart(), string(chart), remedy)
	for _, row := range results.Rows {
		assert.False(t, row.Trial, "%s is from a trial", row.Name)
	}
}

func TestABadCommandLineIsRefusedBeforeAnythingStarts(t *testing.T) {
	crds := "../infra/crds"
	for want, args := range map[string][]string{
		`there is no row "secret"`:        {"-rows", "secret"},
		"must be at least 1":              {"-size", "0"},
		"-page needs -out":                {"-page", "page.md"},
		"need -eso-crds":                  {"-eso-tuned", "eso"},
		"needs -cartographer-crds":        {"-cartographer", "cartographer"},
		"put a peer's command in quotes":  {"-eso", "eso", "webhook"},
		"holds a CRD":                     {"-eso-crds", t.TempDir()},
		"the command for ESO, 16 workers": {"-eso-crds", crds, "-eso-tuned", filepath.Join(t.TempDir(), "absent")},
	} {
		_, err := parseFlags(args, io.Discard)
		assert.ErrorContains(t, err, want)
	}
}

func TestNoPathOfAPeerIsRecorded(t *testing.T) {
	p := peer{command: strings.Fields("/opt/eso --concurrent=16 --cert-dir=/home/me/certs")}
	assert.Equal(t, []string{"--concurrent=16"}, p.flags())
}

func TestATinyRowIsMeasuredAndMerged(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark needs Linux")
	}
	bin, out := stacktest.Build(t, "sync"), filepath.Join(t.TempDir(), "results.json")
	require.NoError(t, report.Results{}.With(report.Row{Name: "runnables"}).Save(out))
	options, err := parseFlags([]string{"-bin", bin, "-rows", "secrets", "-rounds", "1", "-size", "3", "-out", out}, io.Discard)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, run(t.Context(), options, &text, t.Output()))
	assert.Contains(t, text.String(), "3 ExternalSecrets")

	results, err := report.Load(out)
	require.NoError(t, err)
	assert.Len(t, results.Rows, 2)
	samples := results.Of(report.Secrets, report.Lull)
	require.Len(t, samples, 1)
	assert.Equal(t, 3, samples[0].Calls.ByOperation["kubernetes create secrets"])
	assert.Positive(t, samples[0].CPUSeconds())
	assert.Positive(t, samples[0].PeakMiB())
	for _, server := range []string{"moto", "kube-apiserver", "etcd", report.Harness} {
		assert.Positive(t, samples[0].Servers[server], server)
	}
}
