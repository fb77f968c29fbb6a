// Package remote is how providers call HTTP servers that a manifest names: through the egress
// policy, at a bounded rate, with bounded replies, and with errors that quote nothing of a reply.
package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/lullops/lull/internal/egress"
)

const (
	callsPerSecond = 200
	maxRedirects   = 3
)

// Caller lasts for one invocation.
type Caller struct {
	egress  egress.Policy
	timeout time.Duration

	mu         sync.Mutex
	transports map[TLS]*http.Transport
	limiters   map[string]*rate.Limiter
}

// NewCaller returns a caller whose calls each end within the timeout.
func NewCaller(policy egress.Policy, timeout time.Duration) *Caller {
	return &Caller{egress: policy, timeout: timeout, transports: map[TLS]*http.Transport{}, limiters: map[string]*rate.Limiter{}}
}

// TLS is all that sets one connection's identity and trust apart from another's.
type TLS struct {
	// CA, Cert and Key are PEM. With no CA, the system's roots are trusted.
	CA, Cert, Key string
	ServerName    string
	Insecure      bool
}

func (t TLS) config() (*tls.Config, error) {
	config := &tls.Config{ServerName: t.ServerName, InsecureSkipVerify: t.Insecure} //nolint:gosec // A kubeconfig may ask for it.
	if t.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, errors.New("the certificate authority is not a PEM certificate")
		}
	}
	if t.Cert != "" || t.Key != "" {
		pair, err := tls.X509KeyPair([]byte(t.Cert), []byte(t.Key))
		if err != nil {
			return nil, errors.New("the client certificate and key are not a matching pair in PEM")
		}
		// Offer it whichever authorities the server lists: Vault's cert login has its own.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	return config, nil
}

// Transport returns the transport for an identity. It dials through the egress policy.
func (c *Caller) Transport(identity TLS) (http.RoundTripper, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.transports[identity] == nil {
		config, err := identity.config()
		if err != nil {
			return nil, err
		}
		c.transports[identity] = c.egress.Transport(config)
	}
	return c.transports[identity], nil
}

// Close ends the connections.
func (c *Caller) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, transport := range c.transports {
		transport.CloseIdleConnections()
	}
}

// Reply is a response of any status, read to its end.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do makes one call, and refuses a reply of more than maxMiB.
func (c *Caller) Do(transport http.RoundTripper, request *http.Request, maxMiB int) (Reply, error) {
	ctx, host := request.Context(), request.URL.Host
	if err := c.limiter(host).Wait(ctx); err != nil {
		return Reply{}, fmt.Errorf("wait for a turn to call %s: %w", host, err)
	}
	client := http.Client{Transport: transport, Timeout: c.timeout, CheckRedirect: sameOrigin}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, explain(ctx, host, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(maxMiB)<<20+1))
	if err != nil {
		return Reply{}, explain(ctx, host, err)
	}
	if len(body) > maxMiB<<20 {
		return Reply{}, fmt.Errorf("the reply of %s is over the limit of %d MiB: ask for less, or store smaller secrets", host, maxMiB)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

func (c *Caller) limiter(host string) *rate.Limiter {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limiters[host] == nil {
		c.limiters[host] = rate.NewLimiter(callsPerSecond, callsPerSecond)
	}
	return c.limiters[host]
}

// sameOrigin keeps a call's headers and body, which hold credentials, with the server they were meant for.
func sameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > maxRedirects {
		return errRedirect
	}
	return nil
}

// ParseServer reads a server's address. Its errors do not quote it, since it may hold a password.
func ParseServer(field, address string) (*url.URL, error) {
	server, err := url.Parse(address)
	if err != nil || server.Hostname() == "" || (server.Scheme != "https" && server.Scheme != "http") {
		return nil, fmt.Errorf("%s is not an http or https URL: give one such as https://example.com:8200", field)
	}
	if server.User != nil || server.RawQuery != "" || server.ForceQuery || server.Fragment != "" {
		return nil, fmt.Errorf("%s has a user, a query or a fragment: remove it", field)
	}
	return server, nil
}

func explain(ctx context.Context, host string, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("call %s: %w", host, ctx.Err())
	}
	return fmt.Errorf("call %s: %w", host, cause(err))
}
