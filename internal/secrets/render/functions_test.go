package render

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	"software.sslmate.com/src/go-pkcs12"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type signer struct {
	cert *x509.Certificate
	key  crypto.Signer
}

func issue(name string, key crypto.Signer, parent *signer) *signer {
	s := &signer{key: key, cert: &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, SubjectKeyId: []byte(name),
		DNSNames: []string{name + ".test"}, IPAddresses: []net.IP{{192, 0, 2, 1}},
		EmailAddresses: []string{"a@b.test"}, URIs: []*url.URL{must(url.Parse("spiffe://b.test/a"))},
	}}
	if parent == nil {
		parent = s
	}
	s.cert = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, s.cert, parent.cert, key.Public(), parent.key))))
	return s
}

// material is a chain of three certificates and their keys, in every format.
var material = sync.OnceValue(func() texts {
	key, ecKey := must(rsa.GenerateKey(rand.Reader, 2048)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	root := issue("root", ecKey, nil)
	middle := issue("middle", ecKey, root)
	leaf := issue("leaf", key, middle)
	issuers := []*x509.Certificate{root.cert, middle.cert}
	encrypted := func(hash crypto.Hash) string {
		return string(must(rsa.EncryptOAEP(hash.New(), rand.Reader, &key.PublicKey, []byte("plain"), nil)))
	}
	m := texts{
		"root": encodePEM(certificateBlock, root.cert.Raw), "middle": encodePEM(certificateBlock, middle.cert.Raw),
		"leaf": encodePEM(certificateBlock, leaf.cert.Raw), "other": encodePEM(certificateBlock, issue("other", key, middle).cert.Raw),
		"key":    encodePEM(privateKeyBlock, must(x509.MarshalPKCS8PrivateKey(key))),
		"pkcs1":  encodePEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)),
		"ecKey":  encodePEM(privateKeyBlock, must(x509.MarshalPKCS8PrivateKey(ecKey))),
		"sec1":   encodePEM("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(ecKey))),
		"public": encodePEM(publicKeyBlock, must(x509.MarshalPKIXPublicKey(key.Public()))),
		"jwk":    string(must(jose.JSONWebKey{Key: key}.MarshalJSON())), "ecJWK": string(must(jose.JSONWebKey{Key: ecKey}.MarshalJSON())),
		"publicJWK": string(must(jose.JSONWebKey{Key: key.Public()}.MarshalJSON())),
		"open":      string(must(pkcs12.Modern.Encode(key, leaf.cert, issuers, ""))),
		"locked":    string(must(pkcs12.LegacyDES.Encode(key, leaf.cert, issuers, "pw"))),
		"sha1":      encrypted(crypto.SHA1), "sha256": encrypted(crypto.SHA256), "sha512": encrypted(crypto.SHA512),
		"json": `{"id":9007199254740993}`, "junk": "MARKER!",
	}
	m["chain"], m["shuffled"] = m["leaf"]+m["middle"]+m["root"], m["root"]+m["leaf"]+m["middle"]
	// The last field of an archive is its number of rounds: swap in one as long, and far larger.
	slow := must(pkcs12.Modern.WithIterations(1<<15).Encode(key, leaf.cert, nil, ""))
	m["slow"] = string(bytes.ReplaceAll(slow, []byte{2, 3, 0, 0x80, 0}, []byte{2, 3, 0x7f, 0xff, 0xff}))
	return m
})

func evaluate(t *testing.T, engine esv1.EngineVersion, pipeline string) (string, error) {
	es := &esv1.ExternalSecret{}
	es.Spec.Target.Template = &esv1.Template{EngineVersion: engine, Data: texts{"k": "{{ " + pipeline + " }}"}}
	content, err := Render(t.Context(), Input{ExternalSecret: es, Fetched: asBytes(material())})
	return string(content.Data["k"]), err
}

