package runner

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// limits bound what an archive may unpack to.
type limits struct {
	bytes int64
	// entries also bounds the directories, which need no entry of their own.
	entries int
}

var defaultLimits = limits{bytes: 256 << 20, entries: 100_000}

const (
	maxEntryPath  = 4 << 10
	maxEntryDepth = 100
	// What headers and padding may add to an archive: for each entry, and once.
	headerRoom, spareRoom = 4 << 10, 1 << 20

	smallerArchive = "leave out what the module does not need"
)

// Unpack extracts a source's tar.gz into dir, and refuses entries and links that leave it.
func Unpack(archive []byte, dir string) error { return unpack(archive, dir, defaultLimits) }

func unpack(archive []byte, dir string, limit limits) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	stream, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return fmt.Errorf("it is not a tar.gz: %w", err)
	}
	// The tar reader goes through any number of extended headers before it returns an entry.
	metered := &io.LimitedReader{R: stream, N: spareRoom}
	entries, room := tar.NewReader(metered), limit.bytes
	out := extractor{root: root, maxDirs: limit.entries}
	for count := 1; ; count++ {
		header, err := entries.Next()
		switch {
		case metered.N <= 0:
			return fmt.Errorf("its headers take more than %d KiB an entry: pack it without extended attributes", headerRoom>>10)
		case errors.Is(err, io.EOF):
			return out.checkLinks()
		case err != nil:
			return fmt.Errorf("it is not a complete tar.gz: %w", err)
		case count > limit.entries:
			return fmt.Errorf("it has more than %d entries: %s", limit.entries, smallerArchive)
		case header.Size > room:
			return fmt.Errorf("it unpacks to more than %s: %s", sizeText(limit.bytes), smallerArchive)
		}
		room -= max(header.Size, 0)
		metered.N += max(header.Size, 0) + headerRoom
		if err := out.extract(header, entries); err != nil {
			return fmt.Errorf("entry %.200q: %w", header.Name, err)
		}
	}
}

func sizeText(size int64) string {
	if size%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", size>>20)
	}
	return fmt.Sprintf("%d bytes", size)
}

// extractor writes an archive's entries below a directory.
type extractor struct {
	root          *os.Root
	dirs, maxDirs int
	// leftBefore is leavingLinks as it was before the archive's first link, and nil until that.
	leftBefore map[string]string
}

func (x *extractor) extract(header *tar.Header, content io.Reader) error {
	name := path.Clean(header.Name)
	switch {
	case len(header.Name) > maxEntryPath || strings.Count(name, "/") > maxEntryDepth:
		return fmt.Errorf("its path is longer than %d KiB or more than %d directories deep: shorten it", maxEntryPath>>10, maxEntryDepth)
	case !filepath.IsLocal(name):
		return errors.New("it leaves the archive")
	}
	if err := x.makeDir(path.Dir(name)); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		return nil
	case tar.TypeDir:
		return x.makeDir(name)
	case tar.TypeSymlink:
		return x.link(name, header.Linkname)
	case tar.TypeReg:
		_ = x.root.Remove(name) // An entry replaces what is there, with its mode.
		file, err := x.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm()|0o600)
		if err != nil {
			return err
		}
		_, err = io.CopyN(file, content, header.Size)
		return errors.Join(err, file.Close())
	default:
		return errors.New("it is not a file, a directory or a symbolic link")
	}
}

func (x *extractor) makeDir(name string) error {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if _, err := x.root.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		if x.dirs++; x.dirs > x.maxDirs {
			return fmt.Errorf("the archive has more than %d directories: %s", x.maxDirs, smallerArchive)
		}
	}
	return x.root.MkdirAll(name, 0o700)
}

func (x *extractor) link(name, target string) (err error) {
	switch {
	case len(target) > maxEntryPath:
		return fmt.Errorf("it links to a path longer than %d KiB: shorten it", maxEntryPath>>10)
	case path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target)):
		return errors.New("it links outside the archive")
	}
	if x.leftBefore == nil {
		if x.leftBefore, err = x.leavingLinks(); err != nil {
			return err
		}
	}
	_ = x.root.Remove(name) // If it stays, Symlink says so.
	return x.root.Symlink(target, name)
}

// checkLinks follows each link once all exist, since links that each look
// harmless can leave the directory together.
func (x *extractor) checkLinks() error {
	if x.leftBefore == nil {
		return nil
	}
	leaving, err := x.leavingLinks()
	for _, name := range slices.Sorted(maps.Keys(leaving)) {
		if leaving[name] != x.leftBefore[name] {
			return fmt.Errorf("entry %.200q: it links outside the archive or in a loop", name)
		}
	}
	return err
}

// leavingLinks gives the target of each link that leaves the directory or loops. It looks on disk,
// since an entry's name may no longer lead to its link.
func (x *extractor) leavingLinks() (map[string]string, error) {
	leaving := map[string]string{}
	dir := filepath.Clean(x.root.Name()) + string(filepath.Separator)
	err := filepath.WalkDir(dir, func(found string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		name := strings.TrimPrefix(found, dir)
		if _, err = x.root.Stat(name); err == nil || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		leaving[name], err = x.root.Readlink(name)
		return err
	})
	return leaving, err
}
