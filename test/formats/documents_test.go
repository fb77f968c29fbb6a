// Package formats_test checks that what earlier releases stored still opens. Its samples were written
// by those releases, and are never edited. Each package checks its unexported types in its format_test.go.
package formats_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
	"github.com/lullops/lull/internal/runner"
	"github.com/lullops/lull/internal/runner/blob/blobtest"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/stack/engine"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// refusal ends every message about the newer version that these tests plant.
const (
	newer   = 99
	refusal = `has format 99, and this release reads up to \d+: upgrade lull`
)

func TestWhatTheTableHoldsAsJSONOpens(t *testing.T) {
	assert.NoError(t, formattest.Opens[core.Cluster](t, format.Item, "cluster")["local"].Validate())
	assert.Equal(t, "by", formattest.Opens[core.Pause](t, format.Item, "pause")["every field"].By)
	assert.Equal(t, core.Waiting, formattest.Opens[core.Standing](t, format.Item, "standing")["waiting"].Phase)
	assert.Equal(t, engine.Create, formattest.Opens[engine.Entry](t, format.Entry, "stack-entry")["settings"].Open.Action)
	assert.True(t, formattest.Opens[engine.Tag](t, format.Entry, "stack-tag")["settings"].Protect)

	assert.Equal(t, []core.Phase{"ready", "working", "waiting", "failing"}, []core.Phase{core.Ready, core.Working, core.Waiting, core.Failing})
	assert.Equal(t, []engine.Action{"Create", "Update", "Delete"}, []engine.Action{engine.Create, engine.Update, engine.Delete})
}

func TestWhatPlanAndTheRunnerTellEachOtherOpens(t *testing.T) {
	assert.Equal(t, job.Apply, formattest.Opens[job.Job](t, format.Document, "job")["bucket 2"].Action)
	assert.Equal(t, 1, formattest.Opens[job.Result](t, format.Document, "result")["bucket"].Changes.Add)
	assert.Equal(t, []string{"terraform_data.word"}, formattest.Opens[job.Progress](t, format.Document, "progress")["bucket"].Begun)
	assert.JSONEq(t, `"one"`, string(formattest.Opens[job.Outputs](t, format.Document, "outputs")["bucket"].Values["word"].Value))
	assert.Equal(t, "by", formattest.Opens[job.Cancellation](t, format.Document, "cancellation")["every field"].By)
	assert.Equal(t, []string{"secrets"}, formattest.Opens[job.Renewal](t, format.Document, "renewal")["every field"].Secrets)
	assert.NoError(t, formattest.Opens[job.Event](t, format.Document, "runner-event")["run"].Check())

	assert.Equal(t, []job.Action{"plan", "apply", "scan", "price"}, []job.Action{job.Plan, job.Apply, job.ActionScan, job.ActionPrice})
	assert.Equal(t, "claim progress.json result.json outputs.json pulled.tfstate report.json state/00000001.tfstate job/job.json job/cancel.json job/credentials.json",
		strings.Join([]string{
			job.ClaimKey, job.ProgressKey, job.ResultKey, job.OutputsKey, job.PulledKey, job.ReportKey, job.SnapshotKey(1), job.JobKey, job.CancelKey, job.InputRenewal,
		}, " "), "a run that is open during a deploy is found by these names")
}

func TestANewerDocumentIsNotTakenForDamage(t *testing.T) {
	var store blobtest.Memory
	require.NoError(t, store.Put(t.Context(), "r/result.json", []byte(`{"failure":[],"version":99}`)))
	result, err := job.Read[job.Result](t.Context(), &store, "r/result.json")
	assert.Regexp(t, "r/result.json "+refusal, err)
	assert.NotErrorIs(t, err, job.ErrMalformed, "that would end the run as died")
	assert.Zero(t, result)

	assert.Regexp(t, refusal, new(runner.Runner).Handle(t.Context(), job.Event{Format: job.Format{Version: newer}}))
}

var (
	// reads finds the type in each call that reads something stored.
	reads = regexp.MustCompile(`\b(?:core\.OpenState|core\.OpenJournal|record\.FrontEnd|job\.Read|format\.Decode)\[([\w.]+)\]`)
	opens = regexp.MustCompile(`formattest\.(?:Opens\[([\w.]+)\]\(t, [\w.]+|Samples\(t, \d+), "([\w-]+)"\)`)
	// views are read from a part of another type's document, or are type parameters.
	views = regexp.MustCompile(`\.(anyMemory|[A-Z])$`)
)

func TestEveryStoredTypeHasSamplesAndEverySampleIsOpened(t *testing.T) {
	stored, sampled, opened := map[string]string{}, map[string]bool{}, map[string]bool{}
	root := stacktest.Root(t)
	for _, dir := range []string{"cmd", "functions", "internal", "test/formats"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, dir), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.Contains(path, "/core/simulation/") {
				return err
			}
			source, err := os.ReadFile(path)
			if strings.HasSuffix(path, "_test.go") {
				for _, match := range opens.FindAllStringSubmatch(string(source), -1) {
					sampled[qualified(path, match[1])], opened[match[2]] = true, true
				}
				return err
			}
			for _, match := range reads.FindAllStringSubmatch(string(source), -1) {
				stored[qualified(path, match[1])] = path
			}
			return err
		}))
	}
	require.Contains(t, stored, "runnable.memory", "the search finds nothing")
	for name, path := range stored {
		assert.True(t, sampled[name] || views.MatchString(name), "%s reads %s, which no formattest.Opens checks: see docs/reference/formats.md", path, name)
	}
	files, err := filepath.Glob("testdata/*/documents/*.json")
	require.NoError(t, err)
	for _, file := range files {
		assert.True(t, opened[strings.TrimSuffix(filepath.Base(file), ".json")], "no test opens %s", file)
	}
}

// qualified gives the name of a type, as written in a file, with its package.
func qualified(path, name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return filepath.Base(filepath.Dir(path)) + "." + name
}
