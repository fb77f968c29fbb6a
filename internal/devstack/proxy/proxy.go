// Package proxy stands between lull and the local servers, on loopback. It tells what each call is, and
// lets a test count calls, hold them, fail them, answer in the server's place or lose the reply.
package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Forward passes a call on, to the next hook or to the server.
type Forward func() (*http.Response, error)

// Hook handles a call. To let it through, return what forward returns; before and after that, the hook
// may wait or act as it likes. It may also answer without forwarding. If it returns an error, the client
// gets no reply at all. Hooks run concurrently.
type Hook func(call Call, forward Forward) (*http.Response, error)

// Proxy is a set of listeners that share their hooks. The zero value is ready to use.
type Proxy struct {
	hooks   registry[Hook]
	mu      sync.Mutex
	servers []*http.Server
}

// Hook adds a hook. Those added earlier see a call first.
func (p *Proxy) Hook(hook Hook) (remove func()) { return p.hooks.add(hook) }

// ServeAWS starts an AWS endpoint and returns its URL. Calls for Lambda go to lambda, the rest to moto.
func (p *Proxy) ServeAWS(moto *Moto, lambda http.Handler) (string, error) {
	return p.serve(moto.url, nil, describeAWS, func(call Call) (*http.Response, error) {
		if call.Service == Lambda {
			return handle(lambda, call.Request), nil
		}
		return moto.send(call)
	})
}

// ServeKubernetes starts a TLS endpoint for an API server and returns its URL.
// It adds no credentials: the server sees the client's own bearer token.
func (p *Proxy) ServeKubernetes(server *url.URL, transport http.RoundTripper, cert tls.Certificate) (string, error) {
	config := &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	return p.serve(server, config, describeKubernetes, func(call Call) (*http.Response, error) {
		return transport.RoundTrip(call.Request)
	})
}

// Close stops listening and cuts all connections.
func (p *Proxy) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, server := range p.servers {
		_ = server.Close()
	}
}

type (
	describer func(request *http.Request, body []byte) Call
	sender    func(Call) (*http.Response, error)
)

func (p *Proxy) serve(target *url.URL, config *tls.Config, describe describer, send sender) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	// Clients that vanish in mid-call are routine here.
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{
		Handler: &httputil.ReverseProxy{
			Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
			Transport:    &interceptor{hooks: &p.hooks, describe: describe, send: send},
			ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
			ErrorLog:     quiet,
			BufferPool:   buffers{},
		},
		TLSConfig:         config,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          quiet,
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.servers = append(p.servers, server)
	if config == nil {
		go func() { _ = server.Serve(listener) }()
		return "http://" + listener.Addr().String(), nil
	}
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return "https://" + listener.Addr().String(), nil
}

// buffers spares each call an allocation of 32 KiB.
type buffers struct{}

var spareBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (buffers) Get() []byte       { return spareBuffers.Get().(*[32 << 10]byte)[:] }
func (buffers) Put(buffer []byte) { spareBuffers.Put((*[32 << 10]byte)(buffer)) }

// interceptor takes each request through the hooks to the server.
type interceptor struct {
	hooks    *registry[Hook]
	describe describer
	send     sender
}

func (i *interceptor) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	call := i.describe(request, body)
	call.Request, call.Body = request, body
	return i.through(i.hooks.all(), call)
}

func (i *interceptor) through(hooks []Hook, call Call) (*http.Response, error) {
	if len(hooks) > 0 {
		return hooks[0](call, func() (*http.Response, error) { return i.through(hooks[1:], call) })
	}
	ctx := call.Request.Context()
	if call.Writes {
		// A write that has left its client takes effect, even if the client is gone by now.
		ctx = context.WithoutCancel(ctx)
	}
	call.Request = call.Request.Clone(ctx)
	call.Request.Header.Del("Expect")
	call.Request.Body, call.Request.TransferEncoding = http.NoBody, nil
	if call.Request.ContentLength = int64(len(call.Body)); len(call.Body) > 0 {
		call.Request.Body = io.NopCloser(bytes.NewReader(call.Body))
	}
	return i.send(call)
}

// registry is a list of callbacks that may change while they run.
type registry[T any] struct {
	mu      sync.Mutex
	entries []*T
}

func (r *registry[T]) add(entry T) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries = append(r.entries, &entry)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.entries = slices.DeleteFunc(r.entries, func(e *T) bool { return e == &entry })
	}
}

func (r *registry[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	entries := make([]T, len(r.entries))
	for i, entry := range r.entries {
		entries[i] = *entry
	}
	return entries
}
