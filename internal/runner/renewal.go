package runner

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lullops/lull/internal/runner/job"
)

const (
	// renewalInterval is how often a build looks for newer credentials.
	renewalInterval = 2 * time.Second
	// offeredLifetime is how soon an AWS SDK must ask again. The keys last longer.
	offeredLifetime = 10 * time.Minute
)

// renewer keeps the object's credentials fresh for tofu: its files in $HOME, and
// its AWS role at an endpoint like the one that ECS gives a container.
type renewer struct {
	read    func(context.Context) (job.Renewal, error)
	home    string
	log     *runLog
	token   string
	current atomic.Pointer[job.Renewal]
}

// startRenewal goes on after ctx ends, until x.stopRenewal: an interrupted tofu
// still needs credentials to finish what it began.
func (x *execution) startRenewal(ctx context.Context) error {
	r := &renewer{home: x.dir.path("home"), log: x.log, token: rand.Text()}
	r.read = func(ctx context.Context) (job.Renewal, error) {
		return job.Read[job.Renewal](ctx, x.store, x.prefix+job.InputRenewal)
	}
	if err := r.refresh(ctx); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("offer the run's credentials: %w", err)
	}
	if r.current.Load().AWS != nil {
		x.log.hide(r.token)
		x.tofu.env["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = "http://" + listener.Addr().String()
		x.tofu.env["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = r.token
	}
	server := &http.Server{Handler: r, ReadHeaderTimeout: time.Minute}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { _ = server.Serve(listener) })
	running.Go(func() { r.follow(ctx) })
	x.stopRenewal = func() { cancel(); _ = server.Close(); running.Wait() }
	return nil
}

func (r *renewer) follow(ctx context.Context) {
	for ticks := time.Tick(renewalInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if err := r.refresh(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "cannot take up renewed credentials", "error", err)
		}
	}
}

// refresh masks new values before tofu can see them.
func (r *renewer) refresh(ctx context.Context) error {
	next, err := r.read(ctx)
	if err != nil || reflect.DeepEqual(r.current.Load(), &next) {
		return err
	}
	r.log.hide(next.Secrets...)
	err = replaceFiles(r.home, next.Files)
	r.current.Store(&next) // A file that cannot be written must not hold back the keys.
	return err
}

// ServeHTTP answers an AWS SDK's container credentials provider.
func (r *renewer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	keys := r.current.Load().AWS
	if keys == nil || subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte(r.token)) != 1 {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct {
		AccessKeyID                        string `json:"AccessKeyId"`
		SecretAccessKey, Token, Expiration string
	}{keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, time.Now().Add(offeredLifetime).UTC().Format(time.RFC3339)})
}
