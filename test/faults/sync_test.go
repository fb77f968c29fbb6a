package faults_test

import (
	"fmt"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lullops/lull/internal/devstack/stacktest"
	"github.com/lullops/lull/internal/secrets"
)

const (
	awsKeys  = `{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {id: test-id, secret: test-key}}`
	awsStore = `{provider: {aws: {service: SecretsManager, region: us-east-1, prefix: $NAMESPACE/, auth: {secretRef: {
  accessKeyIDSecretRef: {name: keys, key: id, namespace: $NAMESPACE}, secretAccessKeySecretRef: {name: keys, key: secret, namespace: $NAMESPACE}}}}}}`
)

func external(kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: external-secrets.io/v1, kind: %s, metadata: {name: %s}, spec: %s}", kind, name, spec)
}

// isSynced reports whether the ExternalSecret is ready for its present spec.
func (w *world) isSynced() bool {
	object := w.Get("ExternalSecret", "db")
	var generation int64
	_, _ = fmt.Sscanf(stacktest.Field(object, "status", "syncedResourceVersion"), "%d-", &generation)
	return generation == object.GetGeneration() && stacktest.Condition(object, "Ready").Status == metav1.ConditionTrue
}

func (w *world) deleteExternalSecret() step {
	return step{name: "delete", removes: true, act: func() { w.Delete("ExternalSecret", "db") }, done: w.isGone("ExternalSecret", "db")}
}

func readiness(object *unstructured.Unstructured) string {
	return string(stacktest.Condition(object, "Ready").Status)
}

var externalSecrets = scenario{name: "ExternalSecret", job: secrets.Job, kinds: []string{"ExternalSecret"}, tell: func(w *world) story {
	w.Apply(awsKeys)
	w.Apply(external("SecretStore", "store", awsStore))
	sync := func(name, key, value, target string, removes bool) step {
		return step{name: name, removes: removes, act: func() {
			w.PutSecret(w.Name+"/"+key, value)
			w.Apply(fmt.Sprintf(`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: db, annotations: {force-sync: %s}},
  spec: {secretStoreRef: {name: store}, target: {name: %s, deletionPolicy: Delete}, data: [{secretKey: v, remoteRef: {key: %s}}]}}`, value, target, key))
		}, done: func() bool { return w.SecretData(target)["v"] == value && w.isSynced() }}
	}
	return story{
		steps: []step{
			sync("create", "a", "one", "first", false), sync("read another key", "b", "two", "first", false),
			sync("rotate", "b", "three", "first", false), sync("read a third key", "c", "four", "first", false),
			sync("rename", "c", "four", "second", true), w.deleteExternalSecret(),
		},
		check: func() {
			assert.Equal(w.t, []string{"one", "two", "three", "four", deleted}, w.values("secrets", "first", secretValue("v")))
			assert.Equal(w.t, []string{"four", deleted}, w.values("secrets", "second", secretValue("v")))
		},
	}
}}

var generatedSecrets = scenario{name: "generator", job: secrets.Job, kinds: []string{"ExternalSecret"}, tell: func(w *world) story {
	w.Apply(`{apiVersion: generators.external-secrets.io/v1alpha1, kind: Password, metadata: {name: pw}, spec: {length: 32, noUpper: false, allowRepeat: true}}`)
	edit := func(name, policy, interval string) step {
		return step{name: name, act: func() {
			w.Apply(external("ExternalSecret", "db", fmt.Sprintf(
				"{refreshPolicy: %s, refreshInterval: %s, dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: pw}}}]}", policy, interval)))
		}, done: func() bool {
			return w.is("ExternalSecret", "db", "Ready", "True") && (policy == "CreatedOnce" || w.isSynced())
		}}
	}
	passwords := func() []string { return w.values("secrets", "db", secretValue("password")) }
	rotate := edit("ask for another", "OnChange", "2h")
	return story{
		steps: []step{
			edit("generate once", "CreatedOnce", "1h"), edit("edit", "CreatedOnce", "2h"),
			{name: rotate.name, done: rotate.done, act: func() {
				assert.Len(w.t, passwords(), 1)
				rotate.act()
			}},
			w.deleteExternalSecret(),
		},
		check: func() { assert.Len(w.t, passwords(), 2) },
	}
}}

var stores = scenario{name: "stores", job: secrets.Job, kinds: []string{"SecretStore", "ClusterSecretStore"}, tell: func(w *world) story {
	are := func(ready metav1.ConditionStatus) func() bool {
		return func() bool {
			return w.is("SecretStore", "store", "Ready", ready) && w.is("ClusterSecretStore", w.Name, "Ready", ready)
		}
	}
	return story{
		steps: []step{
			{name: "create without keys", done: are("False"), act: func() {
				w.Apply(external("SecretStore", "store", awsStore))
				w.applyShared("ClusterSecretStore", external("ClusterSecretStore", w.Name, awsStore))
			}},
			{name: "add the keys", act: func() { w.Apply(awsKeys) }, done: are("True")},
			{name: "delete", removes: true, done: w.isGone("SecretStore", "store"), act: func() {
				w.Delete("SecretStore", "store")
				w.Delete("ClusterSecretStore", w.Name)
			}},
		},
		check: func() {
			assert.Equal(w.t, []string{"False", "True"}, w.values("secretstores", "store", readiness))
			assert.Equal(w.t, []string{"False", "True"}, w.values("clustersecretstores", w.Name, readiness))
		},
	}
}}

var clusterExternalSecrets = scenario{name: "ClusterExternalSecret", job: secrets.Job, kinds: []string{"ClusterExternalSecret"}, tell: func(w *world) story {
	const kind = "ClusterExternalSecret"
	other, store := w.other(), field("spec", "secretStoreRef", "name")
	provide := func(name, child, from string, in stacktest.Namespace, removes bool) step {
		return step{name: name, removes: removes, act: func() {
			w.applyShared(kind, external(kind, w.Name, fmt.Sprintf(`{externalSecretName: %s, namespaces: [%s],
  externalSecretSpec: {secretStoreRef: {name: %s}, data: [{secretKey: v, remoteRef: {key: db}}]}}`, child, in.Name, from)))
		}, done: func() bool {
			parent := w.Get(kind, w.Name)
			return store(in.Find("ExternalSecret", child)) == from && stacktest.Field(parent, "status", "externalSecretName") == child &&
				stacktest.Field(parent, "status", "provisionedNamespaces") == "["+in.Name+"]"
		}}
	}
	return story{
		steps: []step{
			provide("create", "first", "one", w.Namespace, false), provide("change", "first", "two", w.Namespace, false),
			provide("change again", "first", "three", w.Namespace, false), provide("rename and move", "second", "three", other, true),
			{name: "delete", removes: true, act: func() { w.Delete(kind, w.Name) }, done: w.isGone(kind, w.Name)},
		},
		check: func() {
			assert.Equal(w.t, []string{"first", "second"}, w.created("externalsecrets", field("metadata", "name")))
			assert.Equal(w.t, []string{"one", "two", "three", deleted}, w.values("externalsecrets", "first", store))
		},
	}
}}
