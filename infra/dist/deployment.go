package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

// architecture is one processor, as Go, Lambda and CodeBuild name it.
type architecture struct{ goName, lambda, codeBuild string }

var architectures = []architecture{{"arm64", "arm64", "ARM_CONTAINER"}, {"amd64", "x86_64", "LINUX_CONTAINER"}}

const dockerfile = "infra/runner/Dockerfile"

// imageInputs are what the Dockerfile copies, besides the source.
var imageInputs = []string{"infra/runner/mirror.sh", "internal/devstack/tools/environment.yml", "internal/devstack/tools/checkov.yml"}

// edit replaces the one match of a regular expression.
type edit struct{ pattern, replacement string }

// writeDeployment derives, from the repository's, a template and a context for the runner's image that
// take each function from dir/NAME/bootstrap and compile nothing.
func writeDeployment(repository fs.FS, dir string, arch architecture) error {
	if err := derive(repository, "template.yaml", dir, templateEdits(arch)); err != nil {
		return err
	}
	image := filepath.Join(dir, "runner")
	prebuilt := []edit{
		{`Its context is the root of the repository`, "Its context is the directory of bootstrap"},
		{`FROM \S+ AS function\n(?:.+\n)+`, "FROM scratch AS function\nCOPY bootstrap /bootstrap\n"},
	}
	if err := derive(repository, dockerfile, image, prebuilt); err != nil {
		return err
	}
	return copyFiles(repository, image, imageInputs)
}

func templateEdits(arch architecture) []edit {
	edits := []edit{
		{`Architectures: \[arm64\]`, "Architectures: [" + arch.lambda + "]"},
		{`Type: ARM_CONTAINER`, "Type: " + arch.codeBuild},
		{`DockerContext: \.\n`, "DockerContext: runner\n"},
	}
	const ownLines = `(?:    .*\n)+?`
	for _, name := range functions {
		if name != "runner" {
			edits = append(edits, edit{
				`(  ` + logicalID(name) + `:\n` + ownLines + ` +)BuildMethod: makefile\n(` + ownLines + ` +CodeUri:) \.\n`,
				"${1}SkipBuild: true\n${2} " + name + "\n",
			})
		}
	}
	return edits
}

func logicalID(function string) string {
	return strings.ToUpper(function[:1]) + function[1:] + "Function"
}

// derive writes an edited copy of a file, under the same path in dir. Editing the text keeps its comments.
func derive(from fs.FS, name, dir string, edits []edit) error {
	text, err := fs.ReadFile(from, name)
	if err != nil {
		return err
	}
	for _, e := range edits {
		pattern := regexp.MustCompile(e.pattern)
		if matches := len(pattern.FindAll(text, -1)); matches != 1 {
			return fmt.Errorf("%s has %d matches of %#q, and not one: bring infra/dist into step with it", name, matches, e.pattern)
		}
		text = pattern.ReplaceAll(text, []byte(e.replacement))
	}
	return writeFile(filepath.Join(dir, name), text)
}
