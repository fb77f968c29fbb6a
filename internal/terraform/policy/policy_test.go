package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	terranetes "github.com/lullops/lull/api/terranetes/v1alpha1"
	"github.com/lullops/lull/internal/terraform/policy"
)

var (
	namespaceLabels = map[string]string{"name": "apps"}
	subject         = policy.Subject{Labels: map[string]string{"tier": "db"}, Module: "https://example.com/modules/bucket"}
)

const (
	here      = "{matchLabels: {name: apps}}"
	elsewhere = "{matchLabels: {name: other}}"
	ours      = "{matchLabels: {tier: db}}"
	broken    = "{matchExpressions: [{key: name, operator: Near}]}"
)

// setOf names its Policies p0, p1 and so on. Each spec is put into a format.
func setOf(t *testing.T, format string, specs ...string) policy.Set {
	set := policy.Set{NamespaceLabels: namespaceLabels}
	for i, spec := range specs {
		p := &terranetes.Policy{}
		p.Name = fmt.Sprint("p", i)
		require.NoError(t, yaml.UnmarshalStrict(fmt.Appendf(nil, format, spec), &p.Spec))
		set.Policies = append(set.Policies, p)
	}
	return set
}

func requireError(t *testing.T, want string, err error) {
	t.Helper()
	if want == "" {
		require.NoError(t, err)
		return
	}
	require.ErrorContains(t, err, want)
	if strings.Contains(err.Error(), " is invalid: ") {
		require.ErrorAs(t, err, new(*policy.InvalidError))
	}
}

