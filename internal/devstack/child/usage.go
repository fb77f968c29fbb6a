package child

import "time"

// Usage is what a process has used since its start. Only Linux tells it of a process that still runs.
type Usage struct {
	// CPU is its user and system time, with that of the children that it has waited for.
	CPU time.Duration
	// PeakBytes is the most memory that it has had resident, without its children.
	PeakBytes int64
}

// Usage may be called at any time. If the process has ended by itself, PeakBytes is what was last read.
func (p *Process) Usage() Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.done:
		// The peak that wait(2) gives is of no use: it may be that of the parent, from before the exec.
		if state := p.cmd.ProcessState; state != nil {
			p.usage.CPU = max(p.usage.CPU, state.UserTime()+state.SystemTime())
		}
	default:
		now := usageOf(p.cmd.Process.Pid)
		p.usage = Usage{CPU: max(p.usage.CPU, now.CPU), PeakBytes: max(p.usage.PeakBytes, now.PeakBytes)}
	}
	return p.usage
}

// OwnCPU returns the CPU time of the calling process, without its children.
func OwnCPU() time.Duration { return cpuClock(0) }
