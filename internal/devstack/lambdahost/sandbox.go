package lambdahost

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/lullops/lull/internal/devstack/child"
)

type invocation struct {
	id       string
	event    []byte
	tenant   string
	deadline time.Time
}

func newInvocation(tenant string, event []byte) invocation {
	return invocation{id: rand.Text(), event: event, tenant: tenant}
}

type outcome struct {
	response []byte
	err      error
}

// sandbox is one process, with a Runtime API and a temporary directory of its own.
type sandbox struct {
	arn      string
	tenant   string
	tmp      string
	api      *http.Server
	process  *child.Process
	next     chan invocation
	outcomes chan outcome
}

func startSandbox(function Function, tenant string, log *os.File) (*sandbox, error) {
	// The name is short because providers make Unix sockets under it, whose paths hold about 100 bytes.
	tmp, err := os.MkdirTemp("", "lull-")
	if err != nil {
		return nil, err
	}
	s := &sandbox{arn: function.ARN, tenant: tenant, tmp: tmp, next: make(chan invocation, 1), outcomes: make(chan outcome, 1)}
	s.api = &http.Server{Handler: s.runtimeAPI(), ReadHeaderTimeout: time.Minute}
	if err := s.start(function, log); err != nil {
		s.destroy()
		return nil, err
	}
	return s, nil
}

func (s *sandbox) start(function Function, log *os.File) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { _ = s.api.Serve(listener) }()

	cmd := exec.Command(function.Binary)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.tmp, log, log
	cmd.Env = []string{
		"PATH=" + child.SystemPath,
		"TMPDIR=" + s.tmp,
		"LAMBDA_TASK_ROOT=" + filepath.Dir(function.Binary),
		"AWS_LAMBDA_RUNTIME_API=" + listener.Addr().String(),
		"AWS_LAMBDA_FUNCTION_NAME=" + function.Name,
		"AWS_LAMBDA_FUNCTION_VERSION=$LATEST",
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE=" + strconv.Itoa(function.MemoryMB),
	}
	for name, value := range function.Environment {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if s.process, err = child.Start(cmd); err == nil && function.Observer != nil {
		function.Observer.Started(function.Name, s.process)
	}
	return err
}

// run hands the process an invocation. After an error, the sandbox must be destroyed.
func (s *sandbox) run(ctx context.Context, invocation invocation, timeout time.Duration) outcome {
	invocation.deadline = time.Now().Add(timeout)
	s.next <- invocation
	select {
	case result := <-s.outcomes:
		return result
	case <-s.process.Done():
		return s.lastOutcome()
	case <-time.After(timeout):
		return outcome{err: &FunctionError{Type: "Sandbox.Timedout", Message: fmt.Sprintf("timed out after %s", timeout)}}
	case <-ctx.Done():
		return outcome{err: ctx.Err()}
	}
}

// lastOutcome prefers what the process reported before it exited to the mere fact that it did.
func (s *sandbox) lastOutcome() outcome {
	select {
	case result := <-s.outcomes:
		return result
	default:
	}
	message := "exited without a response"
	if err := s.process.Err(); err != nil {
		message = err.Error()
	}
	return outcome{err: &FunctionError{Type: "Runtime.ExitError", Message: message}}
}

func (s *sandbox) destroy() {
	if s.process != nil {
		s.process.Kill()
	}
	_ = s.api.Close()
	_ = os.RemoveAll(s.tmp)
}

func (s *sandbox) runtimeAPI() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /2018-06-01/runtime/invocation/next", s.serveNext)
	mux.Handle("POST /2018-06-01/runtime/invocation/{id}/response", s.accept(succeeded))
	mux.Handle("POST /2018-06-01/runtime/invocation/{id}/error", s.accept(failed))
	mux.Handle("POST /2018-06-01/runtime/init/error", s.accept(failed))
	return mux
}

func (s *sandbox) serveNext(w http.ResponseWriter, r *http.Request) {
	select {
	case invocation := <-s.next:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", invocation.id)
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(invocation.deadline.UnixMilli(), 10))
		w.Header().Set("Lambda-Runtime-Invoked-Function-Arn", s.arn)
		_, _ = w.Write(invocation.event)
	case <-r.Context().Done():
	}
}

func (s *sandbox) accept(decode func(body []byte) outcome) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		select {
		case s.outcomes <- decode(body):
			w.WriteHeader(http.StatusAccepted)
		default:
			http.Error(w, "this invocation has been answered", http.StatusForbidden)
		}
	}
}

func succeeded(body []byte) outcome { return outcome{response: body} }

func failed(body []byte) outcome {
	var failure FunctionError
	if json.Unmarshal(body, &failure) != nil {
		failure = FunctionError{Type: "Runtime.Unknown", Message: string(body)}
	}
	return outcome{err: &failure}
}
