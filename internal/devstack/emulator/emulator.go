// Package emulator runs a function's shipped binary under AWS's Runtime Interface Emulator, which
// is what `sam local invoke` puts it in.
package emulator

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/lullops/lull/internal/devstack/child"
	"github.com/lullops/lull/internal/devstack/port"
)

const startTimeout = 2 * time.Minute

// Build builds the emulator into dir, and returns its path. root is that of the repository.
// It is the tool of tools.mod, whose dependencies stay out of go.mod.
func Build(ctx context.Context, root, dir string) (string, error) {
	binary := filepath.Join(dir, "aws-lambda-rie")
	return binary, run(ctx, root, "go", "build", "-modfile=internal/devstack/emulator/tools.mod", "-o", binary, "tool")
}

// BuildFunction calls the Makefile as `sam build` does, but for this machine's architecture.
func BuildFunction(ctx context.Context, root, dir, name string) (bootstrap string, err error) {
	target := "build-" + strings.ToUpper(name[:1]) + name[1:] + "Function"
	return filepath.Join(dir, "bootstrap"), run(ctx, root, "make", target, "ARTIFACTS_DIR="+dir, "LAMBDA_ARCH="+runtime.GOARCH)
}

func run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// Options say what to run.
type Options struct {
	Emulator, Bootstrap string
	// Dir takes the log and the function's temporary files.
	Dir     string
	Environ []string
}

// Function is a binary under the emulator, which starts it at the first invocation.
type Function struct {
	runtimeAPI, front port.Reservation
	log               string
	process           *child.Process
}

// Start runs the emulator until Stop, and waits for it to listen.
func Start(ctx context.Context, options Options) (f *Function, err error) {
	f = &Function{log: filepath.Join(options.Dir, "log")}
	if f.runtimeAPI, err = port.Reserve(); err != nil {
		return nil, err
	}
	if f.front, err = port.Reserve(); err != nil {
		f.runtimeAPI.Release()
		return nil, err
	}
	if err := f.start(ctx, options); err != nil {
		f.Stop()
		return nil, fmt.Errorf("start the runtime emulator: %w", err)
	}
	return f, nil
}

func (f *Function) start(ctx context.Context, options Options) (err error) {
	// Both addresses are given, since the default is every interface.
	cmd := exec.CommandContext(ctx, options.Emulator,
		"--runtime-api-address", f.runtimeAPI.Address(), "--runtime-interface-emulator-address", f.front.Address(), options.Bootstrap)
	cmd.Dir = filepath.Dir(options.Bootstrap)
	cmd.Env = append([]string{"PATH=" + child.SystemPath, "TMPDIR=" + options.Dir}, options.Environ...)
	if f.process, err = child.StartLogged(cmd, f.log); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", f.front.Address())
		return err == nil && connection.Close() == nil, nil
	})
}

// Stop kills the emulator and the function.
func (f *Function) Stop() {
	if f.process != nil {
		f.process.Kill()
	}
	f.runtimeAPI.Release()
	f.front.Release()
}

// Invoke sends an event and returns the response, which may be the function's error.
func (f *Function) Invoke(ctx context.Context, event []byte) ([]byte, error) {
	url := "http://" + f.front.Address() + "/2015-03-31/functions/function/invocations"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(event))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the runtime emulator answered %s: %s", response.Status, body)
	}
	return body, err
}

// Log returns what the emulator and the function have written.
func (f *Function) Log() (string, error) {
	text, err := os.ReadFile(f.log)
	return string(text), err
}
