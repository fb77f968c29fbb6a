package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/lullops/lull/bench/report"
)

// describeRun names the machine by its hardware, and never by its host name.
func describeRun(ctx context.Context, trial bool) report.Origin {
	var kibibytes float64
	_, _ = fmt.Sscan(procField("/proc/meminfo", "MemTotal"), &kibibytes)
	commit, _ := exec.CommandContext(ctx, "git", "describe", "--always", "--dirty", "--exclude=*").Output() // There may be no checkout.
	return report.Origin{
		Machine: fmt.Sprintf("%d cores of %s, %.0f GiB, %s/%s, %s", runtime.NumCPU(),
			cmp.Or(procField("/proc/cpuinfo", "model name"), "an unnamed CPU"), kibibytes/(1<<20), runtime.GOOS, runtime.GOARCH, runtime.Version()),
		Commit: cmp.Or(strings.TrimSpace(string(commit)), "unknown"),
		Date:   time.Now().UTC().Format(time.DateOnly),
		Trial:  trial,
	}
}

func procField(path, name string) string {
	text, _ := os.ReadFile(path) // What cannot be read is left out.
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