func TestEachFunctionOfEngineV2GivesItsResult(t *testing.T) {
	m := material()
	for pipeline, want := range map[string]string{
		`hexdec "6869"`:                               "hi",
		`"a: [1, x]" | fromYaml | toYaml`:             "a:\n- 1\n- x",
		`(fromJson .json).id`:                         "9007199254740993",
		`htpasswd "u" "password" "sha"`:               "u:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=",
		`filterPEM "certificate" (print .key .chain)`: m["chain"],
		`filterPEM "PRIVATE KEY" .chain`:              "",
		`filterCertChain "leaf" .shuffled`:            m["leaf"],
		`filterCertChain "intermediate" .shuffled`:    m["middle"],
		`filterCertChain "root" .shuffled`:            m["root"],
		`filterCertChain "root" .leaf`:                "",
		`filterCertChain "leaf" .root`:                "",
		`filterCertChain "intermediate" .root`:        "",
		`certSANs .chain | join ","`:                  "leaf.test,192.0.2.1,a@b.test,spiffe://b.test/a",
		`jwkPublicKeyPem .publicJWK`:                  m["public"],
		`jwkPublicKeyPem .jwk`:                        m["public"],
		`jwkPrivateKeyPem .jwk`:                       m["key"],
		`jwkPrivateKeyPem .ecJWK`:                     m["ecKey"],
		`pkcs12key .open`:                             m["key"],
		`pkcs12keyPass "pw" .locked`:                  m["key"],
		`pkcs12cert .open`:                            m["chain"],
		`pkcs12certPass "pw" .locked`:                 m["chain"],

		`pemToPkcs12 .chain .pkcs1 | b64dec | pkcs12cert`:                    m["leaf"],
		`pemToPkcs12Pass .root .sec1 "x" | b64dec | pkcs12keyPass "x"`:       m["ecKey"],
		`fullPemToPkcs12 .chain .key | b64dec | pkcs12cert`:                  m["chain"],
		`fullPemToPkcs12Pass .chain .key "x" | b64dec | pkcs12certPass "x"`:  m["chain"],
		`pemTruststoreToPKCS12 .root | b64dec | pkcs12cert`:                  m["root"],
		`pemTruststoreToPKCS12Pass .chain "x" | b64dec | pkcs12certPass "x"`: m["chain"],

		`rsaDecrypt "None" "" "plain" ""`:             "plain",
		`rsaDecrypt "RSA-OAEP" "SHA1" .sha1 .pkcs1`:   "plain",
		`rsaDecrypt "RSA-OAEP" "" .sha256 .key`:       "plain",
		`rsaDecrypt "RSA-OAEP" "SHA512" .sha512 .key`: "plain",
	} {
		got, err := evaluate(t, esv1.EngineV2, pipeline)
		assert.NoError(t, err, pipeline)
		assert.Equal(t, want, got, pipeline)
	}
}

func TestEachFunctionOfEngineV1GivesItsResult(t *testing.T) {
	m := material()
	for pipeline, want := range map[string]string{
		`.junk | toString | lower`:                      "marker!",
		`upper "a" | toBytes | base64encode | toString`: "QQ==",
		`toBytes "QQ==" | base64decode | toString`:      "A",
		`fromJSON .json | toJSON`:                       m["json"],
		`pkcs12key .open | pemPrivateKey`:               m["key"],
		`pkcs12keyPass "pw" .locked | pemPrivateKey`:    m["key"],
		`pkcs12cert .open | pemCertificate`:             m["leaf"],
		`pkcs12certPass "pw" .locked | pemCertificate`:  m["leaf"],
		`jwkPublicKeyPem .publicJWK`:                    m["public"],
		`jwkPrivateKeyPem .jwk`:                         m["key"],
	} {
		got, err := evaluate(t, esv1.EngineV1, pipeline)
		assert.NoError(t, err, pipeline)
		assert.Equal(t, want, got, pipeline)
	}
}

func TestHtpasswdUsesBcryptByDefault(t *testing.T) {
	for _, pipeline := range []string{`htpasswd "u" "pw"`, `htpasswd "u" "pw" "bcrypt"`} {
		got, err := evaluate(t, "", pipeline)
		require.NoError(t, err)
		user, hash, _ := strings.Cut(got, ":")
		assert.Equal(t, "u", user)
		assert.NoError(t, bcrypt.CompareHashAndPassword([]byte(hash), []byte("pw")))
	}
}

func TestFunctionsSayWhatIsWrongWithoutTheValue(t *testing.T) {
	for engine, cases := range map[esv1.EngineVersion]texts{
		esv1.EngineV1: {
			`base64decode .junk`: "base64decode: the text is not base64",
			`fromJSON .junk`:     "fromJSON: the text is not JSON",
			`pkcs12cert .slow`:   "runs too long",
		},
		esv1.EngineV2: {
			`hexdec .junk`:                  "not hexadecimal",
			`htpasswd "a:b" .junk`:          "cannot hold a colon",
			`htpasswd "a" .key`:             "at most 72 bytes",
			`htpasswd "a" "b" .junk`:        "the algorithm must be",
			`filterPEM "CERTIFICATE" .junk`: "no PEM block of that type",
			`filterCertChain .junk .chain`:  "the part must be",
			`certSANs .junk`:                "no PEM certificate",
			`jwkPublicKeyPem .junk`:         "not an RSA, EC or Ed25519",
			`jwkPrivateKeyPem .publicJWK`:   "no private part",
			`pkcs12key .junk`:               "not a PKCS#12 archive",
			`pkcs12keyPass .junk .locked`:   "the password does not open",
			`pkcs12key .slow`:               "runs too long",
			`pemToPkcs12 .leaf .junk`:       "no PEM private key",

			`filterCertChain "leaf" (print .chain .other)`:     "not one chain",
			`pemTruststoreToPKCS12 .root | b64dec | pkcs12key`: "holds no private key",
			`rsaDecrypt .junk "" .sha1 .key`:                   "the scheme must be",
			`rsaDecrypt "RSA-OAEP" "" .sha1 .key`:              "not encrypted for this key",
			`rsaDecrypt "RSA-OAEP" "" .sha1 .ecKey`:            "not an RSA key",
		},
	} {
		for pipeline, want := range cases {
			_, err := evaluate(t, engine, pipeline)
			require.ErrorContains(t, err, want, pipeline)
			assert.NotContains(t, err.Error(), "MARKER")
		}
	}
}
