// Package lambdahost runs function binaries as Lambda does: each concurrent invocation in a process of
// its own, fed over the Runtime API, kept warm afterwards, and killed at its timeout.
// Unlike Lambda, it does not freeze a process between invocations, or limit its memory.
package lambdahost

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/lullops/lull/internal/devstack/child"
)

// ErrNoFunction means that the host has no function of that name.
var ErrNoFunction = errors.New("no such function")

// Function is a binary and its configuration.
type Function struct {
	Name     string
	ARN      string
	Binary   string
	Timeout  time.Duration
	MemoryMB int
	// Environment is all that the process inherits, besides what Lambda itself sets.
	Environment map[string]string
	// Log is the file that takes its output.
	Log string
	// RetryDelays are the waits before each retry of a failed asynchronous invocation.
	RetryDelays []time.Duration
	// Observer, if set, is told of the function's processes and invocations.
	Observer Observer
}

// Observer measures functions. Its methods are called concurrently, with a Function's Name.
type Observer interface {
	Started(function string, process *child.Process)
	Invoked(function string, report Report)
}

// Report tells of an invocation that has ended.
type Report struct {
	Began time.Time
	// Duration includes the start of a process, if the invocation needed one.
	Duration time.Duration
	MemoryMB int
	Response []byte
	Err      error
}

// FunctionError is the outcome of an invocation that failed, crashed or timed out.
type FunctionError struct {
	Type    string `json:"errorType"`
	Message string `json:"errorMessage"`
}

func (e *FunctionError) Error() string { return e.Type + ": " + e.Message }

// Host runs a set of functions. It starts no process until one is invoked.
type Host struct {
	pools map[string]*pool

	mu          sync.Mutex
	lifetime    context.Context
	end         context.CancelFunc
	invocations sync.WaitGroup
}

// New returns a host for the functions. Close it when done.
func New(functions ...Function) (*Host, error) {
	h := &Host{pools: map[string]*pool{}}
	h.lifetime, h.end = context.WithCancel(context.Background())
	for _, function := range functions {
		log, err := os.OpenFile(function.Log, os.O_CREATE|os.O_TRUNC|os.O_WRONLY|os.O_APPEND, 0o600)
		if err != nil {
			h.Close()
			return nil, err
		}
		h.pools[function.Name] = newPool(function, log)
	}
	return h, nil
}

// Invoke runs a function and returns its response. If the function fails, the error is a *FunctionError.
// As in Lambda, the function runs on if the caller gives up.
func (h *Host) Invoke(ctx context.Context, name string, event []byte) ([]byte, error) {
	return h.invoke(ctx, name, newInvocation("", event))
}

func (h *Host) invoke(ctx context.Context, name string, invocation invocation) ([]byte, error) {
	done := make(chan outcome, 1)
	err := h.run(name, func(p *pool) { done <- p.invoke(h.lifetime, invocation) })
	if err != nil {
		return nil, err
	}
	select {
	case result := <-done:
		return result.response, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// InvokeAsync runs a function in the background, and again after each of its RetryDelays while it fails.
func (h *Host) InvokeAsync(name string, event []byte) error {
	return h.invokeAsync(name, newInvocation("", event))
}

func (h *Host) invokeAsync(name string, invocation invocation) error {
	return h.run(name, func(p *pool) {
		for retry := 0; p.invoke(h.lifetime, invocation).err != nil && retry < len(p.RetryDelays); retry++ {
			select {
			case <-time.After(p.RetryDelays[retry]):
			case <-h.lifetime.Done():
				return
			}
		}
	})
}

// Running returns the number of a function's invocations that have a process now.
func (h *Host) Running(name string) int {
	if p, ok := h.pools[name]; ok {
		return len(p.running())
	}
	return 0
}

// Kill sends SIGKILL to a function's running invocations, waits for them to end, and returns their number.
func (h *Host) Kill(name string) int {
	p, ok := h.pools[name]
	if !ok {
		return 0
	}
	running := p.running()
	for _, sandbox := range running {
		sandbox.process.Kill()
	}
	return len(running)
}

// Close kills all processes and drops the pending retries.
func (h *Host) Close() {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.invocations.Wait()
	for _, p := range h.pools {
		p.close()
	}
}

func (h *Host) run(name string, work func(*pool)) error {
	p, ok := h.pools[name]
	if !ok {
		return fmt.Errorf("%w: %s", ErrNoFunction, name)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lifetime.Err() != nil {
		return errors.New("the functions have been stopped")
	}
	h.invocations.Go(func() { work(p) })
	return nil
}
