package limits

import (
	"archive/tar"
	"bytes"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/memcap"
	"github.com/lullops/lull/internal/expr"
	"github.com/lullops/lull/internal/runner"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/secrets/provider"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
)

// jobs are each given their usual size, and ten times that.
var jobs = []struct {
	name    string
	usual   int
	prepare func(t testing.TB, n int) (run func() error)
}{
	{"manifests", 50, func(_ testing.TB, n int) func() error {
		return check(numbered("kind: A\nmetadata: {name: a#}\nspec:\n  data:\n  - {key: k, value: v}\n", "---\n", n))
	}},
	{"manifest levels", 20, func(_ testing.TB, n int) func() error {
		return check(`{"kind":"A",` + repeat(`"`+repeat("k", 200)+`":{`, n) + repeat("}", n+1))
	}},
	{"expressions", 50, func(_ testing.TB, n int) func() error {
		text, data := repeat(`$(r.l[?(@.k=="v")].k)$ $(date) `+"\n", n), object{"l": []any{object{"k": "v"}}}
		return func() error { return expand(text, data) }
	}},
	{"expression levels", 20, func(_ testing.TB, n int) func() error {
		template := nested(repeat("k", 200), n, "text")
		return func() error {
			if _, err := expr.References(template, "r"); err != nil {
				return err
			}
			_, err := expr.Expand(template, nil)
			return err
		}
	}},
	{"nodes", 50, func(t testing.TB, n int) func() error {
		stack := chain(n)
		return func() error { return compile(t.Context(), stack) }
	}},
	{"template actions", 50, func(t testing.TB, n int) func() error {
		text := numbered(`k#={{ .value | b64enc | quote }}`, "\n", n)
		return func() error { return render(t.Context(), text, object{"value": "text"}) }
	}},
	{"secret keys", 100, func(_ testing.TB, n int) func() error {
		value := []byte("{" + numbered(`"key#":"value#"`, ",", n) + "}")
		return func() error {
			_, err := provider.Members(value)
			return err
		}
	}},
	{"masked secrets", 20, func(_ testing.TB, n int) func() error {
		secrets := strings.Fields(numbered("#-pass/word", " ", n))
		return func() error {
			if masked := job.NewMasker(secrets).Replace(strings.Join(secrets, " ")); strings.Contains(masked, "word") {
				return fmt.Errorf("not masked: %s", masked)
			}
			return nil
		}
	}},
	{"archive entries", 50, func(t testing.TB, n int) func() error {
		source := archive(t, n, func(i int) tar.Header {
			if i%10 == 9 {
				return tar.Header{Name: fmt.Sprintf("modules/%d/link", i/10), Typeflag: tar.TypeSymlink, Linkname: ".."}
			}
			return tar.Header{Name: fmt.Sprintf("modules/%d/%d.tf", i/10, i)}
		})
		return func() error { return runner.Unpack(source, t.TempDir()) }
	}},
	{"state resources", 200, func(_ testing.TB, n int) func() error {
		data := state(n)
		return func() error {
			chunks, err := kubestate.Split(data)
			if err != nil {
				return err
			}
			stored, err := kubestate.Join(bytes.Join(chunks, nil))
			if err == nil {
				_, err = engine.ParseState(stored)
			}
			return err
		}
	}},
}

func check(text string) func() error {
	return func() error {
		set, err := readManifests(strings.NewReader(text))
		for _, document := range set.Documents {
			document.Repeated()
		}
		return err
	}
}

// allocated is the least of a few runs, so that neither a cold pool nor another goroutine counts.
func allocated(t *testing.T, run func() error) (bytes, count uint64) {
	t.Helper()
	bytes, count = math.MaxUint64, math.MaxUint64
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := run()
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		bytes, count = min(bytes, after.TotalAlloc-before.TotalAlloc), min(count, after.Mallocs-before.Mallocs)
	}
	return bytes, count
}

func TestTenTimesTheSizeAllocatesAboutTenTimesAsMuch(t *testing.T) {
	if !memcap.Available() {
		t.Skip("the race detector empties pools at random")
	}
	// Slices and maps grow in steps. What is quadratic comes near a hundred.
	const allowed = 20
	for _, j := range jobs {
		t.Run(j.name, func(t *testing.T) {
			usualBytes, usualCount := allocated(t, j.prepare(t, j.usual))
			bytes, count := allocated(t, j.prepare(t, 10*j.usual))
			t.Logf("bytes x%.1f, allocations x%.1f", float64(bytes)/float64(usualBytes), float64(count)/float64(usualCount))
			assert.LessOrEqual(t, bytes, allowed*usualBytes, "bytes")
			assert.LessOrEqual(t, count, allowed*usualCount, "allocations")
		})
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, j := range jobs {
		for _, n := range []int{j.usual, 10 * j.usual} {
			b.Run(fmt.Sprint(j.name, "/", n), func(b *testing.B) {
				run := j.prepare(b, n)
				b.ReportAllocs()
				for b.Loop() {
					require.NoError(b, run())
				}
			})
		}
	}
}
