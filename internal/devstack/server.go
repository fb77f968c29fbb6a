package devstack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/lullops/lull/internal/devstack/child"
	"github.com/lullops/lull/internal/devstack/port"
)

const (
	loopback = "127.0.0.1"
	// readyTimeout is long enough for a machine that is busy compiling.
	readyTimeout = 3 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// ports holds a port for each listener of the servers.
type ports struct {
	etcd, etcdPeer, apiServer, moto string
}

// reservePorts sets each of its arguments to a port that is the stack's until Stop.
func (s *Stack) reservePorts(numbers ...*string) error {
	for _, number := range numbers {
		reserved, err := port.Reserve()
		if err != nil {
			return err
		}
		s.cleanup.add(reserved.Release)
		*number = reserved.Number
	}
	return nil
}

func address(port string) string { return net.JoinHostPort(loopback, port) }

// command prepares a pinned tool to run with nothing of this machine's environment but GOGC,
// with which `make test` trades memory for time.
func (s *Stack) command(tool string, args ...string) *exec.Cmd {
	cmd := exec.Command(s.Tools.Path(tool), args...)
	cmd.Dir = s.dir.private("")
	cmd.Env = []string{"PATH=" + child.SystemPath, "HOME=" + cmd.Dir, "TMPDIR=" + cmd.Dir, "GOGC=" + os.Getenv("GOGC")}
	return cmd
}

// server is one that serve has started.
type server struct {
	cmd     *exec.Cmd
	ready   probe
	process *child.Process
	// halted says that its end is no failure.
	halted atomic.Bool
}

// Usage returns what each server has used so far, by its name.
func (s *Stack) Usage() map[string]child.Usage {
	usage := map[string]child.Usage{}
	for name, running := range s.servers.Range {
		usage[name.(string)] = running.(*server).process.Usage()
	}
	return usage
}

func (s *Stack) halt(name string) {
	stored, _ := s.servers.Load(name)
	if running, found := stored.(*server); found {
		running.halted.Store(true)
		running.process.Kill()
	}
}

// resume starts a halted server as it was started before.
func (s *Stack) resume(ctx context.Context, name string) error {
	stored, _ := s.servers.Load(name)
	last, found := stored.(*server)
	if !found || !last.halted.Load() {
		return fmt.Errorf("%s has not been stopped", name)
	}
	return s.serve(ctx, name, &exec.Cmd{Path: last.cmd.Path, Args: last.cmd.Args, Env: last.cmd.Env, Dir: last.cmd.Dir}, last.ready)
}

// serve starts a server, and waits until its probe succeeds.
func (s *Stack) serve(ctx context.Context, name string, cmd *exec.Cmd, ready probe) error {
	process, err := child.StartLogged(cmd, s.dir.log(name))
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	s.cleanup.add(process.Kill)
	started := &server{cmd: cmd, ready: ready, process: process}
	s.servers.Store(name, started)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		ended := errors.Join(fmt.Errorf("%s has ended", name), process.Err())
		cancel(ended)
		if started.halted.Load() {
			return
		}
		select {
		case s.failed <- ended:
		default:
		}
	}()
	return await(ctx, name, ready)
}

// probe returns nil once something is ready.
type probe func(context.Context) error

func await(ctx context.Context, what string, ready probe) error {
	deadline, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := ready(deadline)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-deadline.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("%s is not ready after %s: %w", what, readyTimeout, err)
		}
	}
}

func listening(port string) probe {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address(port))
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

func answersOK(client *http.Client, url string) probe {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("GET %s: %s", url, response.Status)
		}
		return nil
	}
}
