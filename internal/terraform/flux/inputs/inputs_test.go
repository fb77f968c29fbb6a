package inputs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	tofu "github.com/lullops/lull/api/tofu/v1alpha2"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/blob/blobtest"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/flux/fault"
	"github.com/lullops/lull/internal/terraform/inputhash"
)

type world map[string]map[string]string

var errDown = errors.New("the server is down")

var fixtures = world{
	"Secret apps/s":      {"a": "hunter2", "b": "quote\" ${x}\nline"},
	"Secret apps/typed":  {"list": `["first",12345678901234567890]`, "list__type": `"tuple"`, "map": `{"k":"inner"}`, "map.type": `"map"`, "text": "[1]"},
	"Secret apps/broken": {"list": "hunter2", "list__type": `"tuple"`},
	"Secret apps/binary": {"a": "hunter2\xff"},
	"Secret apps/large":  {"a": strings.Repeat("x", 1<<20)},
	"Secret apps/cli":    {"my.tfrc": `credentials "example.test" { token = "hunter2" }`},
	"Secret other/cli":   {"my.tfrc": "# other"},
	"ConfigMap apps/c":   {"a": "plain", "c": "see"},
}

func (w world) read(_ context.Context, ref cluster.Ref) (*data, error) {
	switch ref.Name {
	case "forbidden":
		return nil, apierrors.NewForbidden(schema.GroupResource{Resource: "secrets"}, ref.Name, errors.New("no rule"))
	case "down":
		return nil, errDown
	}
	texts, found := w[ref.String()]
	if !found {
		return nil, nil
	}
	content := data{}
	for key, text := range texts {
		content[key] = []byte(text)
	}
	return &content, nil
}

func (w world) build(t *testing.T, spec string, edits ...func(*builder)) (*builder, error) {
	object := &tofu.Terraform{}
	object.Name, object.Namespace = "db", "apps"
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &object.Spec))
	b := newBuilder(object, Settings{}, w.read)
	for _, edit := range edits {
		edit(b)
	}
	return b, b.build(t.Context())
}

func mustBuild(t *testing.T, spec string, edits ...func(*builder)) *builder {
	b, err := fixtures.build(t, spec, edits...)
	require.NoError(t, err)
	return b
}

func withAccount(b *builder)    { b.hasAccount = true }
func crossNamespace(b *builder) { b.settings.CrossNamespace = true }
func pod(spec string) string    { return "runnerPodTemplate: {spec: {" + spec + "}}" }

