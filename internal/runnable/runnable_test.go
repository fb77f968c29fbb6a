package runnable

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
)

func object(t *testing.T, text string) *unstructured.Unstructured {
	var fields map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &fields))
	return &unstructured.Unstructured{Object: fields}
}

func renderText(t *testing.T, name, template string) (rendering, error) {
	source, err := yaml.YAMLToJSON([]byte(template))
	require.NoError(t, err)
	return render(&carto.Runnable{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name}},
		&carto.ClusterRunTemplate{ObjectMeta: metav1.ObjectMeta{Name: "t"}, Spec: carto.ClusterRunTemplateSpec{Template: source}}, nil)
}

func TestDigestsAndNamesStayTheSameAcrossReleases(t *testing.T) {
	rendered, err := renderText(t, "r", `{apiVersion: v1, kind: Pod, metadata: {generateName: p-, labels: "$(runnable.metadata.labels)$"}}`)
	require.NoError(t, err)
	const canonical = `{"apiVersion":"v1","kind":"Pod","metadata":{"generateName":"p-",` +
		`"labels":{"carto.run/run-template-name":"t","carto.run/runnable-name":"r"},"namespace":"ns"}}`
	assert.Equal(t, "sha256:"+hash([]byte(canonical)), rendered.digest)
	assert.Equal(t, "p-"+hash([]byte("uid/7"))[:8], runName(rendered.object, "uid", 7))
}

func TestLongNamesFitALabel(t *testing.T) {
	rendered, err := renderText(t, strings.Repeat("a.", 60)+"a", `{apiVersion: v1, kind: Pod, metadata: {generateName: `+strings.Repeat("p", 99)+`}}`)
	require.NoError(t, err)
	assert.Empty(t, validation.IsValidLabelValue(rendered.object.GetLabels()[carto.LabelRunnableName]))
	assert.Empty(t, validation.IsValidLabelValue(runName(rendered.object, "uid", 1)))
}

func TestALabelThatIsNoStringIsReported(t *testing.T) {
	_, err := renderText(t, "r", `{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {gen: 1}}}`)
	assert.ErrorContains(t, err, "metadata.labels.gen: must be a string")
}

func TestReadyFollowsTheKindOfRun(t *testing.T) {
	const job, pod = "apiVersion: batch/v1, kind: Job", "apiVersion: v1, kind: Pod"
	for text, want := range map[string]string{
		`{}`: "Unknown Unknown",
		`{status: {conditions: [{type: Ready, status: "False"}]}}`:                                    "False ReadyCondition",
		`{status: {conditions: [{type: Ready, status: "False"}, {type: Succeeded, status: "True"}]}}`: "True Ready",
		`{status: {conditions: [7, {type: Succeeded, status: perhaps}]}}`:                             "Unknown SucceededCondition",
		`{` + job + `, status: {conditions: [{type: Complete, status: "True"}]}}`:                     "True Ready",
		`{` + job + `, status: {conditions: [{type: Failed, status: "True"}]}}`:                       "False SucceededCondition",
		`{` + pod + `, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`:        "Unknown Unknown",
		`{` + pod + `, status: {phase: Succeeded, conditions: [{type: Ready, status: "False"}]}}`:     "True Ready",
	} {
		ready := conditions(describe(object(t, text)), nil)[3]
		assert.Equal(t, want, string(ready.Status)+" "+ready.Reason, text)
	}
}

func TestARunIsStampedOnlyForANewDemandOrARepeat(t *testing.T) {
	failed, succeeded := verdict{Succeeded: finding{Status: "False"}}, verdict{Succeeded: finding{Status: "True"}}
	for name, tc := range map[string]struct {
		current *run
		demand  demand
		want    action
	}{
		"the first run is stamped":           {nil, demand{}, stampNew},
		"a new rendering is stamped":         {&run{Digest: "a"}, demand{digest: "b"}, stampNew},
		"a new request is stamped":           {&run{Rerun: "1"}, demand{rerun: "2"}, stampNew},
		"a withdrawn request is not":         {&run{Rerun: "1"}, demand{}, keep},
		"a failure stands":                   {&run{Verdict: failed}, demand{}, keep},
		"a failure is retried if asked":      {&run{Verdict: failed}, demand{retries: 1}, repeat},
		"retries run out":                    {&run{Verdict: failed, Repeats: 1}, demand{retries: 1}, keep},
		"a replacement uses up no retry":     {&run{Verdict: failed, Repeats: 1, Replaced: 1}, demand{retries: 1}, repeat},
		"an inferred failure is not retried": {&run{Verdict: failed, Fate: inferred}, demand{retries: 1}, keep},
		"a deleted success stands":           {&run{Verdict: succeeded, Fate: deleted}, demand{}, keep},
		"a deleted pending run is repeated":  {&run{Fate: deleted}, demand{}, repeat},
		"an unknown outcome is not repeated": {&run{Fate: vanished}, demand{retries: 1}, keep},
	} {
		assert.Equal(t, tc.want, decide(tc.current, tc.demand), name)
	}
}

func TestAdoptionAllowsOnlyForWhatAServerDoes(t *testing.T) {
	for _, tc := range []struct {
		live, rendered string
		want           bool
	}{
		{`{a: 1, b: 2}`, `{a: 1, c: "", d: []}`, true},
		{`{cpu: 1k}`, `{cpu: "1000"}`, true},
		{`{volumes: [{name: a}, {name: token}]}`, `{volumes: [{name: a}]}`, true},
		{`{args: [a, b]}`, `{args: [a]}`, false},
		{`{version: "1.1"}`, `{version: "1.10"}`, false},
		{`{a: {b: 1}}`, `{a: 1}`, false},
	} {
		assert.Equal(t, tc.want, contains(object(t, tc.live).Object, object(t, tc.rendered).Object), tc)
	}
}
