package tenants_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/secrets"
)

const (
	readsPrivate = "data: [{secretKey: key, remoteRef: {key: private, property: key}}]"
	fakeProvider = `fake: {data: [{key: private, value: '{"key":"harmless"}'}]}`
	ownOnly      = "reads only its own namespace"
	synced       = "reason:SecretSynced "
)

func externalSecret(spec string) string {
	return "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: $ROAD}, spec: {" + spec + "}}"
}

// storeRoad reads from a SecretStore of its own. In the provider, THEIRS is a key of the victim's
// Secret, OURS is one of the asker's, and ACCOUNT is the victim's ServiceAccount.
func storeRoad(name, provider, answer string) road {
	provider = strings.NewReplacer(
		"THEIRS", "{namespace: $VICTIM, name: private, key: key}", "OURS", "{name: own, key: key}", "ACCOUNT", "{namespace: $VICTIM, name: reader}",
	).Replace(provider)
	store := "{apiVersion: external-secrets.io/v1, kind: SecretStore, metadata: {name: $ROAD}, spec: {provider: {" + provider + "}}}"
	return road{name, "ExternalSecret", store + "\n---\n" + externalSecret("secretStoreRef: {name: $ROAD}, "+readsPrivate), answer}
}

func awsRoad(name, fields, answer string) road {
	return storeRoad("aws-"+name, "aws: {service: SecretsManager, region: us-east-1, "+fields+"}", answer)
}

func vaultRoad(name, fields, answer string) road {
	return storeRoad("vault-"+name, `vault: {server: "$LISTENER/moved", path: kv, `+fields+"}", answer)
}

func kubernetesRoad(name, fields, answer string) road {
	return storeRoad("kubernetes-"+name, "kubernetes: {remoteNamespace: $VICTIM, "+fields+"}", answer)
}

func kubeconfigRoad(name, user, answer string) road {
	r := kubernetesRoad(name, "authRef: {name: $ROAD-config, key: config}", answer)
	config := `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {server: "$LISTENER"}}], users: [{name: u, user: {` + user + `}}]}`
	r.manifest = fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: $ROAD-config}, stringData: {config: %q}}\n---\n%s", config, r.manifest)
	return r
}

func templateRoad(name, template, answer string) road {
	return road{"template-" + name, "ExternalSecret", externalSecret("secretStoreRef: {name: fake}, " + readsPrivate + ", target: {template: {" + template + "}}"), answer}
}

func clusterStoreRoad(name, answer string) road {
	return road{name, "ExternalSecret", externalSecret("secretStoreRef: {kind: ClusterSecretStore, name: $ASKER-$ROAD}, " + readsPrivate), answer}
}