func TestVariablesAreMergedFromTheSpecAndItsReferences(t *testing.T) {
	for name, tc := range map[string]struct{ spec, want string }{
		"keep their types, and the last wins": {
			`vars: [{name: a, value: 1}, {name: a, value: "${x}"}, {name: b, value: {c: [true, 2]}}, {name: d}]`, `{"a":"${x}","b":{"c":[true,2]},"d":null}`},
		"from references beat vars": {
			`{vars: [{name: a, value: 1}], varsFrom: [{kind: Secret, name: s, varsKeys: [a]}, {kind: ConfigMap, name: c}]}`, `{"a":"plain","c":"see"}`},
		"are selected and renamed": {`varsFrom: [{kind: ConfigMap, name: c, varsKeys: ["a:x", "a:y"]}]`, `{"x":"plain","y":"plain"}`},
		"come from one key": {
			`vars: [{name: a, valueFrom: {secretKeyRef: {name: s, key: a}}}, {name: b, valueFrom: {configMapKeyRef: {name: c, key: c}}}]`, `{"a":"hunter2","b":"see"}`},
		"that are optional and absent stay unset": {
			`{vars: [{name: a, valueFrom: {secretKeyRef: {name: s, key: z, optional: true}}}], varsFrom: [{kind: Secret, name: none, optional: true}, {kind: Secret, name: s, varsKeys: [z], optional: true}]}`, `{}`},
		"in values keep a Secret's quotes inside their string": {
			`{readInputsFromSecrets: [{name: s, as: s}], values: {"${{ .s.a }}": ['${{ index .s "b" }}', 1, "{{ x }}"]}}`, `{"values":{"hunter2":["quote\" ${x}\nline",1,"{{ x }}"]}}`},
		"in values see typed outputs as JSON": {
			`{readInputsFromSecrets: [{name: typed, as: t}], values: ["${{ index .t.list 1 }}", "${{ .t.map.k }}", "${{ len .t.text }}"]}`, `{"values":["12345678901234567890","inner","3"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			require.JSONEq(t, tc.want, string(mustBuild(t, tc.spec).Module.Files[0].Content))
		})
	}
}

func TestOnlyWhatComesFromSecretsIsMasked(t *testing.T) {
	b := mustBuild(t, `{varsFrom: [{kind: ConfigMap, name: c}], readInputsFromSecrets: [{name: typed, as: t}], cliConfigSecretRef: {name: cli}}`)
	require.Subset(t, b.Secrets, []string{"first", "inner", "[1]", "hunter2"})
	require.NotContains(t, b.Secrets, "plain")
	require.NotContains(t, b.Secrets, `"tuple"`)
}

func TestEnvironmentIsAPods(t *testing.T) {
	b := mustBuild(t, pod(`image: x, volumes: [], nodeSelector: {a: b},
  envFrom: [{secretRef: {name: s}}, {configMapRef: {name: c}}, {prefix: P_, configMapRef: {name: c}}, {secretRef: {name: none, optional: true}}],
  env: [{name: b, value: "$(a) $$(a) $(LATER) $ $("}, {name: LATER, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}},
    {name: c, valueFrom: {secretKeyRef: {name: s, key: z, optional: true}}},
    {name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}, {name: HOME, value: /root}]`))
	require.Equal(t, map[string]string{"a": "plain", "b": "plain $(a) $(LATER) $ $(", "c": "see", "P_a": "plain", "P_c": "see", "LATER": "apps"}, b.Env)
	require.Equal(t, []string{podSpec + ".image", podSpec + ".env[3].valueFrom", podSpec + ".env (HOME)"}, b.Ignored)
}

func TestFaultsNameTheFieldAndNoValue(t *testing.T) {
	doubling := "{name: A, value: xxxxxxxx}" + strings.Repeat(`, {name: A, value: "$(A)$(A)$(A)$(A)"}`, 40)
	for spec, want := range map[string]string{
		`varsFrom: [{kind: Secret, name: none}]`:                                                     "VarsGenerationFailed: spec.varsFrom[0]: Secret apps/none not found",
		`varsFrom: [{kind: Secret, name: s, varsKeys: [z]}]`:                                         `VarsGenerationFailed: spec.varsFrom[0]: Secret s has no key "z"`,
		`varsFrom: [{kind: Secret, name: forbidden, optional: true}]`:                                "is forbidden",
		`varsFrom: [{kind: Secret, name: ../s}]`:                                                     "cannot name a Secret",
		`varsFrom: [{kind: Secret, name: s, varsKeys: ["a:"]}]`:                                      `give "key" or`,
		`varsFrom: [{kind: Secret, name: s, varsKeys: [":a"]}]`:                                      `give "key" or`,
		`varsFrom: [{kind: Secret, name: s, varsKeys: ["a:b:c"]}]`:                                   `give "key" or`,
		`varsFrom: [{kind: Secret, name: binary}]`:                                                   "is not text",
		`varsFrom: [{kind: Secret, name: large, varsKeys: [a, "a:b", "a:c"]}]`:                       "more than 2 MiB",
		`readInputsFromSecrets: [{name: broken, as: b}]`:                                             "does not hold JSON",
		`{readInputsFromSecrets: [{name: s, as: s}], values: ["${{ .s.z }}"]}`:                       "VarsGenerationFailed: spec.values",
		`values: [` + strings.Repeat(`"${{ 1 }}",`, maxTemplates+1) + `]`:                            "more than 1000 templates",
		`fileMappings: [{secretRef: {name: s, key: a}, path: a/../../b}]`:                            "TFExecInitFailed: spec.fileMappings[0].path",
		`fileMappings: [{secretRef: {name: s, key: z}, path: b}]`:                                    "has no key",
		`cliConfigSecretRef: {name: s}`:                                                              "TFExecNewFailed: spec.cliConfigSecretRef: Secret s must have exactly one key",
		pod(`env: [{name: "a=b", value: hunter2}]`):                                                  "needs a name",
		pod(`env: [` + doubling + `]`):                                                               "over 128 KiB",
		pod(`envFrom: [{configMapRef: {name: none}}]`):                                               "TFExecInitFailed: " + podSpec + ".envFrom[0]",
		`breakTheGlass: true`:                                                                        "Breaking the glass is not allowed",
		`tfstate: {lockTimeout: soon}`:                                                               "InvalidSpec: spec.tfstate.lockTimeout",
		`workspace: ../up`:                                                                           "cannot name a Secret",
		`backendConfig: {labels: {'a b': c}}`:                                                        "labels",
		`backendConfigsFrom: [{kind: ConfigMap, name: c}]`:                                           "needs a ServiceAccount",
		`{backendConfig: {disable: true}, backendConfigsFrom: [{kind: Secret, name: s, keys: [z]}]}`: "TFExecInitFailed: spec.backendConfigsFrom[0]",
	} {
		t.Run(fmt.Sprintf("%.80s", spec), func(t *testing.T) {
			_, err := fixtures.build(t, spec)
			var refusal *fault.Error
			require.ErrorAs(t, err, &refusal)
			require.Contains(t, refusal.Reason+": "+refusal.Message, want)
			require.NotContains(t, refusal.Message, "hunter2")
		})
	}
}

func TestOptionalDoesNotHideAFailedRead(t *testing.T) {
	_, err := fixtures.build(t, `varsFrom: [{kind: Secret, name: down, optional: true}]`)
	require.ErrorIs(t, err, errDown)
}

func TestAnotherNamespaceNeedsTheSettingAndAnAccount(t *testing.T) {
	const spec = `cliConfigSecretRef: {name: cli, namespace: other}`
	for _, alone := range []func(*builder){withAccount, crossNamespace} {
		_, err := fixtures.build(t, spec, alone)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, tofu.ReasonAccessDenied, refusal.Reason)
	}
	require.Equal(t, "# other", string(mustBuild(t, spec, withAccount, crossNamespace).Module.CLIConfig))
}

func TestTheSpecChoosesTheBackend(t *testing.T) {
	for spec, want := range map[string]*job.Backend{
		`{}`:                               nil,
		`backendConfig: {secretSuffix: a}`: nil,
		`backendConfig: {inClusterConfig: true, configPath: /k}`: nil,
		`backendConfig: {disable: true, customConfiguration: x}`: {},
		`{backendConfig: {customConfiguration: 'backend "s3" {}'}, backendConfigsFrom: [{kind: Secret, name: s, keys: [a]}, {kind: ConfigMap, name: c}]}`: {
			Override: "terraform {\nbackend \"s3\" {}\n}", Config: map[string]string{"a": "plain", "c": "see"}},
		`backendConfig: {customConfiguration: "backend \"kubernetes\" {\n in_cluster_config = true\n}"}`: {
			Override: "terraform {\nbackend \"kubernetes\" {\n in_cluster_config = true\n}\n}", Config: map[string]string{"in_cluster_config": "false"}},
		`backendConfig: {configPath: /home/runner/k, labels: {a: b}}`: {
			Kubeconfig: "~/k",
			Override:   "terraform {\nbackend \"kubernetes\" {\nsecret_suffix = \"db\"\nnamespace = \"apps\"\nconfig_path = \"~/k\"\nlabels = {\n\"a\" = \"b\"\n}\n}\n}"},
		`{backendConfig: {disable: true}, cloud: {organization: "${x}\"\n", workspaces: {tags: [a, b]}}}`: {
			Override: "terraform {\ncloud {\norganization = \"\\u0024{x}\\u0022\\u000a\"\nworkspaces {\ntags = [\"a\", \"b\"]\n}\n}\n}", NoPlanFile: true},
	} {
		require.Equal(t, want, mustBuild(t, spec, withAccount).Module.Backend, spec)
	}
}

func TestOptionsAndToolReachTheModule(t *testing.T) {
	b := mustBuild(t, `{destroy: true, targets: [a.b], parallelism: 3, refreshBeforeApply: true, plan: {lock: false}, tfstate: {lockTimeout: 90s}, upgradeOnInit: false}`, func(b *builder) {
		b.settings.Tool = job.Tool{Name: job.Terraform, Version: "1.5.7"}
		b.object.Annotations = map[string]string{AnnotationToolVersion: "v1.9.0"}
	})
	require.Equal(t, job.Options{Destroy: true, NoLock: true, RefreshBeforeApply: true, Targets: []string{"a.b"}, Parallelism: 3, LockTimeout: "1m30s"}, b.Module.Options)
	require.Equal(t, job.Tool{Name: job.Terraform, Version: "1.9.0"}, b.Module.Tool)
	require.False(t, b.Module.Upgrade)

	_, err := fixtures.build(t, "{}", func(b *builder) { b.object.Annotations = map[string]string{AnnotationToolVersion: "latest"} })
	require.ErrorContains(t, err, AnnotationToolVersion)
}

func TestVersionsFollowTheDataUsedAndNeedTheKeyToGuess(t *testing.T) {
	store := &blobtest.Memory{}
	version := func(store *blobtest.Memory, object types.UID, secret map[string]string) string {
		b, err := world{"Secret apps/s": secret}.build(t, `varsFrom: [{kind: Secret, name: s, varsKeys: [a], optional: true}]`)
		require.NoError(t, err)
		version, err := b.used.Version(t.Context(), inputhash.NewKey(store), object)
		require.NoError(t, err)
		return version
	}
	first := version(store, "one", map[string]string{"a": "1"})
	require.Equal(t, first, version(store, "one", map[string]string{"a": "1", "unused": "2"}))
	require.NotEqual(t, first, version(store, "one", map[string]string{"a": "2"}))
	require.NotEqual(t, first, version(store, "one", nil))
	require.NotEqual(t, first, version(store, "two", map[string]string{"a": "1"}))
	require.NotEqual(t, first, version(&blobtest.Memory{}, "one", map[string]string{"a": "1"}))
}

func TestOwnAWSSettingsLeaveNoRoomForTheRoles(t *testing.T) {
	env := map[string]string{"AWS_ACCESS_KEY_ID": "own", "AWS_DEFAULT_REGION": "eu-west-1", "AWS_REGION": "eu-west-2"}
	shutOutRole(env)
	require.Equal(t, map[string]string{"AWS_ACCESS_KEY_ID": "own", "AWS_SESSION_TOKEN": "", "AWS_DEFAULT_REGION": "eu-west-1", "AWS_REGION": "eu-west-2"}, env)
}

func TestSettingsAreParsedOrRefused(t *testing.T) {
	read := func(name, value string) (Settings, error) {
		return ReadSettings(func(asked string) string { return map[string]string{name: value}[asked] })
	}
	settings, err := read("LULL_SOURCE_BUCKETS", "all, apps=team/a, prod/apps=team/b/")
	require.NoError(t, err)
	require.False(t, settings.CrossNamespace)
	require.Equal(t, []SourceBucket{
		{Bucket: "all"}, {Namespace: "apps", Bucket: "team", Prefix: "a/"}, {Cluster: "prod", Namespace: "apps", Bucket: "team", Prefix: "b/"},
	}, settings.SourceBuckets)

	settings, err = read("LULL_SOURCE_URL", "http://a.test,prod=https://b.test/x")
	require.NoError(t, err)
	require.Equal(t, "a.test", settings.SourceURLs[""].Host)
	require.Equal(t, "b.test", settings.SourceURLs["prod"].Host)

	for name, bad := range map[string]string{
		"LULL_CROSS_NAMESPACE_REFS": "perhaps", "LULL_SOURCE_BUCKETS": "s3://bucket", "LULL_SOURCE_URL": "a.test",
	} {
		_, err := read(name, bad)
		require.ErrorContains(t, err, name)
	}
}
