// Package formattest checks a stored type against the samples that releases have written of it,
// which are in test/formats/testdata.
package formattest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/format"
)

// everyField names the sample in which no field is zero.
const everyField = "every field"

// Opens checks that each sample of a kind is read as a T and written again with nothing lost or
// changed, and that it is refused with a newer version. It returns the samples of format 1, by name.
func Opens[T any](t *testing.T, family format.Family, kind string) map[string]T {
	t.Helper()
	opened := map[string]T{}
	for version := family.Version; version >= 1; version-- {
		for name, sample := range Samples(t, version, kind) {
			what := fmt.Sprintf("the sample %q of %s in format %d", name, kind, version)
			value, err := format.Decode[T](family, what, sample)
			require.NoError(t, err)
			written, err := format.Encode(family, value)
			require.NoError(t, err)
			assert.Subset(t, leaves(t, written), leaves(t, With(t, sample, family.Member, nil)), "%s has lost something", what)
			opened[name] = value

			_, err = format.Decode[T](family, what, With(t, sample, family.Member, family.Version+1))
			assert.ErrorIs(t, err, format.ErrNewer, what)
		}
	}
	return opened
}

// Samples returns what the releases with a format wrote of a kind, by name.
func Samples(t *testing.T, version int, kind string) map[string]json.RawMessage {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Dir(t), strconv.Itoa(version), "documents", kind+".json"))
	require.NoError(t, err, "docs/reference/formats.md says how to add samples")
	var samples map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &samples))
	require.Contains(t, samples, everyField, kind)
	for name, sample := range samples {
		var compact bytes.Buffer
		require.NoError(t, json.Compact(&compact, sample))
		samples[name] = compact.Bytes()
	}
	return samples
}

// leaves lists each value in a JSON document but null, with its path.
func leaves(t *testing.T, document []byte) (all []string) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for name, member := range value {
				walk(path+"."+name, member)
			}
		case []any:
			for i, element := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			all = append(all, fmt.Sprintf("%s = %#v", path, value))
		}
	}
	var root any
	require.NoError(t, json.Unmarshal(document, &root))
	walk("", root)
	return all
}

// With returns a JSON object with one member set.
func With(t *testing.T, object []byte, member string, value any) []byte {
	t.Helper()
	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(object, &members))
	var err error
	members[member], err = json.Marshal(value)
	require.NoError(t, err)
	edited, err := json.Marshal(members)
	require.NoError(t, err)
	return edited
}

// Dir is where the samples are, in a directory for each format.
func Dir(t *testing.T) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, "test", "formats", "testdata")
		}
	}
	require.Fail(t, "the test is not running in the repository")
	return ""
}
