// Package clustertest runs a reconciler against canned replies, in a situation that a real
// cluster and table show only by a race.
package clustertest

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/client-go/rest"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/memstore"
)

// Overtaken makes one pass over an object whose lease has passed to another holder, which the
// pass has yet to find out. replies holds JSON by method and path, as in "GET /api/v1". It returns
// the requests that have no reply there, and the pass's error.
func Overtaken(t *testing.T, served cluster.Served, namespace, name string, replies map[string]string) (unexpected []string, err error) {
	t.Helper()
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := r.Method + " " + r.URL.Path
		reply, expected := replies[request]
		if !expected {
			mu.Lock()
			defer mu.Unlock()
			unexpected = append(unexpected, request)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, err := io.WriteString(w, reply)
		assert.NoError(t, err)
	}))
	defer server.Close()

	pool := &cluster.Pool{Timeout: time.Minute, EKS: func(core.EKS) (*rest.Config, error) { return &rest.Config{Host: server.URL}, nil }}
	reconciler := cluster.Reconcilers(pool, []cluster.Served{served})[served.Kind.Name]
	record := core.Cluster{Name: "local"}
	key := core.Key{Cluster: record.Name, Namespace: namespace, Kind: served.Kind.Name, Name: name}
	runs := core.NewDetached(overtakenStore{memstore.New(record)}, record, slog.New(slog.DiscardHandler))
	err = runs.Run(t.Context(), key, func(ctx context.Context, run *core.Run) error {
		_, err := reconciler.Reconcile(ctx, run)
		return err
	})
	mu.Lock()
	defer mu.Unlock()
	return unexpected, err
}

// overtakenStore grants a lease, and from then on shows a successor's.
type overtakenStore struct{ core.Store }

func (s overtakenStore) Get(ctx context.Context, key core.Key) (core.Record, error) {
	record, err := s.Store.Get(ctx, key)
	record.Lease.Token = "successor"
	return record, err
}

func (overtakenStore) Save(context.Context, core.Key, core.Lease, core.StoredState) error {
	return core.ErrLeaseLost
}
