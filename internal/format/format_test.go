package format_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/format"
)

var second = format.Family{Version: 2, Member: "format"}

type thing struct {
	Name string `json:"name,omitempty"`
	Size int    `json:"size,omitempty"`
}

func TestOnlyWhatThisReleaseKnowsIsDecoded(t *testing.T) {
	const newer = "the thing has format 3, and this release reads up to 2: upgrade lull"
	for name, tc := range map[string]struct{ data, err string }{
		"the current version":     {data: `{"format":2,"name":"a"}`},
		"an older version":        {data: `{"format":1,"name":"a"}`},
		"no version":              {data: `{"name":"a"}`},
		"a version of some part":  {data: `{"name":"a","part":{"format":3}}`},
		"a newer version":         {`{"format":3,"name":"a"}`, newer},
		"a newer shape":           {`{"name":["a"],"format":3}`, newer},
		"damage gives not a part": {`{"name":"a","size":"big"}`, "read the thing: json: cannot unmarshal"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := format.Decode[thing](second, "the thing", []byte(tc.data))
			if tc.err == "" {
				require.NoError(t, err)
				assert.Equal(t, thing{Name: "a"}, got)
				return
			}
			assert.ErrorContains(t, err, tc.err)
			assert.Zero(t, got)
		})
	}
}

func TestAStructIsEncodedWithItsVersion(t *testing.T) {
	text := func(data []byte, err error) string {
		require.NoError(t, err)
		return string(data)
	}
	type own struct {
		Format int `json:"format"`
	}
	assert.JSONEq(t, `{"format":2,"name":"a"}`, text(format.Encode(second, thing{Name: "a"})))
	assert.JSONEq(t, `{"format":2}`, text(format.Encode(second, thing{})))
	assert.JSONEq(t, `{"format":0}`, text(format.Encode(second, own{})), "a field of its own decides")
	assert.JSONEq(t, `{"a":1}`, text(format.Encode(second, map[string]int{"a": 1})), "a map would read it back as a key")
}
