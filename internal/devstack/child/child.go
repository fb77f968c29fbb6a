// Package child runs programs that must not outlive the one that started them.
package child

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// SystemPath is a PATH with the system's own programs, and none that the user has installed.
const SystemPath = "/usr/bin:/bin:/usr/sbin:/sbin"

const logTailLines = 15

// Process is a running program. When it ends, for whatever reason, so do the processes that it started.
type Process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
	err  error

	mu    sync.Mutex
	usage Usage
}

// Start runs cmd in a session of its own. On Linux it dies with this process even if that is killed.
func Start(cmd *exec.Cmd) (*Process, error) {
	cmd.SysProcAttr = attributes()
	p := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The parent-death signal is sent when the starting thread ends, so hold on to that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		p.err = cmd.Wait()
		killDescendants(cmd.Process.Pid)
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// StartLogged is Start with the program's output written to a new file, whose end Err quotes.
func StartLogged(cmd *exec.Cmd, log string) (*Process, error) {
	file, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, file
	p, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	p.log = log
	return p, nil
}

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err waits for the process to end, and says why if it failed.
func (p *Process) Err() error {
	<-p.done
	if p.err == nil {
		return nil
	}
	name := filepath.Base(p.cmd.Path)
	if p.log == "" {
		return fmt.Errorf("%s: %w", name, p.err)
	}
	return fmt.Errorf("%s: %w; %s ends:\n%s", name, p.err, p.log, tail(p.log))
}

// Kill sends SIGKILL and waits for the process to end.
func (p *Process) Kill() {
	p.Usage()                // Its peak memory cannot be read once it is gone.
	_ = p.cmd.Process.Kill() // It fails only if the process has ended already.
	<-p.done
}

func tail(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := bytes.SplitAfter(bytes.TrimSpace(text), []byte("\n"))
	return string(bytes.Join(lines[max(0, len(lines)-logTailLines):], nil))
}
