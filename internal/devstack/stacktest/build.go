package stacktest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// built holds the programs that this process has brought up to date.
var built struct {
	sync.Mutex

	programs []string
}

// Build builds "lull" or functions such as "runner", and returns the directory of the binaries.
// All packages share it, since go build does not link a binary again that is up to date.
func Build(t testing.TB, programs ...string) string {
	t.Helper()
	skipIfShort(t)
	built.Lock()
	defer built.Unlock()
	dir := filepath.Join(Root(t), "bin", "test")
	for _, program := range programs {
		if !slices.Contains(built.programs, program) {
			build(t, dir, program)
			built.programs = append(built.programs, program)
		}
	}
	return dir
}

func build(t testing.TB, dir, program string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o750))
	turn := flock.New(filepath.Join(dir, program+".lock"))
	require.NoError(t, turn.Lock())
	defer turn.Close()
	source := "./functions/" + program
	if program == "lull" {
		source = "./cmd/lull"
	}
	// With the commit stamped in, every commit would change every binary.
	cmd := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(dir, program), source)
	cmd.Dir = Root(t)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "build %s:\n%s", program, output)
}
