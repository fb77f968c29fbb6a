package address

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"github.com/o/r/dir?ref=v1", "git::https://u:p@host/r.git//a/../b", "git@host:o/r.git", "b.s3.amazonaws.com/k.zip",
		"www.googleapis.com/storage/v1/b/o", "https://host/m.zip//..", "git::ssh://-oProxyCommand=x/r", "file::/tmp", "hg::http://h/r",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := Parse(text)
		if err != nil {
			require.Contains(t, []error{errUnsupported, errGCS, errMercurial, errSubdir}, err, "an error may quote no address")
			return
		}
		require.Contains(t, []string{"https", "http", "ssh", "git"}, at.URL.Scheme)
		require.True(t, filepath.IsLocal(at.Subdir))
		require.False(t, strings.HasPrefix(at.URL.Host, "-"), "git would take it for an option")

		// The download is given the location as text, and must reach what was checked.
		again, err := at.URL.Parse(at.URL.String())
		if err == nil {
			require.Equal(t, at.URL.Scheme+at.URL.Host, again.Scheme+again.Host)
		}
	})
}
