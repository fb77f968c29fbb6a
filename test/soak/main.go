// Command soak shares a span of time among the seeded tests and the fuzz targets. Run it from the
// root of the repository, as `make soak` does.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lullops/lull/internal/devstack/soak"
	"github.com/lullops/lull/internal/devstack/testindex"
)

// grace lets a test end the trial that it began within its share. One that takes longer has hung.
const grace = 5 * time.Minute

func main() {
	span := flag.Duration("for", 30*time.Minute, "begin no trial after this long")
	only := flag.String("run", "", "soak only the tests whose directory/name matches this regular expression")
	flag.Parse()
	if err := run(*span, *only); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func run(span time.Duration, only string) error {
	tests, err := choose(only)
	if err != nil {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	end := time.Now().Add(span)
	var failed []string
	for i, test := range tests {
		left := time.Until(end)
		if left <= 0 {
			fmt.Printf("The time ran out before the last %d of %d tests.\n", len(tests)-i, len(tests))
			break
		}
		// What one test overruns or leaves unused is shared among the rest.
		share := max(time.Second, (left / time.Duration(len(tests)-i)).Round(time.Second))
		output, err := command(test, share, filepath.Join(cache, "lull", "fuzz")).CombinedOutput()
		if err != nil {
			failed = append(failed, test.Name)
			fmt.Printf("FAIL %s/%s: %v\n%s\n", test.Dir, test.Name, err, withoutPasses.ReplaceAll(output, nil))
			continue
		}
		fmt.Printf("ok   %s/%s: %s\n", test.Dir, test.Name, extent(string(output)))
	}
	if len(failed) > 0 {
		return errors.New("failed: " + strings.Join(failed, ", "))
	}
	return nil
}

// choose returns the tests in a new order, so that short soaks do not always miss the same ones.
func choose(only string) ([]testindex.Test, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	tests, err := testindex.Read(os.DirFS("."))
	if err != nil {
		return nil, err
	}
	tests = slices.DeleteFunc(tests, func(test testindex.Test) bool {
		return !test.Soaks && !test.IsFuzz() || !pattern.MatchString(test.Dir+"/"+test.Name)
	})
	if len(tests) == 0 {
		return nil, fmt.Errorf("no seeded test or fuzz target below this directory matches %q", only)
	}
	rand.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
	return tests, nil
}

func command(test testindex.Test, share time.Duration, corpus string) *exec.Cmd {
	name := "^" + test.Name + "$"
	arguments := []string{"test", "./" + test.Dir, "-v", "-count=1", "-timeout", (share + grace).String(), "-run", name}
	if test.IsFuzz() {
		// go test's own -fuzz would first spend minutes on instrumenting every dependency.
		arguments = append(arguments, "-gcflags=github.com/lullops/lull/...=-d=libfuzzer", "-args",
			"-test.fuzz", name, "-test.fuzztime", share.String(), "-test.fuzzcachedir", filepath.Join(corpus, test.Dir))
	}
	command := exec.Command("go", arguments...)
	command.Env = append(os.Environ(), soak.DurationSetting+"="+share.String())
	return command
}

var (
	withoutPasses = regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`)
	tried         = regexp.MustCompile(`soak: tried (.*)`)
	executions    = regexp.MustCompile(`execs: (\d+)`)
)

// extent tells from a test's output how much it got done.
func extent(output string) string {
	if counts := executions.FindAllStringSubmatch(output, -1); counts != nil {
		return counts[len(counts)-1][1] + " inputs"
	}
	var parts []string
	for _, match := range tried.FindAllStringSubmatch(output, -1) {
		parts = append(parts, match[1])
	}
	if parts == nil {
		return "once, at full size"
	}
	return strings.Join(parts, ", ")
}
