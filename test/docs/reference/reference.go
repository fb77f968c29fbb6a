// Package reference writes docs/reference.md from the command tree, the SAM template and page.md.tmpl.
// A test in cmd/lull, where the whole tree is at hand, calls it for `make generate`.
package reference

import (
	_ "embed"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
)

//go:embed page.md.tmpl
var page string

// Render returns the page.
func Render(root *cobra.Command, samTemplate []byte) (string, error) {
	stack, err := readStack(samTemplate)
	if err != nil {
		return "", err
	}
	layout, err := template.New("page").Funcs(template.FuncMap{
		"cell": cell, "anchor": anchor, "dedent": dedent, "flags": flags, "parameter": stack.parameter, "setting": stack.setting,
	}).Parse(page)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = layout.Execute(&text, map[string]any{"Root": root, "Commands": commands(root), "Groups": stack.Metadata.Interface.Groups})
	return text.String(), err
}

// cell makes plain text safe in a table.
func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "<", "&lt;", "\n", " ").Replace(text)
}

func code(text string) string { return "`" + text + "`" }
