package devstack

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// FindBinaries checks that a directory holds the binary of each of the functions.
func FindBinaries(dir string, functions ...string) error {
	for _, name := range functions {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			return fmt.Errorf("the function %s has no binary in %s: run `make build`", name, dir)
		}
	}
	return nil
}

// CommandBinaries returns a BinDir for the lull command, which must be the running program. That is its
// own directory if all functions are there. Otherwise it is one of links to the command, which acts as
// the function whose name it is started under.
func (s *Stack) CommandBinaries() (string, error) {
	command, err := os.Executable()
	if err != nil {
		return "", err
	}
	if beside := filepath.Dir(command); FindBinaries(beside, AllFunctions()...) == nil {
		return beside, nil
	}
	links := s.dir.private("bin")
	if err := os.Mkdir(links, 0o700); err != nil {
		return "", err
	}
	for _, name := range AllFunctions() {
		if err := os.Symlink(command, filepath.Join(links, name)); err != nil {
			return "", err
		}
	}
	return links, nil
}
