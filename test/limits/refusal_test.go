// Package limits checks that input past a limit is refused within little memory, that input below
// one costs what its size explains, and that docs/reference/limits.md tells the truth.
package limits

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	api "github.com/lullops/lull/api/stack/v1alpha1"
	"github.com/lullops/lull/internal/devstack/memcap"
	"github.com/lullops/lull/internal/expr"
	"github.com/lullops/lull/internal/runner"
	"github.com/lullops/lull/internal/runner/blob"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/secrets/provider"
	"github.com/lullops/lull/internal/terraform/engine"
	"github.com/lullops/lull/internal/terraform/engine/kubestate"
)

var repeat = strings.Repeat

// refused checks a refusal under the smallest function's memory. Input is built inside the cap.
func refused(t *testing.T, name, want string, try func(t *testing.T) error) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		memcap.Within(t, memcap.SmallestJob, func() {
			err := try(t)
			require.Error(t, err)
			assert.Regexp(t, want, err.Error())
			assert.Less(t, len(err.Error()), 5<<10, "a refusal must fit a condition")
		})
	})
}

func TestRunawayExpressionsAreRefused(t *testing.T) {
	const visits = `^spec\.f: with r.*limit of 2000000 values: use fewer`
	refused(t, "unions that double", visits, func(*testing.T) error {
		return expand("$(r"+repeat("['a','a']", 60)+")$", nested("a", 60, 1))
	})
	refused(t, "descents in a row", visits, func(*testing.T) error {
		return expand("$(r"+repeat("..a", 30)+")$", nested("a", 60, 1))
	})
	refused(t, "the bytes of a repeated string", visits, func(*testing.T) error {
		return expand("$(r[0"+repeat(",0", 500)+"].*)$", []any{repeat("x", 1<<20)})
	})
	refused(t, "ranges in ranges", visits, func(*testing.T) error {
		return expand("$(r}"+repeat("{range ['r','r'].none}", 60)+"{@)$", object{})
	})
	refused(t, "many searches of a long list", visits, func(*testing.T) error {
		list := append(slices.Repeat([]any{object{}}, 100_000), object{"k": "v"})
		return expand(repeat("$(r[?(@.k)].k)$", 50_000), list)
	})
	refused(t, "a long path", `^spec\.f: .*limit of 4 KiB: shorten`, func(*testing.T) error {
		return expand("$(r"+repeat(" ", 1<<20)+")$", 1)
	})
	refused(t, "a value inserted again and again", `^spec\.f: .*limit of 3 MiB: pass`, func(*testing.T) error {
		return expand(repeat("$(r)$", 100_000), repeat("x", 1<<20))
	})
	refused(t, "an expression deep in a Stack", `^kkk.*limit of 1 KiB: nest`, func(*testing.T) error {
		_, err := expr.References(nested(repeat("k", 100), 9000, "$(r.a)$"), "r")
		return err
	})
}

func TestTheCostliestPathThatIsAllowedFitsTheDefaultMemory(t *testing.T) {
	memcap.Within(t, memcap.DefaultJob, func() {
		require.NoError(t, expand("$(r..k)$", object{"k": repeat("x", 1_400_000)}), "a full Secret, in base64")
	})
}

func TestRunawayStacksAreRefused(t *testing.T) {
	refused(t, "nodes", `spec\.resources has 10000 nodes, over the limit of 500: move`, func(t *testing.T) error {
		return compile(t.Context(), chain(10_000))
	})
	refused(t, "dependencies", `node n499 depends on 499 nodes, over the limit of 256: depend`, func(t *testing.T) error {
		stack := chain(api.MaxResources)
		stack.Spec.Resources[499].DependsOn = strings.Fields(numbered("n#", " ", 499))
		return compile(t.Context(), stack)
	})
}

