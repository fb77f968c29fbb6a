// Package docs_test holds the manual to the code.
package docs_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/testindex"
)

func TestEachGuaranteeNamesATestThatExists(t *testing.T) {
	tests, err := testindex.Read(os.DirFS("../.."))
	require.NoError(t, err)
	exists := map[string]bool{}
	for _, test := range tests {
		exists[test.Name] = true
	}
	page, err := os.ReadFile("../../docs/guarantees.md")
	require.NoError(t, err)

	rows := regexp.MustCompile(`(?m)^\| .*`).FindAllString(string(page), -1)
	require.NotEmpty(t, rows)
	testName := regexp.MustCompile(`\b(?:Test|Fuzz)[A-Z]\w+`)
	for _, row := range rows {
		if strings.HasPrefix(row, "| Guarantee |") {
			continue
		}
		names := testName.FindAllString(row, -1)
		assert.NotEmpty(t, names, "no test is behind %s", row)
		for _, name := range names {
			assert.True(t, exists[name], "there is no %s", name)
		}
	}
}
