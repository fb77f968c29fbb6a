package devstack_test

import (
	"encoding/json"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/lullops/lull/examples"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/kube"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

// devSession is a running `lull dev`.
type devSession struct {
	t        *testing.T
	bin, dir string
	process  *os.Process
	exited   chan error
	admin    *rest.Config
}

func startDev(t *testing.T, flags ...string) *devSession {
	t.Helper()
	return startDevFrom(t, stacktest.Build(t, append(devstack.AllFunctions(), "lull")...), flags...)
}

// startDevFrom runs the command that is in bin, outside the repository.
func startDevFrom(t *testing.T, bin string, flags ...string) *devSession {
	t.Helper()
	s := &devSession{t: t, bin: bin, exited: make(chan error, 1)}
	s.dir = filepath.Join(t.TempDir(), "it's here")
	cmd := exec.CommandContext(t.Context(), filepath.Join(s.bin, "lull"), append([]string{"dev", "--dir", s.dir}, flags...)...)
	cmd.Env = append(os.Environ(), "LULL_LEASE=30s", "AWS_PROFILE=absent", "TMPDIR="+t.TempDir())
	cmd.Dir, cmd.Stderr = t.TempDir(), os.Stderr
	require.NoError(t, cmd.Start())
	s.process = cmd.Process
	go func() { s.exited <- cmd.Wait() }()
	stacktest.Eventually(t, "the env file is written", func() bool {
		require.Empty(t, s.exited, "lull dev has ended")
		_, err := os.Stat(filepath.Join(s.dir, "env"))
		return err == nil
	})
	config, err := clientcmd.BuildConfigFromFlags("", s.shell(`printf %s "$KUBECONFIG"`))
	require.NoError(t, err)
	s.admin = config
	return s
}

// shell runs a script with the env file loaded and nothing else in its environment. $2 is the binaries' directory.
func (s *devSession) shell(script string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "/bin/sh", "-c", `. "$1/env" && `+script, "sh", s.dir, s.bin)
	cmd.Env = []string{}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(s.t, err, "%s%s", output, stderr.String())
	return string(output)
}

func (s *devSession) log(function string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "logs", function+".log"))
	return string(text)
}

func (s *devSession) apiServerIsUp() bool {
	server, err := url.Parse(s.admin.Host)
	require.NoError(s.t, err)
	conn, err := net.Dial("tcp", server.Host)
	return err == nil && conn.Close() == nil
}

func TestDevTicksAtOnceAndStopsEverythingOnASignal(t *testing.T) {
	s := startDev(t)
	assert.Equal(t, "30s lull-runner", s.shell(`printf '%s %s' "$LULL_LEASE" "$LULL_RUNNER_FUNCTION"`))
	for _, job := range []string{"stamp", "plan", "sync"} {
		stacktest.Eventually(t, job+" has begun", func() bool { return strings.Contains(s.log(job), "START") })
	}
	require.True(t, s.apiServerIsUp())

	require.NoError(t, s.process.Signal(syscall.SIGTERM))

	require.NoError(t, stacktest.Receive(t, "lull dev exits", s.exited))
	assert.False(t, s.apiServerIsUp())
	assert.NoFileExists(t, filepath.Join(s.dir, "env"))
}

func TestManualDevLeavesTheWorkToInvokeAndItsServersDieWithIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ends the children of a killed process")
	}
	s := startDev(t, "--manual")

	summary := s.shell(`"$2/lull" invoke sync`)

	assert.True(t, json.Valid([]byte(summary)), summary)
	assert.Empty(t, s.log("sync"))
	assert.Equal(t, "0,,"+filepath.Join(s.bin, "runner"), s.shell(`printf %s "$LULL_COPIES,$LULL_RUNNER_FUNCTION,$LULL_RUNNER_COMMAND"`))

	require.NoError(t, s.process.Kill())
	stacktest.Eventually(t, "the API server is gone", func() bool { return !s.apiServerIsUp() })
}

func TestTheCommandAloneIsEveryFunction(t *testing.T) {
	alone := t.TempDir()
	// A file that this process wrote could still be open in a fork of it, and then would not start.
	require.NoError(t, exec.CommandContext(t.Context(), "cp", filepath.Join(stacktest.Build(t, "lull"), "lull"), alone).Run())
	s := startDevFrom(t, alone, "--mode", "doorbell")
	client, err := kube.New(s.admin)
	require.NoError(t, err)
	manifest, err := examples.Files.ReadFile("runnable/job.yaml")
	require.NoError(t, err)
	jobs, err := client.Resource(t.Context(), "Job", "default")
	require.NoError(t, err)

	_, err = client.Apply(t.Context(), "default", manifest)

	require.NoError(t, err)
	stacktest.Eventually(t, "the Runnable has its Job", func() bool {
		found, err := jobs.List(t.Context(), metav1.ListOptions{})
		return err == nil && len(found.Items) == 1
	})
	// The doctor calls every function. On a busy machine a cold doorbell can outlast the webhook's timeout.
	stacktest.Eventually(t, "lull doctor finds nothing wrong", func() bool {
		return strings.Contains(s.shell(`"$2/lull" doctor || true`), " 0 failed")
	})
	for _, function := range devstack.AllFunctions() {
		assert.Contains(t, s.log(function), "START", function)
	}
	require.NoError(t, s.process.Signal(syscall.SIGTERM))
	require.NoError(t, stacktest.Receive(t, "lull dev exits", s.exited))
}
