// Package manual reads the repository's Markdown pages, for the tests that hold them to the code.
package manual

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Page is what can be checked of one Markdown file.
type Page struct {
	// Path is from the root of the repository.
	Path string
	// Anchors are those that GitHub gives its headings.
	Anchors []string
	// Links hold the destinations of links and images, Spans inline code, and Blocks code blocks.
	Links, Spans, Blocks []Excerpt
}

// Excerpt is a piece of a page.
type Excerpt struct {
	// Place is PATH:LINE, of the excerpt or of its paragraph.
	Place string
	Text  string
	// Language is the first word after a block's opening fence, and Note is the rest, which readers do not see.
	Language, Note string
}

// Files lists the repository's files, without build output, hidden directories and test data.
func Files(repository fs.FS) (files []string, err error) {
	err = fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			files = append(files, name)
		case name == "bin", name == "dist", entry.Name() == "testdata", name != "." && name[0] == '.':
			return fs.SkipDir
		}
		return nil
	})
	return files, err
}

// Read parses every page of the repository.
func Read(repository fs.FS) ([]Page, error) {
	files, err := Files(repository)
	if err != nil {
		return nil, err
	}
	var pages []Page
	for _, name := range files {
		if path.Ext(name) != ".md" {
			continue
		}
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			return nil, err
		}
		pages = append(pages, Parse(name, source))
	}
	return pages, nil
}

// Parse reads one page.
func Parse(name string, source []byte) Page {
	page, line := Page{Path: name}, 1
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			if node.Type() == ast.TypeBlock && node.Lines().Len() > 0 {
				line = 1 + bytes.Count(source[:node.Lines().At(0).Start], []byte("\n"))
			}
			page.add(node, source, fmt.Sprintf("%s:%d", name, line))
		}
		return ast.WalkContinue, nil
	})
	return page
}

func (p *Page) add(node ast.Node, source []byte, place string) {
	switch node := node.(type) {
	case *ast.Heading:
		p.addAnchor(plain(node, source))
	case *ast.Link:
		p.Links = append(p.Links, Excerpt{Place: place, Text: string(node.Destination)})
	case *ast.Image:
		p.Links = append(p.Links, Excerpt{Place: place, Text: string(node.Destination)})
	case *ast.CodeSpan:
		p.Spans = append(p.Spans, Excerpt{Place: place, Text: plain(node, source)})
	case *ast.CodeBlock:
		p.Blocks = append(p.Blocks, Excerpt{Place: place, Text: string(node.Lines().Value(source))})
	case *ast.FencedCodeBlock:
		block := Excerpt{Place: place, Text: string(node.Lines().Value(source))}
		if node.Info != nil {
			block.Language, block.Note, _ = strings.Cut(string(node.Info.Value(source)), " ")
		}
		p.Blocks = append(p.Blocks, block)
	}
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)

func (p *Page) addAnchor(heading string) {
	first := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := first
	for repeat := 1; slices.Contains(p.Anchors, anchor); repeat++ {
		anchor = fmt.Sprintf("%s-%d", first, repeat)
	}
	p.Anchors = append(p.Anchors, anchor)
}

// plain returns the text under a node, on one line and without its markup.
func plain(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return strings.ReplaceAll(string(leaf.Value(source)), "\n", " ")
	}
	var words strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		words.WriteString(plain(child, source))
	}
	return words.String()
}