func TestASelectorAdmitsOnlyWhatAllItsPartsMatch(t *testing.T) {
	for name, tc := range map[string]struct {
		selector string
		want     bool
		err      string
	}{
		"no selector admits all":                    {"null", true, ""},
		"nor does one with neither part refuse any": {"{}", true, ""},
		"an empty part matches nothing":             {"{resource: {}}", false, ""},
		"both parts match":                          {"{namespace: " + here + ", resource: " + ours + "}", true, ""},
		"one part of two is not enough":             {"{namespace: " + elsewhere + ", resource: " + ours + "}", false, ""},
		"expressions count":                         {"{resource: {matchExpressions: [{key: tier, operator: NotIn, values: [db]}]}}", false, ""},
		"an invalid part is named":                  {"{namespace: " + broken + "}", false, "selector.namespace is invalid"},
		"unless the other part rules out":           {"{namespace: " + elsewhere + ", resource: " + broken + "}", false, ""},
		"or another term does":                      {"{namespace: {matchLabels: {'a b': c, name: other}}}", false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var selector *terranetes.Selector
			require.NoError(t, yaml.UnmarshalStrict([]byte(tc.selector), &selector))
			got, err := policy.Selects(selector, namespaceLabels, subject.Labels)
			requireError(t, tc.err, err)
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestOnePolicyThatAllowsAModuleIsEnough(t *testing.T) {
	for name, tc := range map[string]struct {
		rules []string
		err   string
	}{
		"no rule allows all":                    {nil, ""},
		"a pattern is not anchored":             {[]string{"allowed: [x, modules/]"}, ""},
		"an empty list allows nothing":          {[]string{"allowed: []"}, "matches no pattern"},
		"one Policy that allows is enough":      {[]string{"allowed: [^git]", "allowed: [bucket]"}, ""},
		"a refusal names all that select":       {[]string{"allowed: [^git]", "allowed: [^s3]"}, "Policy p0, p1"},
		"a rule for others neither refuses":     {[]string{"selector: {namespace: " + elsewhere + "}"}, ""},
		"nor allows":                            {[]string{"allowed: [^git]", "allowed: [.], selector: {namespace: " + elsewhere + "}"}, "Policy p0:"},
		"an empty part selects nothing":         {[]string{"selector: {namespace: {}}"}, ""},
		"a bad pattern blocks what it selects":  {[]string{"allowed: [bucket]", "allowed: [., '(']"}, "spec.constraints.modules.allowed[1] of Policy p1"},
		"and nothing else":                      {[]string{"allowed: ['('], selector: {namespace: " + elsewhere + "}"}, ""},
		"a bad selector blocks what it may hit": {[]string{"allowed: [.], selector: {resource: " + broken + "}"}, "modules.selector.resource of Policy p0"},
	} {
		t.Run(name, func(t *testing.T) {
			requireError(t, tc.err, setOf(t, "constraints: {modules: {%s}}", tc.rules...).AllowModule(subject))
		})
	}
}

func TestDefaultsGoToTheObjectsThatTheySelect(t *testing.T) {
	const gives = ", variables: {a: 1}, secrets: [s]}"
	const given, none = `[{"a":1}] [s] [p0]`, "[] [] []"
	for name, tc := range map[string]struct {
		entries   []string
		want, err string
	}{
		"an empty selector matches all":       {[]string{"{selector: {}" + gives}, given, ""},
		"and so does an empty namespace part": {[]string{"{selector: {namespace: {}}" + gives}, given, ""},
		"both parts match":                    {[]string{"{selector: {namespace: " + here + ", modules: [x, bucket]}" + gives}, given, ""},
		"the module alone gives no Secret":    {[]string{"{selector: {namespace: " + elsewhere + ", modules: [bucket]}" + gives}, none, ""},
		"the namespace alone gives no Secret": {[]string{"{selector: {namespace: " + here + ", modules: [queue]}" + gives}, none, ""},
		"a bad pattern blocks its namespaces": {[]string{"{selector: {modules: ['(']}" + gives}, none, "spec.defaults[0].selector.modules[0] of Policy p0"},
		"and no others":                       {[]string{"{selector: {namespace: " + elsewhere + ", modules: ['(']}" + gives}, none, ""},
		"variables must be an object":         {[]string{"{selector: {}, variables: [1]}"}, none, "spec.defaults[0].variables"},
		"a Secret must have a name":           {[]string{"{selector: {}, secrets: [a/b]}"}, none, "spec.defaults[0].secrets[0]"},
		"only givers of variables are named once": {
			[]string{"{selector: {}, variables: {a: 1}}, {selector: {}, variables: {a: 2}}", "{selector: {}, secrets: [s]}"}, `[{"a":1} {"a":2}] [s] [p0]`, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := setOf(t, "defaults: [%s]", tc.entries...).Defaults(subject)
			requireError(t, tc.err, err)
			assert.Equal(t, tc.want, fmt.Sprintf("%s %s %s", got.Variables, got.Secrets, got.Names))
		})
	}
}

func TestTheClosestPolicyChoosesTheChecks(t *testing.T) {
	const byNamespace, byResource = "selector: {namespace: " + here + "}", "selector: {resource: " + ours + "}"
	for name, tc := range map[string]struct {
		rules     []string
		want, err string
	}{
		"no rule means no scan":                 {nil, "", ""},
		"nor does a rule for others":            {[]string{"selector: {namespace: " + elsewhere + "}"}, "", ""},
		"a namespace selector beats none":       {[]string{"", byNamespace}, "p1", ""},
		"a resource selector beats that":        {[]string{byResource, byNamespace}, "p0", ""},
		"both beat either, even if empty":       {[]string{byResource, "selector: {namespace: {}, resource: {}}"}, "p1", ""},
		"a tie names its Policies":              {[]string{"", ""}, "", "p0, p1"},
		"a tie among losers is none":            {[]string{"", "", byNamespace}, "p2", ""},
		"a bad selector that might win blocks":  {[]string{"", "selector: {namespace: " + broken + "}"}, "", "checkov.selector.namespace of Policy p1"},
		"one that could not win does not":       {[]string{"selector: {namespace: " + broken + "}", byResource}, "p1", ""},
		"nor does a bad rule that lost":         {[]string{"source: {}", byNamespace}, "p1", ""},
		"an id is not both run and skipped":     {[]string{"checks: [a, b], skipChecks: [b]"}, "", "checkov.skipChecks[0] of Policy p0"},
		"a source stands alone":                 {[]string{"checks: [a], source: {url: u, configuration: c}"}, "", "checkov.source of"},
		"a source has an address":               {[]string{"source: {configuration: c}"}, "", "source.url"},
		"and a file within it":                  {[]string{"source: {url: u, configuration: ../c}"}, "", "source.configuration"},
		"a source sets external checks aside":   {[]string{"source: {url: u, configuration: c}, external: [{}]"}, "p0", ""},
		"external checks name a directory":      {[]string{"external: [{name: .., url: u}]"}, "", "external[0].name"},
		"each their own":                        {[]string{"external: [{name: a, url: u}, {name: a, url: v}]"}, "", "external[1].name"},
		"and have an address":                   {[]string{"external: [{name: a}]"}, "", "external[0].url"},
		"their Secret is in no other namespace": {[]string{"external: [{name: a, url: u, secretRef: {name: s, namespace: apps}}]"}, "", "secretRef.namespace"},
	} {
		t.Run(name, func(t *testing.T) {
			choice, err := setOf(t, "constraints: {checkov: {%s}}", tc.rules...).Checkov(subject)
			requireError(t, tc.err, err)
			if tc.want == "" {
				require.Nil(t, choice)
			} else {
				require.Equal(t, tc.want, choice.Policy)
			}
		})
	}
}

func TestVersionChangesOnlyWithTheRulesThatSelect(t *testing.T) {
	const base = "constraints: {checkov: {checks: [a]}}"
	version := func(specs ...string) string { return setOf(t, "{%s}", specs...).Version(subject) }
	assert.Empty(t, version("summary: idle"))
	for _, same := range [][]string{
		{base + ", summary: reworded"},
		{base, "constraints: {modules: {selector: {namespace: " + elsewhere + "}}}"},
		{base + ", defaults: [{selector: {modules: [queue]}, secrets: [s]}]"},
	} {
		assert.Equal(t, version(base), version(same...), same)
	}
	for _, other := range [][]string{
		{"constraints: {checkov: {checks: [b]}}"},
		{base, "constraints: {modules: {allowed: [.]}}"},
		{base + ", defaults: [{selector: {}, variables: {a: 1}}]"},
	} {
		assert.NotEqual(t, version(base), version(other...), other)
	}
}
