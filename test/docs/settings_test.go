package docs_test

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheReferenceHasEachSettingThatTheCodeReadsAndNoOther(t *testing.T) {
	// lull sets these for its own child processes.
	notSettings := []string{"LULL_RUN", "LULL_SERVER"}
	literal := regexp.MustCompile(`"(LULL_[A-Z_]+)"`)
	var read []string
	eachSource(t, func(name, text string) {
		forTests := strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "internal/devstack/") && name != "internal/devstack/tools/tools.go"
		if forTests || !strings.HasPrefix(name, "internal/") {
			return
		}
		for _, match := range literal.FindAllStringSubmatch(text, -1) {
			if !slices.Contains(notSettings, match[1]) {
				read = append(read, match[1])
			}
		}
	})
	page, err := fs.ReadFile(repository, "docs/reference.md")
	require.NoError(t, err)
	described := regexp.MustCompile(`LULL_[A-Z_]+`).FindAllString(string(page), -1)

	slices.Sort(read)
	slices.Sort(described)
	assert.Equal(t, slices.Compact(read), slices.Compact(described), "the settings are in test/docs/reference/page.md.tmpl")
}
