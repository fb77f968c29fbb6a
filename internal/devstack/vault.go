package devstack

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"

	"k8s.io/client-go/rest"
)

const vaultConfigFile = "vault.hcl"

// Vault is a development server: unsealed, in memory, and with a KV v2 engine at secret/.
type Vault struct {
	// URL is https, so that clients can show a certificate.
	URL string
	// CA is the PEM certificate to trust.
	CA        []byte
	RootToken string

	client *http.Client
}

// StartVault adds a Vault to a stack that has a cluster. Call it once; it runs until Stop.
func (s *Stack) StartVault(ctx context.Context) (*Vault, error) {
	if s.credentials == nil {
		return nil, errors.New("start Vault: it uses the cluster's certificate, and this stack has no cluster")
	}
	var plain, secure string
	if err := s.reservePorts(&plain, &secure); err != nil {
		return nil, err
	}
	config := fmt.Sprintf("disable_clustering = true\nlistener \"tcp\" {\n address = %q\n tls_cert_file = %q\n tls_key_file = %q\n}\n", address(secure), certFile, keyFile)
	if err := os.WriteFile(s.dir.private(vaultConfigFile), []byte(config), 0o600); err != nil {
		return nil, err
	}
	client, err := rest.HTTPClientFor(rest.AnonymousClientConfig(s.Admin))
	if err != nil {
		return nil, err
	}
	v := &Vault{URL: "https://" + address(secure), CA: s.credentials.cert, RootToken: rand.Text(), client: client}

	// Vault's login methods call outside services unless told otherwise. Loopback bypasses a proxy.
	deadEnd := httptest.NewServer(http.NotFoundHandler())
	s.cleanup.add(deadEnd.Close)
	cmd := s.command("vault", "server", "-dev", "-dev-no-store-token", "-dev-listen-address="+address(plain), "-config="+vaultConfigFile)
	cmd.Env = append(cmd.Env, "VAULT_DEV_ROOT_TOKEN_ID="+v.RootToken,
		"HTTP_PROXY="+deadEnd.URL, "HTTPS_PROXY="+deadEnd.URL, "AWS_EC2_METADATA_DISABLED=true")
	return v, s.serve(ctx, "vault", cmd, func(ctx context.Context) error {
		_, err := v.Call(ctx, http.MethodGet, "secret/config", nil)
		return err
	})
}

// Call calls the API as root, with a body in JSON, and returns the body of a successful reply.
func (v *Vault) Call(ctx context.Context, method, path string, body any) ([]byte, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, v.URL+"/v1/"+path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Vault-Token", v.RootToken)
	response, err := v.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reply)
	}
	return reply, err
}
