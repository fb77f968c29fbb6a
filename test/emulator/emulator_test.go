// Package emulator_test runs the shipped binaries on the samples in events/, under AWS's Runtime
// Interface Emulator, which is what `sam local invoke` puts them in.
package emulator_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/child"
	"github.com/lullops/lull/internal/devstack/port"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// buildEmulator builds the tool of tools.mod, whose dependencies stay out of go.mod.
func buildEmulator(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "aws-lambda-rie")
	run(t, ".", "go", "build", "-modfile=tools.mod", "-o", binary, "tool")
	return binary
}

// buildFunction calls the Makefile as `sam build` does, but for this machine's architecture.
func buildFunction(t *testing.T, name string) string {
	dir := t.TempDir()
	target := "build-" + strings.ToUpper(name[:1]) + name[1:] + "Function"
	run(t, stacktest.Root(t), "make", target, "ARTIFACTS_DIR="+dir, "LAMBDA_ARCH="+runtime.GOARCH)
	return filepath.Join(dir, "bootstrap")
}

// function is a binary under the emulator.
type function struct {
	address, log string
}

func freeAddress(t *testing.T) string {
	reserved, err := port.Reserve()
	require.NoError(t, err)
	t.Cleanup(reserved.Release)
	return reserved.Address()
}

// start runs the emulator until the test ends. It gives both addresses, since the default is every interface.
func start(t *testing.T, emulator, bootstrap string, environ []string) function {
	runtimeAPI, address := freeAddress(t), freeAddress(t)
	f := function{address: address, log: filepath.Join(t.TempDir(), "log")}
	cmd := exec.CommandContext(t.Context(), emulator, "--runtime-api-address", runtimeAPI, "--runtime-interface-emulator-address", address, bootstrap)
	cmd.Dir, cmd.Env = filepath.Dir(bootstrap), append([]string{"PATH=" + child.SystemPath, "TMPDIR=" + t.TempDir()}, environ...)
	process, err := child.StartLogged(cmd, f.log)
	require.NoError(t, err)
	t.Cleanup(func() {
		if <-process.Done(); t.Failed() {
			t.Log(f.readLog(t))
		}
	})
	stacktest.Eventually(t, "the emulator listens", func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && connection.Close() == nil
	})
	return f
}

func (f function) invoke(t *testing.T, event []byte) []byte {
	url := "http://" + f.address + "/2015-03-31/functions/function/invocations"
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(event))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", body)
	require.NotContains(t, string(body), `"errorMessage"`)
	return body
}

func (f function) readLog(t *testing.T) string {
	text, err := os.ReadFile(f.log)
	require.NoError(t, err)
	return string(text)
}
