package main

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// copyFiles copies files and trees to the same paths under dir, without their Go code.
func copyFiles(from fs.FS, dir string, roots []string) error {
	for _, root := range roots {
		err := eachFile(from, root, func(name string, content []byte) error {
			if path.Ext(name) == ".go" {
				return nil
			}
			return writeFile(filepath.Join(dir, name), content)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func eachFile(files fs.FS, root string, visit func(name string, content []byte) error) error {
	return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return visit(name, content)
	})
}

func writeFile(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o644) //nolint:gosec // It is to be published.
}

// pack writes dir as out/NAME.tar.gz, with that file's checksum beside it, and returns its path.
func pack(dir, out, name string) (string, error) {
	archive := filepath.Join(out, name+".tar.gz")
	file, err := os.Create(archive)
	if err != nil {
		return "", err
	}
	zip := gzip.NewWriter(file)
	entries := tar.NewWriter(zip)
	if err := errors.Join(addTree(entries, os.DirFS(dir), name), entries.Close(), zip.Close(), file.Close()); err != nil {
		return "", fmt.Errorf("write %s: %w", archive, err)
	}
	content, err := os.ReadFile(archive)
	if err != nil {
		return "", err
	}
	return archive, writeFile(archive+".sha256", checksum(filepath.Base(archive), content))
}

// addTree adds the files and their SHA256SUMS under top. Their modes do not follow the builder's umask,
// because Lambda's user does not own the binaries that it runs.
func addTree(entries *tar.Writer, files fs.FS, top string) error {
	var sums []byte
	now := time.Now().Truncate(time.Second)
	add := func(name string, content []byte) error {
		header := tar.Header{Name: path.Join(top, name), Size: int64(len(content)), Mode: 0o644, ModTime: now}
		if info, err := fs.Stat(files, name); err == nil && info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		if err := entries.WriteHeader(&header); err != nil {
			return err
		}
		_, err := entries.Write(content)
		return err
	}
	err := eachFile(files, ".", func(name string, content []byte) error {
		sums = append(sums, checksum(name, content)...)
		return add(name, content)
	})
	if err != nil {
		return err
	}
	return add("SHA256SUMS", sums)
}

// checksum is a line for `sha256sum --check`.
func checksum(name string, content []byte) []byte {
	return fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(content), name)
}
