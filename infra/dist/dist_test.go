package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

var repository = os.DirFS("../..")

func deployment(t *testing.T, arch architecture, file string) (dir string, text []byte) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, writeDeployment(repository, dir, arch))
	text, err := os.ReadFile(filepath.Join(dir, file))
	require.NoError(t, err)
	return dir, text
}

func TestTheArchivesTemplateTakesEachFunctionPrebuilt(t *testing.T) {
	_, text := deployment(t, architectures[1], "template.yaml")
	var template struct {
		Resources map[string]struct {
			Type       string         `yaml:"Type"`
			Metadata   map[string]any `yaml:"Metadata"`
			Properties map[string]any `yaml:"Properties"`
		} `yaml:"Resources"`
	}
	require.NoError(t, yaml.Unmarshal(text, &template))

	var found []string
	for id, resource := range template.Resources {
		if resource.Type != "AWS::Serverless::Function" {
			continue
		}
		code := resource.Metadata["DockerContext"]
		if code == nil {
			code = resource.Properties["CodeUri"]
			assert.Equal(t, map[string]any{"SkipBuild": true}, resource.Metadata, id)
		}
		found = append(found, code.(string))
		assert.Equal(t, id, logicalID(code.(string)))
	}
	assert.ElementsMatch(t, functions, found)
	assert.NotRegexp(t, `arm64|ARM_`, string(text))
}

func TestTheRunnersImageNeedsOnlyWhatTheArchiveHolds(t *testing.T) {
	dir, text := deployment(t, architectures[0], "runner/"+dockerfile)
	require.NoError(t, writeFile(filepath.Join(dir, "runner", "bootstrap"), nil))

	copies := regexp.MustCompile(`(?m)^COPY ([^-]\S*)`).FindAllSubmatch(text, -1)

	assert.Len(t, copies, len(imageInputs)+1)
	for _, copied := range copies {
		assert.FileExists(t, filepath.Join(dir, "runner", string(copied[1])))
	}
	assert.NotContains(t, string(text), "go build")
}

func TestAnEditThatFindsNoPlaceIsAnError(t *testing.T) {
	changed := fstest.MapFS{"template.yaml": {Data: []byte("Architectures: [riscv64]")}}
	assert.ErrorContains(t, writeDeployment(changed, t.TempDir(), architectures[0]), "template.yaml has 0 matches")
}

func TestTheArchiveUnpacksWithItsChecksumsAndModes(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	require.NoError(t, copyFiles(repository, dir, companions))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "bootstrap"), []byte("program"), 0o700))

	_, err := pack(dir, out, "lull-v1")

	require.NoError(t, err)
	check := exec.CommandContext(t.Context(), "sh", "-ec", "sha256sum -c lull-v1.tar.gz.sha256; tar -xpzf lull-v1.tar.gz; cd lull-v1; sha256sum -c SHA256SUMS")
	check.Dir = out
	output, err := check.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "examples/runnable/job.yaml: OK")
	info, err := os.Stat(filepath.Join(out, "lull-v1", "bootstrap"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o755), info.Mode())
}
