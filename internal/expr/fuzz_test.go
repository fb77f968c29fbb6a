package expr

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
)

const hidden = "hunter2"

func sample() map[string]any {
	return map[string]any{"r": map[string]any{"a": map[string]any{
		"s": hidden, "c": "x", "n": int64(1), "z": nil,
		"l": []any{hidden, nil, map[string]any{"k": "v", "l": []any{1.5, true}}},
	}}}
}

func TestANumberThatAPathMakesUpIsAJSONNumber(t *testing.T) {
	expanded, err := Expand(map[string]any{"written": "$(r 7)$", "byte": "$(r.a.c.*)$"}, sample())
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"written": int64(7), "byte": int64('x')}, expanded)
}

func TestARangeInsideAnEmptyRangeIsAnError(t *testing.T) {
	_, err := Find(sample(), "r}{range .none}{range @}{end}{end")
	assert.ErrorContains(t, err, "not there")
}

func FuzzExpand(f *testing.F) {
	for _, text := range []string{
		"$(r.a.s)$", "a $(r.a.n)$ b $(date) $('$(')$", `$(r.a.l[?(@.k=="v")].l[-1])$`, "$(r['a'].l[0,2]..k)$", "$(r.a.*)$", "$(r 7)$",
		"$(r}{range .r.a.l[*]}{@}{end)$", "$(r.a.l[?(@>1)])$", "$(r.a.l[1:9:2])$", "$($($(\n)$",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		roots, template := sample(), map[string]any{"f": text}
		for _, expand := range []func(_, _ map[string]any) (map[string]any, error){Expand, ExpandStrict} {
			expanded, err := expand(template, roots)
			if err != nil {
				require.True(t, strings.HasPrefix(err.Error(), "f: "), err)
				require.True(t, strings.Contains(text, hidden) || !strings.Contains(err.Error(), hidden), err)
				continue
			}
			encoded, err := json.Marshal(runtime.DeepCopyJSON(expanded)) // It panics on what is not JSON.
			require.NoError(t, err)
			require.LessOrEqual(t, len(encoded), 6*(len(text)+maxInserted))
		}
		require.Equal(t, sample(), roots)

		escaped, err := Expand(map[string]any{"f": strings.ReplaceAll(text, opener, escape)}, roots)
		require.NoError(t, err)
		require.Equal(t, template, escaped)
	})
}

// A Stack orders its nodes by References, so a template must read no node that those leave out.
func FuzzReferences(f *testing.F) {
	for _, text := range []string{"$(r.a.s)$", "$(r['a'].l[0])$-$(r.b.x)$", "$({.r.b})$", "$(r.b.l[?(@.k)])$", "$(r..s)$", "$(r.b $.r.a.s)$", "$(r.b\\.x)$"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		template := map[string]any{"f": text}
		references, err := References(template, "r")
		if err != nil {
			return
		}
		all, named := map[string]any{"a": sample()["r"].(map[string]any)["a"], "b": map[string]any{"x": "y"}}, map[string]any{}
		for _, reference := range references {
			require.Equal(t, "f", reference.Field)
			if member, exists := all[reference.Name]; exists {
				named[reference.Name] = member
			}
		}
		want, wantErr := ExpandStrict(template, map[string]any{"r": all})
		got, gotErr := ExpandStrict(template, map[string]any{"r": named})
		require.Equal(t, wantErr == nil, gotErr == nil)
		require.Equal(t, want, got)
	})
}
