// Package memcap runs a test under a hard cap on its memory.
package memcap

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The smallest and the default JobMemory, in MiB.
const (
	SmallestJob = 128
	DefaultJob  = 256
)

const (
	childSetting = "LULL_TEST_CAPPED"
	overTheCap   = "the process went over its memory cap"
)

// capped runs the body in a copy of this process, which ends as soon as its peak resident memory
// has passed the cap. That is what Lambda counts; an rlimit would count what Go only reserves.
// In the copy itself, capped never returns.
func capped(t *testing.T, mebibytes int, body func()) (output string, err error) {
	t.Helper()
	if os.Getenv(childSetting) != "" {
		go func() {
			for range time.Tick(2 * time.Millisecond) {
				enforce(mebibytes)
			}
		}()
		body()
		t.Logf("peak: %d MiB", enforce(mebibytes))
		t.SkipNow()
	}
	var pattern []string
	for part := range strings.SplitSeq(t.Name(), "/") {
		pattern = append(pattern, "^"+regexp.QuoteMeta(part)+"$")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+strings.Join(pattern, "/")) //nolint:gosec // It is this test.
	// The collector has the limit that a job gives it.
	child.Env = append(os.Environ(), childSetting+"=1", "GOGC=100", fmt.Sprintf("GOMEMLIMIT=%dMiB", mebibytes/4*3))
	printed, err := child.CombinedOutput()
	return string(printed), err
}

func enforce(mebibytes int) (peak int) {
	status, _ := os.ReadFile("/proc/self/status")
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(line, &peak); err != nil {
		panic(fmt.Sprint("read the peak memory: ", err))
	}
	if peak >>= 10; peak >= mebibytes {
		fmt.Println(overTheCap)
		os.Exit(3)
	}
	return peak
}

// Available is false under the race detector, whose own memory would be counted.
func Available() bool {
	info, _ := debug.ReadBuildInfo()
	return runtime.GOOS == "linux" && !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Within fails unless the body passes, and does so within the cap where one can be set.
// It must be all that its test does, since the copy runs that test from its start.
func Within(t *testing.T, mebibytes int, body func()) {
	t.Helper()
	if !Available() {
		body()
		return
	}
	output, err := capped(t, mebibytes, body)
	require.NoError(t, err, "%.2000s", output)
	peak := regexp.MustCompile(`peak: \d+ MiB`).FindString(output)
	require.NotEmpty(t, peak, "the body did not run: %.2000s", output)
	t.Log(peak)
}
