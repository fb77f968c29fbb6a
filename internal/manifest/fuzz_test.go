package manifest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRead(f *testing.F) {
	for _, text := range []string{
		"kind: A\n---\nkind: B\nb: &b {c: 1, c: 2}\nd: {<<: *b}\n...\n", `{"kind":"A"} {"kind":"List","items":[{"kind":"B"}]}`,
		"a: &a [*a]", "\ufeff%YAML 1.1\r\n--- [{kind: A}]\r", "kind: [\n---\nkind: A\nkind: B", "x\nMANIFEST:\n---\nkind: A\nNOTES:\n{",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s Set
		s.Read("f", strings.NewReader(text))
		for _, problem := range s.Problems {
			require.NotEmpty(t, problem.Message)
			require.LessOrEqual(t, problem.Line, len(text)+2)
		}
		// What was read is read the same again from JSON, and a broken neighbour hides none of it.
		again := "a: [\n---\n"
		for _, document := range s.Documents {
			for _, path := range append(document.Repeated(), "kind", "items[0].a") {
				require.LessOrEqual(t, document.At(path).Line, len(text)+1)
			}
			encoded, err := json.Marshal(document.Object)
			require.NoError(t, err)
			again += string(encoded) + "\n"
		}
		var second Set
		second.Read("f", strings.NewReader(again))
		require.Len(t, second.Problems, 1)
		require.Len(t, second.Documents, len(s.Documents))
		for i, document := range s.Documents {
			want, _ := json.Marshal(document.Object)
			got, _ := json.Marshal(second.Documents[i].Object)
			require.JSONEq(t, string(want), string(got))
		}
	})
}
