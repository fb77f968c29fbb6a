package sync_test

import (
	"net/http"
	"sync"
	"time"

	"github.com/lullops/lull/internal/devstack/proxy"
)

// pace takes the machine's speed out of the number of calls.
//
// Interests that arrive during one write go out together in the next, and the runs of one write share
// their reads. How many those are depends on which server is slower. So pace makes that write the
// slowest call of all: it is held for as long as any other is under way.
type pace struct {
	mu       sync.Mutex
	idle     sync.Cond
	underWay int

	lastFetch time.Time
	overdue   int
}

// batchPatience is a little less than the time for which lull lets a backlog fill a batch of secrets.
const batchPatience = 9 * time.Second

func newPace() *pace {
	p := &pace{}
	p.idle.L = &p.mu
	return p
}

func (p *pace) hook(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
	if call.Operation == "BatchWriteItem" {
		p.awaitIdle()
	} else {
		p.begin(call)
		defer p.end()
	}
	return forward()
}

func (p *pace) awaitIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.underWay > 0 {
		p.idle.Wait()
	}
}

func (p *pace) begin(call proxy.Call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.underWay++
	if call.Service == proxy.SecretsManager && !awsIsKubeconfigRead(call) {
		if !p.lastFetch.IsZero() && time.Since(p.lastFetch) > batchPatience {
			p.overdue++
		}
		p.lastFetch = time.Now()
	}
}

func (p *pace) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.underWay--
	p.idle.Broadcast()
}

// overdueBatches counts the batches of secrets that lull was right to send before they were full.
// There are none unless the machine is very busy. More than a few mean that lull itself has stalled.
func (p *pace) overdueBatches() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return min(p.overdue, 5)
}
