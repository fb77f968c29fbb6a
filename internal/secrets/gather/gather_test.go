package gather

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/secrets/provider"
)

// remote is a store, a generator and the way to both.
type remote struct {
	provider.Reader
	values map[string]string
}

func (r remote) Store(context.Context, *esv1.SourceRef) (provider.Reader, string, error) {
	if r.values == nil {
		return nil, "store", provider.ErrNotFound
	}
	return r, "store", nil
}

func (r remote) Generate(ctx context.Context, _ esv1.GeneratorRef) (map[string][]byte, string, error) {
	values, err := r.Find(ctx, esv1.Find{})
	return values, "generator", err
}

func (r remote) Get(_ context.Context, ref esv1.RemoteRef) ([]byte, error) {
	value, ok := r.values[ref.Key]
	switch {
	case ref.Key == "denied":
		return nil, errors.New("denied")
	case !ok:
		return nil, provider.ErrNotFound
	}
	return []byte(value), nil
}

func (r remote) Find(context.Context, esv1.Find) (map[string][]byte, error) {
	values := map[string][]byte{}
	for key, value := range r.values {
		values[key] = []byte(value)
	}
	return values, nil
}

func TestEntriesBecomeValidKeysOrSayWhyNot(t *testing.T) {
	find := func(fields string) string { return `dataFrom: [{find: {}, ` + fields + `}]` }
	const objects = `{"a": "{\"x\":1,\"n\":9007199254740993}", "b": "{\"x\":\"<2>\",\"o\":{\"z\": 1, \"y\": null}}"}`
	for name, tc := range map[string]struct{ spec, remote, want, err string }{
		"keys are converted":             {spec: find(""), remote: `{"/a/b":"1"}`, want: `{"_a_b":"1"}`},
		"keys are converted to Unicode":  {spec: `dataFrom: [{find: {conversionStrategy: Unicode}}]`, remote: `{"/a/b":"1"}`, want: `{"_U002f_a_U002f_b":"1"}`},
		"two keys may not become one":    {spec: find(""), remote: `{"a/b":"1","a_b":"1"}`, err: `"a/b" and "a_b" both become the key "a_b"`},
		"a generator's keys stay":        {spec: `dataFrom: [{sourceRef: {generatorRef: {kind: K, name: n}}}]`, remote: `{"a/b":"1"}`, err: `"a/b" is not a valid key`},
		"an empty key is dropped":        {spec: find(`rewrite: [{regexp: {source: "^a$", target: ""}}]`), remote: `{"a":"1","b":"2"}`, want: `{"b":"2"}`},
		"rewrites apply in order":        {spec: find(`rewrite: [{regexp: {source: "^x/(?P<n>.*)", target: "${n}"}}, {transform: {template: "{{ .value | upper }}"}}]`), remote: `{"x/a":"1"}`, want: `{"A":"1"}`},
		"the last colliding source wins": {spec: find(`rewrite: [{regexp: {source: "[ab]", target: "k"}}]`), remote: `{"b":"2","a":"1"}`, want: `{"k":"2"}`},
		"data beats dataFrom":            {spec: find("") + `, data: [{secretKey: a, remoteRef: {key: b}}]`, remote: `{"a":"1","b":"2"}`, want: `{"a":"2","b":"2"}`},

		"merged members may not repeat": {spec: find(`rewrite: [{merge: {}}]`), remote: objects, err: `"a" and "b" both have the member "x"`},
		"merging keeps digits":          {spec: find(`rewrite: [{merge: {conflictPolicy: Ignore}}]`), remote: objects, want: `{"x":"<2>","n":"9007199254740993","o":"{\"y\":null,\"z\":1}"}`},
		"a priority key wins":           {spec: find(`rewrite: [{merge: {conflictPolicy: Ignore, priority: [a]}}, {regexp: {source: "^[no]$", target: ""}}]`), remote: objects, want: `{"x":"1"}`},
		"a priority key must exist":     {spec: find(`rewrite: [{merge: {priority: [c]}}]`), remote: `{"a":"{}"}`, err: `no key "c"`},
		"unless that is ignored":        {spec: find(`rewrite: [{merge: {priority: [c], priorityPolicy: IgnoreNotFound}}]`), remote: `{"a":"{}"}`, want: `{}`},
		"merging into a key":            {spec: find(`rewrite: [{merge: {strategy: JSON, into: all}}]`), remote: `{"a":"{\"x\":\"&\"}"}`, want: `{"a":"{\"x\":\"&\"}","all":"{\"x\":\"&\"}"}`},

		"Base64 is decoded":          {spec: `dataFrom: [{find: {decodingStrategy: Base64}}]`, remote: `{"a":"Pz8/"}`, want: `{"a":"???"}`},
		"Base64 must be padded":      {spec: `dataFrom: [{find: {decodingStrategy: Base64}}]`, remote: `{"a":"eA"}`, err: `"a": the value is not padded Base64`},
		"Auto tries both, then none": {spec: `dataFrom: [{find: {decodingStrategy: Auto}}]`, remote: `{"a":"Pz8/","b":"Pz8_","c":"plain"}`, want: `{"a":"???","b":"???","c":"plain"}`},
		"a NUL may be refused":       {spec: `data: [{secretKey: a, remoteRef: {key: a, decodingStrategy: Base64, nullBytePolicy: Fail}}]`, remote: `{"a":"AA=="}`, err: "NUL"},

		"Retain fails on a missing key": {spec: `data: [{secretKey: a, remoteRef: {key: gone}}]`, remote: `{}`, err: `spec.data[0]: store: key "gone": not found`},
		"Delete falls back":             {spec: `target: {deletionPolicy: Delete}, data: [{secretKey: a, remoteRef: {key: a}}, {secretKey: a, remoteRef: {key: gone}}]`, remote: `{"a":"1"}`, want: `{"a":"1"}`},
		"Delete does not skip a denial": {spec: `target: {deletionPolicy: Delete}, data: [{secretKey: a, remoteRef: {key: denied}}]`, remote: `{}`, err: "denied"},
		"nor a store that cannot open":  {spec: `target: {deletionPolicy: Delete}, data: [{secretKey: a, remoteRef: {key: a}}]`, remote: `null`, err: "store: not found"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := esv1.ExternalSecretSpec{Target: esv1.Target{DeletionPolicy: esv1.DeletionRetain}}
			require.NoError(t, yaml.UnmarshalStrict([]byte("{"+tc.spec+"}"), &spec))
			var source remote
			require.NoError(t, json.Unmarshal([]byte(tc.remote), &source.values))

			result, err := Gather(t.Context(), &spec, source, nil)
			if tc.err != "" {
				assert.ErrorContains(t, err, tc.err)
				return
			}
			require.NoError(t, err)
			got := map[string]string{}
			for key, value := range result.Data {
				got[key] = string(value)
			}
			var want map[string]string
			require.NoError(t, json.Unmarshal([]byte(tc.want), &want))
			assert.Equal(t, want, got)
		})
	}
}
