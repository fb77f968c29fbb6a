package sync_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"

	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestASuppliedVaultTokenIsNeverRevoked(t *testing.T) {
	v := newVaultWorld(t)
	token, auth := v.tokenAuth()
	v.store(auth)
	v.syncs()
	assert.Equal(t, token, v.post("auth/token/lookup", `{"token":"`+token+`"}`).Get("data.id").String())
	assert.NotContains(t, v.sync.Log(), token)
}

func TestAVaultTokenWithFewUsesIsReplacedWhenTheyAreSpent(t *testing.T) {
	v := newVaultWorld(t)
	v.store(v.appRoleAuth(`,"token_num_uses":1`))
	v.put("other", `{"password":"two"}`)
	v.applyES("db", `data: [{secretKey: a, remoteRef: {key: db, property: password}}, {secretKey: b, remoteRef: {key: other, property: password}}]`)
	v.untilFirstSync("db", map[string]string{"a": "one", "b": "two"})
}

func TestVaultLoginAsAServiceAccount(t *testing.T) {
	v := newVaultWorld(t)
	v.enable("kubernetes")
	v.post("auth/$NAMESPACE/config", fmt.Sprintf(`{"kubernetes_host":%q,"kubernetes_ca_cert":%q,"token_reviewer_jwt":%q,"disable_local_ca_jwt":true}`,
		v.Stack.Admin.Host, v.Stack.Admin.CAData, vaultReviewerToken(v.world)))
	v.post("auth/$NAMESPACE/role/app", `{"bound_service_account_names":"app","bound_service_account_namespaces":"$NAMESPACE","token_policies":"$NAMESPACE"}`)
	v.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}")
	v.store("auth: {kubernetes: {mountPath: $NAMESPACE, role: app, serviceAccountRef: {name: app}}}")
	v.syncs()

	v.storeAt("unbound", v.vault.URL, "path: $NAMESPACE, auth: {kubernetes: {mountPath: $NAMESPACE, role: app, serviceAccountRef: {name: default}}}")
	v.applyES("unbound", dbPasswordEntryFrom("unbound"))
	assert.Contains(t, v.untilReady("unbound", metav1.ConditionFalse).Message, "the role is not bound to this ServiceAccount")
}

