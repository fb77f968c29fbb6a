package tmpl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzTemplate(f *testing.F) {
	const value = "hunter2-hunter2"
	for _, text := range []string{
		`{{ .s | upper | repeat 3 }}`, `{{ range $k, $v := .m }}{{ $k }}{{ break }}{{ else }}-{{ end }}`, `{{ fail .s }}`, `{{ index .s .s }}`,
		`{{ define "a" }}{{ .x.y }}{{ end }}{{ template "a" .s }}`, `{{ printf "%d" .s | fromYaml | toJson }}`, `{{ regexMatch (print "(" .s) "" }}`, `{{ range .s }}{{ end }}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		output, err := execute(t.Context(), strict, Source{Text: text}, dict{"s": value, "m": dict{value: []any{value}}})
		require.LessOrEqual(t, len(output), MaxOutput)
		require.Empty(t, heavyTurn)
		if err != nil && !strings.Contains(text, value) {
			require.NotContains(t, err.Error(), value)
		}
	})
}
