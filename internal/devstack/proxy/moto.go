package proxy

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"sync"
)

// motoConcurrency is low because moto runs on one core.
const motoConcurrency = 4

// Moto is the one way to a moto server, shared by all proxies in front of it. moto checks a condition and
// writes in two steps, so Moto lets each write have its service to itself.
type Moto struct {
	url       *url.URL
	transport http.RoundTripper
	slots     chan struct{}
	observers registry[Observer]

	mu       sync.Mutex
	services map[Service]*sync.RWMutex
}

// Observer is told of a write that succeeded.
type Observer func(call Call, answer Answer)

// Answer is moto's reply to a call.
type Answer struct {
	Header http.Header
	Body   []byte
}

// NewMoto returns the way to the moto server at an address.
func NewMoto(address string) *Moto {
	return &Moto{
		url:       &url.URL{Scheme: "http", Host: address},
		transport: &http.Transport{MaxIdleConnsPerHost: motoConcurrency, DisableCompression: true},
		slots:     make(chan struct{}, motoConcurrency),
		services:  map[Service]*sync.RWMutex{},
	}
}

// Observe adds an observer of the writes through every proxy, whatever becomes of their replies.
func (m *Moto) Observe(observer Observer) (remove func()) { return m.observers.add(observer) }

func (m *Moto) send(call Call) (*http.Response, error) {
	response, body, err := m.exchange(call)
	if err == nil && call.Writes && response.StatusCode < http.StatusMultipleChoices {
		for _, observe := range m.observers.all() {
			observe(call, Answer{Header: response.Header, Body: body})
		}
	}
	return response, err
}

func (m *Moto) exchange(call Call) (*http.Response, []byte, error) {
	turn := m.turn(call)
	turn.Lock()
	defer turn.Unlock()
	m.slots <- struct{}{}
	defer func() { <-m.slots }()

	ctx := call.Request.Context()
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	// Once begun, a call keeps its turn until moto has finished with it.
	response, err := m.transport.RoundTrip(call.Request.WithContext(context.WithoutCancel(ctx)))
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, err
	}
	buffered := *response
	buffered.Body = io.NopCloser(bytes.NewReader(body))
	return &buffered, body, nil
}

func (m *Moto) turn(call Call) sync.Locker {
	m.mu.Lock()
	defer m.mu.Unlock()
	service, ok := m.services[call.Service]
	if !ok {
		service = new(sync.RWMutex)
		m.services[call.Service] = service
	}
	if call.Writes {
		return service
	}
	return service.RLocker()
}
