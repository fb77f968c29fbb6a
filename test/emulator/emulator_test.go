// Package emulator_test runs the shipped binaries on the samples in events/, under AWS's Runtime
// Interface Emulator, which is what `sam local invoke` puts them in.
package emulator_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/emulator"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func buildEmulator(t *testing.T) string {
	binary, err := emulator.Build(t.Context(), stacktest.Root(t), t.TempDir())
	require.NoError(t, err)
	return binary
}

func buildFunction(t *testing.T, name string) string {
	bootstrap, err := emulator.BuildFunction(t.Context(), stacktest.Root(t), t.TempDir(), name)
	require.NoError(t, err)
	return bootstrap
}

// function is a binary under the emulator.
type function struct{ *emulator.Function }

// start runs the emulator until the test ends.
func start(t *testing.T, program, bootstrap string, environ []string) function {
	started, err := emulator.Start(t.Context(), emulator.Options{Emulator: program, Bootstrap: bootstrap, Dir: t.TempDir(), Environ: environ})
	require.NoError(t, err)
	f := function{started}
	t.Cleanup(func() {
		if f.Stop(); t.Failed() {
			t.Log(f.readLog(t))
		}
	})
	return f
}

func (f function) invoke(t *testing.T, event []byte) []byte {
	body, err := f.Invoke(t.Context(), event)
	require.NoError(t, err)
	require.NotContains(t, string(body), `"errorMessage"`)
	return body
}

func (f function) readLog(t *testing.T) string {
	text, err := f.Log()
	require.NoError(t, err)
	return text
}
