package lambdahost

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// These keep a burst from exhausting a workstation. Invocations past the first limit wait their turn.
const (
	maxRunning = 32
	maxWarm    = 4
)

// pool is one function's sandboxes.
type pool struct {
	Function

	log   *os.File
	slots chan struct{}

	mu   sync.Mutex
	warm []*sandbox
	busy map[*sandbox]bool
}

func newPool(function Function, log *os.File) *pool {
	return &pool{Function: function, log: log, slots: make(chan struct{}, maxRunning), busy: map[*sandbox]bool{}}
}

func (p *pool) invoke(ctx context.Context, invocation invocation) outcome {
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	if err := ctx.Err(); err != nil {
		return outcome{err: err}
	}
	started := time.Now()
	fmt.Fprintf(p.log, "START RequestId: %s\n", invocation.id)
	result := p.run(ctx, invocation)
	if p.Observer != nil {
		p.Observer.Invoked(p.Name, Report{Began: started, Duration: time.Since(started), MemoryMB: p.MemoryMB, Response: result.response, Err: result.err})
	}
	status := "ok"
	if result.err != nil {
		status = result.err.Error()
	}
	fmt.Fprintf(p.log, "END RequestId: %s Duration: %d ms Status: %s\n",
		invocation.id, time.Since(started).Milliseconds(), status)
	return result
}

func (p *pool) run(ctx context.Context, invocation invocation) outcome {
	s, err := p.acquire(invocation.tenant)
	if err != nil {
		return outcome{err: &FunctionError{Type: "Runtime.InvalidEntrypoint", Message: err.Error()}}
	}
	result := s.run(ctx, invocation, p.Timeout)
	// A function that reports a panic exits a moment later, so a sandbox is kept only after a success.
	if spare := p.release(s, result.err == nil); spare != nil {
		spare.destroy()
	}
	return result
}

func (p *pool) acquire(tenant string) (*sandbox, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.takeWarm(tenant)
	if s == nil {
		var err error
		if s, err = startSandbox(p.Function, tenant, p.log); err != nil {
			return nil, err
		}
	}
	p.busy[s] = true
	return s, nil
}

// takeWarm never gives one tenant's sandbox to another.
func (p *pool) takeWarm(tenant string) *sandbox {
	for {
		i := slices.IndexFunc(p.warm, func(s *sandbox) bool { return s.tenant == tenant })
		if i < 0 {
			return nil
		}
		s := p.warm[i]
		p.warm = slices.Delete(p.warm, i, i+1)
		select {
		case <-s.process.Done():
			s.destroy()
		default:
			return s
		}
	}
}

// release takes a sandbox back, and returns the one that is not worth keeping, if any.
func (p *pool) release(s *sandbox, reusable bool) *sandbox {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.busy, s)
	if !reusable {
		return s
	}
	if p.warm = append(p.warm, s); len(p.warm) <= maxWarm {
		return nil
	}
	oldest := p.warm[0]
	p.warm = p.warm[1:]
	return oldest
}

func (p *pool) running() []*sandbox {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.busy))
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.warm {
		s.destroy()
	}
	p.warm = nil
	_ = p.log.Close()
}
