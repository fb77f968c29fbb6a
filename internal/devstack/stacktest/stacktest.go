// Package stacktest gives a test a lull of its own, on servers that all tests of its package share.
//
//	func TestMain(m *testing.M) { stacktest.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		t.Parallel()
//		env := stacktest.New(t)
//		env.Apply(manifest)
//		// Run lull in this process with env.Getenv and env.Deployment.AWS, or ask New for WithFunctions.
//		env.WaitForCondition("ExternalSecret", "db", "Ready", "True")
//		assert.Len(t, env.Calls(proxy.Match{Resource: "secrets", Writes: true}), 1)
//	}
//
// The functions have only the rights of infra/rbac, and a call that those refuse fails the test.
// The servers start at the first New. Under -short, New skips the test.
package stacktest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/kube"
)

// shared is the state of one test binary.
var shared struct {
	sync.Mutex

	options devstack.Options
	stack   *devstack.Stack
	kube    *kube.Client
	err     error
}

// Main runs a package's tests, stops the servers and exits. Call it from TestMain.
//
// It runs two tests for each core, since every tick waits for its watches to fall quiet, and at most
// eight, since they share one moto, which uses one core.
func Main(m *testing.M) { MainParallel(m, min(2*runtime.GOMAXPROCS(0), 8)) }

// MainParallel is Main with another default for -parallel, for tests that do little but wait.
func MainParallel(m *testing.M, tests int) {
	if err := flag.Set("test.parallel", strconv.Itoa(tests)); err != nil {
		panic(err)
	}
	os.Exit(run(m, devstack.Options{}))
}

// MainAWSOnly is Main for a package whose tests need no cluster.
func MainAWSOnly(m *testing.M) { os.Exit(run(m, devstack.Options{AWSOnly: true})) }

func run(m *testing.M, options devstack.Options) int {
	dir, err := os.MkdirTemp("", "lull-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	if options.Rights, err = devstack.ShippedRights(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	options.Dir, options.Progress = dir, os.Stderr
	shared.options = options
	code := m.Run()
	if shared.stack != nil {
		shared.stack.Stop()
	}
	return code
}

// Stack returns the shared servers, and starts them if no test has yet.
func Stack(t testing.TB) *devstack.Stack {
	t.Helper()
	skipIfShort(t)
	shared.Lock()
	defer shared.Unlock()
	if shared.stack == nil && shared.err == nil {
		shared.stack, shared.err = devstack.Start(context.Background(), shared.options)
		if shared.err == nil && shared.stack.Admin != nil {
			shared.kube, shared.err = kube.New(shared.stack.Admin)
		}
		if shared.err == nil {
			shared.err = installUpstreamCRDs(context.Background())
		}
	}
	require.NoError(t, shared.err)
	return shared.stack
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the local stack")
	}
	require.NotEmpty(t, shared.options.Dir, "this package needs: func TestMain(m *testing.M) { stacktest.Main(m) }")
}

// Root returns the path of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	require.Fail(t, "the test is not running in the repository")
	return ""
}

// Corpus returns a path in the corpus of other projects' manifests, and skips the test if it is absent.
func Corpus(t testing.TB, elements ...string) string {
	t.Helper()
	corpus := filepath.Join(Root(t), "..", "shared", "corpus")
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("the corpus is not on this machine")
	}
	return filepath.Join(corpus, filepath.Join(elements...))
}
