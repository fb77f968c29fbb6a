package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/lullops/lull/internal/runner/job"
)

// writeFiles writes files that cannot leave dir.
func writeFiles(dir string, files ...job.File) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range files {
		name := path.Clean(file.Path)
		if !filepath.IsLocal(name) || name == "." {
			return fmt.Errorf("write %q: give a relative path that stays within its directory", file.Path)
		}
		// Removing first replaces a link instead of writing through it.
		if err := cmp.Or(root.MkdirAll(path.Dir(name), 0o700), root.RemoveAll(name), root.WriteFile(name, file.Content, 0o600)); err != nil {
			return fmt.Errorf("write %q: %w", file.Path, err)
		}
	}
	return nil
}

// replaceFiles renames each file into place, so that no reader sees half of one.
func replaceFiles(dir string, files []job.File) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range files {
		draft := job.File{Path: path.Clean(file.Path) + ".new", Content: file.Content}
		err = errors.Join(err, writeFiles(dir, draft), root.Rename(draft.Path, file.Path))
	}
	return err
}
