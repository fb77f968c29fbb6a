package main

import (
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/child"
	"github.com/lullops/lull/internal/devstack/lambdahost"
	"github.com/lullops/lull/internal/devstack/proxy"
)

// meter keeps account of a world's processes, invocations and calls.
type meter struct {
	stack *devstack.Stack

	mu          sync.Mutex
	processes   []meteredProcess
	invocations []report.Invocation
	calls       map[operation]int
	// begun and answered count all calls. A watch is answered once it is open.
	begun, answered int
}

type meteredProcess struct {
	name string
	*child.Process
}

type operation struct {
	service proxy.Service
	name    string
	writes  bool
}

// Started adds one of the contender's processes.
func (m *meter) Started(name string, process *child.Process) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.processes = append(m.processes, meteredProcess{shortName(name), process})
}

// Invoked adds an invocation.
func (m *meter) Invoked(function string, ended lambdahost.Report) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.invocations = append(m.invocations, report.Invocation{Function: shortName(function), Seconds: seconds(ended.Duration), MemoryMB: ended.MemoryMB})
}

// shortName turns a deployed function's name into one such as "sync".
func shortName(function string) string { return strings.TrimPrefix(function, devstack.DefaultName+"-") }

// count is the proxy's hook.
func (m *meter) count(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
	name := string(call.Service) + " " + call.Operation
	if call.Service == proxy.Kubernetes {
		name = strings.TrimSpace(name + " " + call.Resource)
	}
	m.mu.Lock()
	m.calls[operation{call.Service, name, call.Writes}]++
	m.begun++
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.answered++
	}()
	return forward()
}

func (m *meter) traffic() (begun, answered int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.begun, m.answered
}

// reading is the state of a meter at one moment.
type reading struct {
	names       []string
	processes   []child.Usage
	servers     map[string]child.Usage
	invocations []report.Invocation
	calls       map[operation]int
}

func (m *meter) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := reading{servers: m.stack.Usage(), invocations: slices.Clone(m.invocations), calls: maps.Clone(m.calls)}
	r.servers[report.Harness] = child.Usage{CPU: child.OwnCPU()}
	for _, process := range m.processes {
		r.names, r.processes = append(r.names, process.name), append(r.processes, process.Usage())
	}
	return r
}

// since returns what has been spent since an earlier reading.
func (m *meter) since(before reading) report.Usage { return m.read().minus(before) }

func (r reading) minus(before reading) report.Usage {
	usage := report.Usage{Servers: map[string]float64{}, Invocations: r.invocations[len(before.invocations):]}
	for i, process := range r.processes {
		if i < len(before.processes) {
			process.CPU -= before.processes[i].CPU
		}
		if process.CPU > 0 {
			usage.Processes = append(usage.Processes, report.Process{Name: r.names[i], CPUSeconds: seconds(process.CPU), PeakMiB: mebibytes(process.PeakBytes)})
		}
	}
	for name, server := range r.servers {
		usage.Servers[name] = seconds(server.CPU - before.servers[name].CPU)
	}
	usage.Calls.ByOperation = map[string]int{}
	for op, count := range r.calls {
		if count -= before.calls[op]; count > 0 {
			usage.Calls.ByOperation[op.name] += count
			*op.counter(&usage.Calls) += count
		}
	}
	return usage
}

func (o operation) counter(calls *report.Calls) *int {
	switch {
	case o.service == proxy.Kubernetes && o.writes:
		return &calls.ClusterWrites
	case o.service == proxy.Kubernetes:
		return &calls.ClusterReads
	case o.service == proxy.DynamoDB:
		return &calls.DynamoDB
	case o.service == proxy.SecretsManager:
		return &calls.SecretsManager
	default:
		return &calls.Other
	}
}

// seconds keeps microseconds, which is more than any figure can claim.
func seconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }

func mebibytes(bytes int64) float64 { return math.Round(float64(bytes)/(1<<20)*10) / 10 }
