package stacktest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

const alone = "LULL_TEST_ALONE"

// Alone runs a test's body in a process with servers of its own. It is for a test that leaves so
// many objects behind that every later test's feed would be slow to list them.
func Alone(t *testing.T, body func(*testing.T)) {
	t.Helper()
	if os.Getenv(alone) == t.Name() {
		body(t)
		return
	}
	NeedsOwnCRDs(t)
	rerun(t, "^"+t.Name()+"$", alone+"="+t.Name())
}

// rerun runs the package's matching tests in a new process, with one more variable set.
func rerun(t *testing.T, pattern, variable string) {
	t.Helper()
	skipIfShort(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", pattern) //nolint:gosec // The test binary runs itself.
	cmd.Env = append(os.Environ(), variable)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NotContains(t, string(output), "no tests to run")
}
