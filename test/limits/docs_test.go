package limits

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// enforcedBy names the declarations behind each row of the page, below internal/ unless they begin with a slash.
var enforcedBy = map[string]string{
	"`lull check`: a file or stream":                                                               "manifest.MaxFile",
	"`lull check`: what YAML aliases add to a file":                                                "manifest.MaxAliased",
	"`lull check`: nesting of a document":                                                          "manifest.maxDepth",
	"`lull invoke`: an event":                                                                      "/cmd/lull.maxEvent",
	"A key or cluster name in an event":                                                            "app.maxKey",
	"A request to the doorbell":                                                                    "doorbell.maxEvent",
	"Objects of one function in `lull adopt --dry-run`":                                            "app.maxRehearsed",
	"What lull remembers of an object; a journal entry":                                            "core.maxState core.maxEntry",
	"What an object refers to: its name or selector; its kind":                                     "core.maxSubject core.maxTopic",
	"Runnable and Stack: one JSONPath":                                                             "expr.maxPath",
	"Runnable and Stack: values that a template's paths look at":                                   "expr.maxVisits",
	"Runnable and Stack: what a template's tags insert":                                            "expr.maxInserted",
	"Stack: nodes; dependencies of a node":                                                         "/api/stack/v1alpha1.MaxResources stack/engine.MaxDependencies",
	"Stack: the path of a field that holds an expression":                                          "expr.maxField",
	"Stack: a node's `replaceOnChanges`, with a hash for each path":                                "stack/engine.MaxTriggerBytes",
	"Go template: its text, and its output":                                                        "tmpl.MaxOutput",
	"Go template: actions; terms; nested blocks and calls":                                         "tmpl.maxActions tmpl.maxNodes tmpl.maxNesting",
	"Go template: [work](../secrets.md#templates)":                                                 "tmpl.maxSteps",
	"Go template: one value; its nesting":                                                          "tmpl.maxValue tmpl.maxValueDepth",
	"Go template: memory for one call; for all values":                                             "tmpl.maxScratch tmpl.maxAllocated",
	"Go template: a regular expression":                                                            "tmpl.maxPattern",
	"Go template: time for one; for all of a Secret":                                               "tmpl.maxTime secrets/render.maxTime",
	"Secret: data; annotations; a key":                                                             "secrets/render.maxData secrets/render.maxAnnotations secrets/gather.maxKey",
	"Secret: a key during `rewrite`":                                                               "secrets/gather.maxRewrittenKey",
	"Secret: a `property`; what it could build":                                                    "secrets/provider.maxPath secrets/provider.maxBuilt",
	"Secret: a reply of Vault; of a Kubernetes store":                                              "secrets/provider/vault.maxReplyMiB secrets/provider/kubernetes.maxReplyMiB",
	"Secret: names and values of a `find` in Vault or Kubernetes":                                  "secrets/provider/internal/remote.MaxListed secrets/provider/internal/remote.maxFoundMiB",
	"Secret: folders that a `find` enters in Vault":                                                "secrets/provider/vault.maxDepth",
	"Secret: a generated password; its `secretKeys`":                                               "secrets/generator/password.maxLength secrets/generator/password.maxKeys",
	"Terraform: what it reads from Secrets and ConfigMaps; its environment; templates in `values`": "terraform/flux/inputs.maxInputs terraform/flux/inputs.maxEnv terraform/flux/inputs.maxTemplates",
	"Configuration: what it takes from other objects; its environment; its module's address":       "terraform/terranetes/inputs.maxInputs terraform/terranetes/inputs.maxEnv terraform/terranetes/inputs.maxAddress",
	"Terraform: `dependsOn`":                                                                       "terraform/flux/depends.maxDependencies",
	"Terraform: the search for a cycle":                                                            "terraform/flux/depends.maxSearched",
	"Source archive: compressed":                                                                   "runner/job.MaxSource",
	"Source archive: unpacked; entries, and directories":                                           "runner.defaultLimits",
	"Source archive: an entry's path; its depth; its headers, on average":                          "runner.maxEntryPath runner.maxEntryDepth runner.headerRoom",
	"A module's download: time; size; entries":                                                     "runner/download.timeLimit runner/download.maxBytes runner/download.maxEntries",
	"A downloaded release of tofu or Terraform: its archive; its program":                          "terraform/toolcache.maxArchive runner.maxBinary",
	"Files that a plan writes for its apply: size; entries":                                        "runner.carriedLimits",
	"A state that lull keeps, uncompressed":                                                        "runner/job.MaxState",
	"A plan's JSON":                                                                                "terraform/engine.maxPlanFile",
	"A copy of a plan in the cluster":                                                              "terraform/flux/planstore.maxChunks",
	"A reply of a plan's webhook":                                                                  "terraform/flux/webhook.maxReply",
	"A report of checkov or infracost":                                                             "runner/job.MaxReport",
	"A run's job, result or outputs":                                                               "runner/job.MaxDocument",
	"A run's log; one line of it":                                                                  "runner.maxLog runner.maxLine",
}

func TestThePageStatesTheLimitsThatTheCodeHas(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/limits.md")
	require.NoError(t, err)
	_, table, _ := strings.Cut(string(page), "|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := strings.Split(table, "\n")
	require.Len(t, rows, len(enforcedBy))
	for _, row := range rows {
		cells := strings.Split(strings.TrimPrefix(row, "| "), " | ")
		var stated, enforced []int64
		for figure := range strings.SplitSeq(cells[1], "; ") {
			number, unit, _ := strings.Cut(strings.ReplaceAll(figure, ",", ""), " ")
			value, err := strconv.ParseInt(number, 10, 64)
			require.NoError(t, err, row)
			stated = append(stated, value*max(1, map[string]int64{"KiB": 1 << 10, "MiB": 1 << 20, "min": 60}[unit]))
		}
		for name := range strings.FieldsSeq(enforcedBy[cells[0]]) {
			enforced = append(enforced, declared(t, name)...)
		}
		assert.Equal(t, enforced, stated, cells[0])
	}
}

// declared reads a constant, or each field of a struct, from the source, since few limits are exported.
func declared(t *testing.T, qualified string) (values []int64) {
	t.Helper()
	dir, name, _ := strings.Cut(qualified, ".")
	if !strings.HasPrefix(dir, "/") {
		dir = "internal/" + dir
	}
	expression := declaration(t, filepath.Join("../..", dir), name)
	parts := []ast.Expr{expression}
	if literal, isStruct := expression.(*ast.CompositeLit); isStruct {
		parts = nil
		for _, field := range literal.Elts {
			parts = append(parts, field.(*ast.KeyValueExpr).Value)
		}
	}
	for _, part := range parts {
		result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, strings.ReplaceAll(types.ExprString(part), "time.Minute", "60"))
		require.NoError(t, err, qualified)
		value, _ := constant.Int64Val(result.Value)
		if strings.HasSuffix(name, "MiB") {
			value <<= 20
		}
		values = append(values, value)
	}
	return values
}

func declaration(t *testing.T, dir, name string) ast.Expr {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	for _, path := range files {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		if strings.HasSuffix(path, "_test.go") || !strings.Contains(string(source), name) {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if spec, isValue := node.(*ast.ValueSpec); isValue {
				for i, value := range spec.Values {
					if spec.Names[i].Name == name {
						return value
					}
				}
			}
		}
	}
	require.FailNow(t, "no such declaration", "%s in %s", name, dir)
	return nil
}