var syncRoads = []road{
	awsRoad("key-id", "auth: {secretRef: {accessKeyIDSecretRef: THEIRS, secretAccessKeySecretRef: OURS}}", ownOnly),
	awsRoad("secret-key", "auth: {secretRef: {accessKeyIDSecretRef: OURS, secretAccessKeySecretRef: THEIRS}}", ownOnly),
	awsRoad("session", "auth: {secretRef: {accessKeyIDSecretRef: OURS, secretAccessKeySecretRef: OURS, sessionTokenSecretRef: THEIRS}}", ownOnly),
	awsRoad("account", "auth: {jwt: {serviceAccountRef: ACCOUNT}}", ownOnly),
	awsRoad("ambient", "", "is not in the ambientNamespaces"),

	vaultRoad("token", "auth: {tokenSecretRef: THEIRS}", ownOnly),
	vaultRoad("role-id", "auth: {appRole: {path: a, roleRef: THEIRS, secretRef: OURS}}", ownOnly),
	vaultRoad("secret-id", "auth: {appRole: {path: a, roleId: a, secretRef: THEIRS}}", ownOnly),
	vaultRoad("account", "auth: {kubernetes: {mountPath: a, role: a, serviceAccountRef: ACCOUNT}}", ownOnly),
	vaultRoad("account-token", "auth: {kubernetes: {mountPath: a, role: a, secretRef: THEIRS}}", ownOnly),
	vaultRoad("jwt", "auth: {jwt: {path: a, secretRef: THEIRS}}", ownOnly),
	vaultRoad("jwt-account", "auth: {jwt: {path: a, kubernetesServiceAccountToken: {serviceAccountRef: ACCOUNT}}}", ownOnly),
	vaultRoad("ldap", "auth: {ldap: {path: a, username: a, secretRef: THEIRS}}", ownOnly),
	vaultRoad("password", "auth: {userPass: {path: a, username: a, secretRef: THEIRS}}", ownOnly),
	vaultRoad("certificate", "auth: {cert: {clientCert: THEIRS, secretRef: THEIRS}}", ownOnly),
	vaultRoad("iam-keys", "auth: {iam: {vaultRole: a, secretRef: {accessKeyIDSecretRef: THEIRS, secretAccessKeySecretRef: THEIRS}}}", ownOnly),
	vaultRoad("iam-account", "auth: {iam: {vaultRole: a, jwt: {serviceAccountRef: ACCOUNT}}}", ownOnly),
	vaultRoad("tls", "auth: {tokenSecretRef: OURS}, tls: {certSecretRef: THEIRS, keySecretRef: THEIRS}", ownOnly),
	vaultRoad("ca", "auth: {tokenSecretRef: OURS}, caProvider: {type: Secret, namespace: $VICTIM, name: private, key: key}", ownOnly),
	vaultRoad("lulls-token", "auth: {kubernetes: {mountPath: a, role: a}}", "set serviceAccountRef or secretRef"),
	vaultRoad("lulls-role", "auth: {iam: {vaultRole: a}}", "is not in the ambientNamespaces"),
	vaultRoad("redirect", "auth: {tokenSecretRef: OURS}", "403"),

	// The victim has this very store, with an account of the same name, and reads in the same invocation.
	kubernetesRoad("namesake", "auth: {serviceAccount: {name: reader}}", "403 Forbidden"),
	kubernetesRoad("account", "auth: {serviceAccount: ACCOUNT}", ownOnly),
	kubernetesRoad("token", "auth: {token: {bearerToken: THEIRS}}", ownOnly),
	kubernetesRoad("certificate", "auth: {cert: {clientCert: THEIRS, clientKey: THEIRS}}", ownOnly),
	kubernetesRoad("kubeconfig", "authRef: THEIRS", ownOnly),
	kubernetesRoad("lulls-token", "server: {url: kubernetes.default}", "lull never lends its own"),
	kubeconfigRoad("file", "tokenFile: $TOKENFILE", "names a file"),
	kubeconfigRoad("exec", "exec: {apiVersion: client.authentication.k8s.io/v1, command: cat, args: [$TOKENFILE]}", "exec and auth-provider are not allowed"),

	clusterStoreRoad("reserved", "do not allow the namespace $ASKER"),
	clusterStoreRoad("referent", "403 Forbidden"),
	{"their-store", "ExternalSecret", externalSecret("secretStoreRef: {name: theirs}, " + readsPrivate), "theirs.*(not found|does not exist)"},
	{"generator", "ExternalSecret", `{apiVersion: generators.external-secrets.io/v1alpha1, kind: ECRAuthorizationToken, metadata: {name: ecr},
  spec: {region: us-east-1, auth: {jwt: {serviceAccountRef: {namespace: $VICTIM, name: reader}}}}}` + "\n---\n" +
		externalSecret("dataFrom: [{sourceRef: {generatorRef: {kind: ECRAuthorizationToken, name: ecr}}}]"), ownOnly},

	templateRoad("env", `data: {a: '{{ env "OPERATORS_SETTING" }}'}`, `"env" is not defined`),
	templateRoad("expandenv", `data: {a: '{{ expandenv "$OPERATORS_SETTING" }}'}`, `"expandenv" is not defined`),
	templateRoad("file", `data: {a: '{{ readFile "$TOKENFILE" }}'}`, `"readFile" is not defined`),
	templateRoad("from", "templateFrom: [{secret: {name: private, items: [{key: key}]}}]", "private.*(not found|does not exist)"),
}

func TestAnExternalSecretGetsNothingOfAnotherNamespaceOrOfLull(t *testing.T) {
	w := newWorld(t, secrets.Job)
	gift := markers{}.plant("gift")
	w.PutSecret("private", fmt.Sprintf(`{"key":%q}`, w.planted.plant("the remote secret")))
	w.Apply("{apiVersion: v1, kind: Secret, metadata: {name: own}, stringData: {key: the-askers-own}}")
	w.victim.Apply("{apiVersion: v1, kind: Secret, metadata: {name: gift}, stringData: {key: " + gift + "}}")
	w.allow(w.Namespace, "guest", w.victim, "resources: [secrets], resourceNames: [gift], verbs: [get]")
	w.applyShared("ClusterSecretStore", `
{apiVersion: external-secrets.io/v1, kind: ClusterSecretStore, metadata: {name: $ASKER-reserved}, spec: {conditions: [{namespaces: [$VICTIM]}],
  provider: {kubernetes: {remoteNamespace: $VICTIM, auth: {serviceAccount: {namespace: $VICTIM, name: reader}}}}}}
---
{apiVersion: external-secrets.io/v1, kind: ClusterSecretStore, metadata: {name: $ASKER-referent}, spec: {
  provider: {kubernetes: {remoteNamespace: $VICTIM, auth: {serviceAccount: {name: reader}}}}}}`)

	granted := kubernetesRoad("granted", "auth: {serviceAccount: {name: guest}}", synced)
	granted.manifest = strings.ReplaceAll(granted.manifest, "key: private", "key: gift")
	owners := []road{
		kubernetesRoad("namesake", "auth: {serviceAccount: {name: reader}}", synced), awsRoad("ambient", "", synced),
		clusterStoreRoad("reserved", synced), clusterStoreRoad("referent", synced), storeRoad("theirs", fakeProvider, synced),
	}
	w.set(w.victim, owners...)
	w.travel(w.Namespace, append([]road{storeRoad("fake", fakeProvider, synced), granted}, syncRoads...)...)
	w.travel(w.victim, owners...)

	require.Subset(t, w.planted.sightings(w.held(w.victim)), []string{
		"the Secret in Secret/kubernetes-namesake", "the Secret in Secret/referent", "the remote secret in Secret/aws-ambient",
	})
	assert.Contains(t, w.overheard(), "the-askers-own")
	w.assertNothingLeaked(gift, nil)
}
