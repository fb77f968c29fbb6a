package docs_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/test/docs/manual"
)

var repository = os.DirFS("../..")

func readManual(t *testing.T) []manual.Page {
	t.Helper()
	pages, err := manual.Read(repository)
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	return pages
}

// eachSource visits the files that are not pages.
func eachSource(t *testing.T, visit func(name, text string)) {
	t.Helper()
	files, err := manual.Files(repository)
	require.NoError(t, err)
	for _, name := range files {
		if path.Ext(name) != ".md" {
			text, err := fs.ReadFile(repository, name)
			require.NoError(t, err)
			visit(name, string(text))
		}
	}
}

// follow says why a link in the file from leads nowhere. Links to other sites are not tried.
func follow(pages []manual.Page, from, link string) error {
	target, err := url.Parse(link)
	if err != nil || target.IsAbs() {
		return err
	}
	file := from
	if target.Path != "" {
		file = path.Join(path.Dir(from), target.Path)
	}
	if _, err := fs.Stat(repository, file); err != nil || target.Fragment == "" {
		return err
	}
	if !slices.ContainsFunc(pages, func(p manual.Page) bool { return p.Path == file && slices.Contains(p.Anchors, target.Fragment) }) {
		return fmt.Errorf("%s has no heading for #%s", file, target.Fragment)
	}
	return nil
}

func TestEveryLinkInThePagesResolves(t *testing.T) {
	pages, links := readManual(t), 0
	for _, page := range pages {
		for _, link := range page.Links {
			links++
			assert.NoError(t, follow(pages, page.Path, link.Text), link.Place)
		}
	}
	assert.NotZero(t, links)
}

func TestEveryPageThatTheCodeAndTheTemplatesNameExists(t *testing.T) {
	mention := regexp.MustCompile(`(?:[^\w/]|\.\./)(docs/[\w/-]+\.md(?:#[\w-]+)?)`)
	pages := readManual(t)
	var naming []string
	eachSource(t, func(name, text string) {
		for _, match := range mention.FindAllStringSubmatch(text, -1) {
			naming = append(naming, name)
			assert.NoError(t, follow(pages, ".", match[1]), name)
		}
	})
	assert.Contains(t, naming, "template.yaml")
}

func TestABrokenLinkIsNoticed(t *testing.T) {
	pages := []manual.Page{manual.Parse("README.md", []byte("# The `lull` way, twice\n# The lull way: twice\n"))}

	assert.NoError(t, follow(pages, "README.md", "#the-lull-way-twice"))
	assert.NoError(t, follow(pages, "events/README.md", "../README.md#the-lull-way-twice-1"))
	assert.ErrorContains(t, follow(pages, "README.md", "#the-lull-way"), "no heading")
	assert.ErrorIs(t, follow(pages, "events/README.md", "LICENSE"), fs.ErrNotExist)
}
