package runner

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type entry struct{ name, content, link string }

func archiveOf(t testing.TB, entries ...entry) []byte {
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	files := tar.NewWriter(zip)
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Mode: 0o755, Size: int64(len(e.content)), Typeflag: tar.TypeReg}
		if e.link != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, e.link
		}
		require.NoError(t, files.WriteHeader(header))
		_, err := files.Write([]byte(e.content))
		require.NoError(t, err)
	}
	require.NoError(t, files.Close())
	require.NoError(t, zip.Close())
	return out.Bytes()
}

func TestUnpackKeepsFilesModesAndInnerLinks(t *testing.T) {
	dir := t.TempDir()
	archive := archiveOf(t, entry{name: "app/shared", link: "../modules"}, entry{name: "./modules/run.sh", content: "true"})
	require.NoError(t, unpack(archive, dir, defaultLimits))
	info, err := os.Stat(filepath.Join(dir, "app/shared/run.sh"))
	require.NoError(t, err)
	require.NotZero(t, info.Mode()&0o100)
}

func TestAnArchiveThatIsBrokenOrLeavesItsDirectoryIsRefused(t *testing.T) {
	whole := archiveOf(t, entry{name: "a", content: "some content"})
	for name, tc := range map[string]struct {
		archive []byte
		want    string
	}{
		"a path above the root":     {archiveOf(t, entry{name: "../a"}), "leaves the archive"},
		"an absolute path":          {archiveOf(t, entry{name: filepath.Join(t.TempDir(), "a")}), "leaves the archive"},
		"a link above the root":     {archiveOf(t, entry{name: "a", link: "../b"}), "links outside"},
		"an absolute link":          {archiveOf(t, entry{name: "a", link: t.TempDir()}), "links outside"},
		"links that leave together": {archiveOf(t, entry{name: "out", link: "here/.."}, entry{name: "here", link: "."}), "links outside"},
		"too many bytes":            {archiveOf(t, entry{name: "a", content: "0123456789"}, entry{name: "b", content: "0123456789"}), "more than 16 bytes"},
		"too many entries":          {archiveOf(t, entry{name: "a"}, entry{name: "b"}, entry{name: "c"}), "more than 2 entries"},
		"too many directories":      {archiveOf(t, entry{name: "a/b/c/d"}), "more than 2 directories"},
		"something else":            {[]byte("<html>not found</html>"), "not a tar.gz"},
		"a truncated download":      {whole[:len(whole)/2], "unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			require.ErrorContains(t, unpack(tc.archive, t.TempDir(), limits{bytes: 16, entries: 2}), tc.want)
		})
	}
}

func TestALinkThatLeavesIsFoundWhateverItsEntryWasCalled(t *testing.T) {
	here := entry{name: "here", link: "."}
	for name, entries := range map[string][]entry{
		"by way of a missing directory":       {here, {name: "none/../out", link: "here/.."}},
		"by way of a link that is then moved": {here, {name: "here/out", link: ".."}, {name: "here", link: "none"}},
	} {
		require.ErrorContains(t, unpack(archiveOf(t, entries...), t.TempDir(), defaultLimits), "links outside", name)
	}
}

// FuzzUnpack reads each line of a script as an entry: NAME, NAME=CONTENT or NAME>TARGET. A script
// that makes no archive is compressed as it is.
func FuzzUnpack(f *testing.F) {
	for _, script := range []string{
		"a/b=text\nl>a\nl/c=more", "../a=x", "h>.\nh/o>..\nh>n", "h>.\nn/../o>h/..", "a>b\nb>a\na/c", "a/b/u>../..\na/b/u/o>../k\no=x", "\x00",
	} {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		outer, err := filepath.EvalSymlinks(t.TempDir())
		require.NoError(t, err)
		dir, limit := filepath.Join(outer, "in"), limits{bytes: 64, entries: 8}
		require.NoError(t, os.Mkdir(dir, 0o700))
		refusal := unpack(scripted(script), dir, limit)

		var size int64
		entries := 0
		require.NoError(t, filepath.Walk(outer, func(name string, info fs.FileInfo, err error) error {
			if err != nil || name == outer || name == dir {
				return err
			}
			require.True(t, strings.HasPrefix(name, dir+"/"), "%q was written outside", name)
			if entries++; info.Mode().IsRegular() {
				size += info.Size()
			}
			if target, err := filepath.EvalSymlinks(name); err == nil && refusal == nil {
				require.True(t, strings.HasPrefix(target+"/", dir+"/"), "%q leads outside", name)
			}
			return nil
		}))
		require.LessOrEqual(t, size, limit.bytes)
		require.LessOrEqual(t, entries, 2*limit.entries)
	})
}

func scripted(script string) []byte {
	var plain, zipped bytes.Buffer
	files := tar.NewWriter(&plain)
	for line := range strings.SplitSeq(script, "\n") {
		name, content, _ := strings.Cut(line, "=")
		header := &tar.Header{Name: name, Size: int64(len(content))}
		if name, target, isLink := strings.Cut(line, ">"); isLink {
			header, content = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}, ""
		}
		if files.WriteHeader(header) != nil {
			plain.Reset()
			plain.WriteString(script)
			break
		}
		_, _ = files.Write([]byte(content))
	}
	zip, _ := gzip.NewWriterLevel(&zipped, gzip.HuffmanOnly)
	_, _ = zip.Write(plain.Bytes())
	_ = zip.Close()
	return zipped.Bytes()
}