func vaultReviewerToken(w *world) string {
	w.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: reviewer}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $NAMESPACE-reviewer},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"},
 subjects: [{kind: ServiceAccount, name: reviewer, namespace: $NAMESPACE}]}`)
	w.WaitForAccess("reviewer", stacktest.Access{Verb: "create", Resource: "tokenreviews.authentication.k8s.io"}, true)
	return kubernetesToken(w, "reviewer")
}

func TestVaultLoginByAJWTForAServiceAccount(t *testing.T) {
	v := newVaultWorld(t)
	v.enable("jwt")
	v.post("auth/$NAMESPACE/config", fmt.Sprintf(`{"jwt_validation_pubkeys":[%q]}`, vaultClusterSigningKey(v.world)))
	v.post("auth/$NAMESPACE/role/app", `{"role_type":"jwt","user_claim":"sub","bound_audiences":"vault","bound_subject":"system:serviceaccount:$NAMESPACE:default","token_policies":"$NAMESPACE"}`)
	v.store("auth: {jwt: {path: $NAMESPACE, role: app, kubernetesServiceAccountToken: {serviceAccountRef: {name: default}}}}")
	v.syncs()

	v.credential("jwt", kubernetesToken(v.world, "default"))
	v.storeAt("stored", v.vault.URL, "path: $NAMESPACE, auth: {jwt: {path: $NAMESPACE, role: app, secretRef: {name: jwt, key: value}}}")
	v.applyES("stored", dbPasswordEntryFrom("stored"))
	assert.Contains(t, v.untilReady("stored", metav1.ConditionFalse).Message, "audience")
}

func vaultClusterSigningKey(w *world) []byte {
	client, err := rest.HTTPClientFor(w.Stack.Admin)
	require.NoError(w.t, err)
	response, err := client.Get(w.Stack.Admin.Host + "/openid/v1/jwks")
	require.NoError(w.t, err)
	defer response.Body.Close()
	keys, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	x, _ := base64.RawURLEncoding.DecodeString(gjson.GetBytes(keys, "keys.0.x").String())
	y, _ := base64.RawURLEncoding.DecodeString(gjson.GetBytes(keys, "keys.0.y").String())
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{4}, x, y))
	require.NoError(w.t, err)
	der, err := x509.MarshalPKIXPublicKey(key)
	require.NoError(w.t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

// vaultSTS stands in for STS, since moto checks no signature. It knows one key, the user app's.
func vaultSTS(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	hash := sha256.Sum256(body)
	signedAt, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	again, _ := http.NewRequest(r.Method, "https://sts.amazonaws.com/", strings.NewReader(string(body)))
	for _, name := range []string{"Content-Type", "X-Vault-AWS-IAM-Server-ID"} {
		again.Header.Set(name, r.Header.Get(name))
	}
	_ = v4.NewSigner().SignHTTP(r.Context(), aws.Credentials{AccessKeyID: "id", SecretAccessKey: "key"}, again, hex.EncodeToString(hash[:]), "sts", "us-east-1", signedAt)
	if r.Host != again.Host || again.Header.Get("Authorization") != r.Header.Get("Authorization") {
		http.Error(w, "SignatureDoesNotMatch", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	fmt.Fprint(w, `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><GetCallerIdentityResult>`+
		`<Arn>arn:aws:iam::123456789012:user/app</Arn><UserId>AIDAAPP</UserId><Account>123456789012</Account></GetCallerIdentityResult></GetCallerIdentityResponse>`)
}

func TestVaultLoginByAnAWSSignature(t *testing.T) {
	v := newVaultWorld(t)
	sts := httptest.NewServer(http.HandlerFunc(vaultSTS))
	t.Cleanup(sts.Close)
	v.enable("aws")
	v.post("auth/$NAMESPACE/config/client", fmt.Sprintf(`{"access_key":"unused","secret_key":"unused","endpoint":%[1]q,"iam_endpoint":%[1]q,"sts_endpoint":%[1]q,"sts_region":"us-east-1","iam_server_id_header_value":"vault.test"}`, sts.URL))
	v.post("auth/$NAMESPACE/role/app", `{"auth_type":"iam","resolve_aws_unique_ids":false,"bound_iam_principal_arn":"arn:aws:iam::123456789012:user/app","token_policies":"$NAMESPACE"}`)
	v.credential("id", "id")
	v.credential("key", "key")
	v.store(`auth: {iam: {path: $NAMESPACE, vaultRole: app, vaultAwsIamServerID: vault.test,
		secretRef: {accessKeyIDSecretRef: {name: id, key: value}, secretAccessKeySecretRef: {name: key, key: value}}}}`)
	v.syncs()
}

func TestVaultLoginByPasswordRecoversWhenAWrongOneIsMended(t *testing.T) {
	v := newVaultWorld(t)
	v.enable("userpass")
	// A slow tick has time for the five failed logins after which Vault would lock the user out.
	v.post("sys/auth/$NAMESPACE/tune", `{"user_lockout_config":{"lockout_disable":true}}`)
	v.post("auth/$NAMESPACE/users/app", `{"password":"right","token_policies":"$NAMESPACE"}`)
	v.credential("password", "wrong-MARKER")
	v.store("auth: {userPass: {path: $NAMESPACE, username: app, secretRef: {name: password, key: value}}}")
	v.applyES("db", dbPasswordEntry)
	assert.Contains(t, v.untilReady("db", metav1.ConditionFalse).Message, "the username or the password is wrong")
	assert.NotContains(t, v.sync.Log(), "MARKER")

	v.credential("password", "right")
	v.untilData("db", map[string]string{"password": "one"})
}

// With no directory to bind to, the proxy hands the default LDAP mount to userpass, whose call is the same.
func TestVaultLoginByLDAP(t *testing.T) {
	v := newVaultWorld(t)
	tap := v.tap(func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = strings.Replace(r.URL.Path, "/auth/ldap/", "/auth/"+v.Name+"/", 1)
		return false
	})
	v.enable("userpass")
	v.post("auth/$NAMESPACE/users/app", `{"password":"right","token_policies":"$NAMESPACE"}`)
	v.credential("password", "right")
	v.storeAt("store", tap.URL, "path: $NAMESPACE, auth: {ldap: {username: app, secretRef: {name: password, key: value}}}")
	v.syncs()
}

// applyClientCertificate puts a new self-signed certificate in the Secret "client", and returns it.
func applyClientCertificate(w *world) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(w.t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "app"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(w.t, err)
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	require.NoError(w.t, err)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	w.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: client}, stringData: {tls.crt: %q, tls.key: %q}}", cert, keyPEM))
	return cert
}

func TestVaultLoginByCertificate(t *testing.T) {
	v := newVaultWorld(t)
	v.enable("cert")
	v.post("auth/$NAMESPACE/certs/app", fmt.Sprintf(`{"certificate":%q,"token_policies":"$NAMESPACE"}`, applyClientCertificate(v.world)))
	v.store("auth: {cert: {path: $NAMESPACE, vaultRole: app, clientCert: {name: client}, secretRef: {name: client}}}")
	v.syncs()
}

func TestVaultIsShownTheStoresClientCertificate(t *testing.T) {
	v := newVaultWorld(t)
	v.enable("cert")
	v.post("auth/$NAMESPACE/certs/app", fmt.Sprintf(`{"certificate":%q,"token_policies":"$NAMESPACE"}`, applyClientCertificate(v.world)))
	// Vault looks at a certificate only in a cert login, which this one's path leads to.
	v.credential("unused", "unused")
	v.store("tls: {certSecretRef: {name: client}, keySecretRef: {name: client}}, auth: {jwt: {path: $NAMESPACE, secretRef: {name: unused, key: value}}}")
	v.syncs()
}

func TestVaultIsTrustedThroughACAProviderAndNotWithout(t *testing.T) {
	v := newVaultWorld(t)
	_, auth := v.tokenAuth()
	v.Apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: trust}, data: {ca: %q}}", v.vault.CA))
	const store = "{apiVersion: external-secrets.io/v1, kind: SecretStore, metadata: {name: %s}, spec: {provider: {vault: {server: %q, path: $NAMESPACE, %s}}}}"
	v.Apply(fmt.Sprintf(store, "store", v.vault.URL, "caProvider: {type: ConfigMap, name: trust, key: ca}, "+auth))
	v.Apply(fmt.Sprintf(store, "untrusted", v.vault.URL, auth))
	v.Apply(fmt.Sprintf(store, "elsewhere", v.vault.URL, "caProvider: {type: ConfigMap, name: trust, key: ca, namespace: default}, "+auth))
	v.syncs()
	assert.Contains(t, v.untilFirstValidation("untrusted", "False"), "its certificate is not trusted")
	assert.Contains(t, v.untilFirstValidation("elsewhere", "False"), "reads only its own namespace")
}

func TestVaultLoginsThatNeedTheControllersIdentityAreRefused(t *testing.T) {
	v := newVaultWorld(t)
	for name, tc := range map[string]struct{ auth, cause string }{
		"own-token": {"kubernetes: {mountPath: kubernetes, role: app}", "set serviceAccountRef or secretRef"},
		"own-role":  {"iam: {vaultRole: app}", "names no credentials"},
		"gcp":       {"gcp: {role: app}", "lull has no Google identity"},
	} {
		v.storeAt(name, v.vault.URL, "path: $NAMESPACE, auth: {"+tc.auth+"}")
		v.applyES(name, dbPasswordEntryFrom(name))
		assert.Contains(t, v.untilReady(name, metav1.ConditionFalse).Message, tc.cause)
	}
}