func TestRunawayTemplatesAreRefused(t *testing.T) {
	const big = `{{ $s := repeat 1000000 "a" }}`
	for name, tc := range map[string]struct{ text, want string }{
		"text":         {repeat("a", 1<<20+1), "longer than 1 MiB"},
		"output":       {big + `{{ range 100000 }}{{ $s }}{{ end }}`, "output is longer than 1 MiB"},
		"terms":        {"{{ list" + repeat(" 1", 200_000) + "}}", "100,000 terms"},
		"blocks":       {repeat("{{if 1}}", 9999) + repeat("{{end}}", 9999), "1,000 deep"},
		"parentheses":  {"{{" + repeat("(", 500_000) + "}}", "line 1"},
		"recursion":    {`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, "1,000 deep"},
		"until":        {`{{ until 1000000000 }}`, "too much memory"},
		"kept values":  {big + `{{ $d := dict }}{{ range 9999 }}{{ $_ := set (dict) "k" (upper $s) }}{{ end }}`, "too much memory"},
		"nested JSON":  {`{{ fromJson (print (repeat 9000 "[") (repeat 9000 "]")) }}`, "100 deep"},
		"nested YAML":  {`{{ fromYaml (print "a: " (repeat 9000 "[") (repeat 9000 "]")) }}`, "100 deep"},
		"YAML aliases": {big + `{{ fromYaml (print "a: &a " $s "\nb: [" (repeat 5000 "*a,") "]") }}`, "too much memory"},
	} {
		refused(t, name, tc.want, func(t *testing.T) error { return render(t.Context(), tc.text, nil) })
	}
}

func TestRunawayPropertiesAreRefused(t *testing.T) {
	const built = `the property ".*limit of 32 MiB: pick`
	for name, tc := range map[string]struct{ value, path, want string }{
		"lists that double":   {`{"a":1}`, "a" + repeat("|[@this,@this]", 40), built},
		"escapes that double": {`{"a":1}`, "@this" + repeat("|@tostr", 40), built},
		"indented nesting":    {repeat(`{"a":`, 50_000) + "1" + repeat("}", 50_000), "@pretty", built},
		"text for each item":  {"[1" + repeat(",1", 300_000) + "]", `#.[!"` + repeat("x", 4000) + `"]`, built},
		"a long path":         {`{}`, repeat("[", 1<<20), "limit of 4 KiB: shorten"},
	} {
		refused(t, name, tc.want, func(*testing.T) error {
			_, err := provider.Property([]byte(tc.value), tc.path)
			return err
		})
	}
}

func TestRunawayManifestsAreRefused(t *testing.T) {
	aliases := "a0: &a0 x\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, tc := range map[string]struct {
		in   io.Reader
		want string
	}{
		"a stream without end": {endless('#'), "^app.yaml: it is over 32 MiB: split"},
		"aliases":              {strings.NewReader(aliases), "^app.yaml:1: its aliases expand to over 4 MiB"},
		"nested JSON":          {strings.NewReader(repeat(`{"a":`, 1001) + "1" + repeat("}", 1001)), "^app.yaml:1: it is nested more than 1000 deep: flatten"},
		"open brackets":        {io.LimitReader(endless('['), 1<<20), "nested more than 1000 deep"},
	} {
		refused(t, name, tc.want, func(*testing.T) error {
			_, err := readManifests(tc.in)
			return err
		})
	}
}

func TestRunawayArchivesAreRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		entries int
		entry   tar.Header
		want    string
	}{
		"size":    {1, tar.Header{Name: "a", Size: 256<<20 + 1}, "more than 256 MiB: leave out"},
		"entries": {100_001, tar.Header{Name: ".", Typeflag: tar.TypeDir}, "more than 100000 entries: leave out"},
		"depth":   {1, tar.Header{Name: repeat("a/", 101) + "f"}, `^entry "a/a/.*100 directories deep: shorten`},
		"path":    {1, tar.Header{Name: repeat("./", 400_000) + "f"}, `^entry "\./.*longer than 4 KiB`},
		"headers": {20, tar.Header{Name: "a", PAXRecords: map[string]string{"comment": repeat("x", 500_000)}}, "4 KiB an entry: pack it"},
	} {
		refused(t, name, tc.want, func(t *testing.T) error {
			return runner.Unpack(archive(t, tc.entries, func(int) tar.Header { return tc.entry }), t.TempDir())
		})
	}
}

func TestRunawayStatesAreRefused(t *testing.T) {
	const tooLarge = "larger than 64 MiB: split the module"
	refused(t, "in a Secret", tooLarge, func(t *testing.T) error {
		_, err := kubestate.Join(zipped(t, func(to io.Writer) { _, _ = io.CopyN(to, endless(' '), 2*job.MaxState) }))
		return err
	})
	refused(t, "to be written", tooLarge, func(*testing.T) error {
		_, err := kubestate.Split(make([]byte, job.MaxState+1))
		return err
	})
	for name, length := range map[string]string{"in S3": "1000000000", "in S3 without a length": ""} {
		refused(t, name, "s3://runs/key: .*limit 8388608", func(t *testing.T) error {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if length != "" {
					w.Header().Set("Content-Length", length)
				}
				_, _ = io.Copy(w, endless(' '))
			}))
			defer server.Close()
			config := aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: aws.AnonymousCredentials{}}
			_, err := blob.NewS3(config, "runs").Get(t.Context(), "key", job.MaxDocument)
			return err
		})
	}
}

// After an apply, plan holds the run's snapshot and the stored state together.
func TestTwoCopiesOfTheLargestStateFitTheDefaultMemory(t *testing.T) {
	if testing.Short() || !memcap.Available() {
		t.Skip("it takes seconds, and shows nothing without a cap")
	}
	memcap.Within(t, memcap.DefaultJob, func() {
		const resources = job.MaxState >> 10
		snapshot := state(resources)
		require.Greater(t, len(snapshot), job.MaxState/100*99)
		chunks, err := kubestate.Split(snapshot)
		require.NoError(t, err)
		stored, err := kubestate.Join(bytes.Join(chunks, nil))
		require.NoError(t, err)
		parsed, err := engine.ParseState(stored)
		require.NoError(t, err)
		assert.Equal(t, resources, parsed.Resources)
		runtime.KeepAlive(snapshot)
	})
}
