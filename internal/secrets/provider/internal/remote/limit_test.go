package remote

import (
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/memcap"
	"github.com/lullops/lull/internal/egress"
)

func TestACompressedReplyWithoutEndIsRefusedInLittleMemory(t *testing.T) {
	memcap.Within(t, memcap.SmallestJob, func() {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zip, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			for zeros, err := make([]byte, 1<<20), error(nil); err == nil; err = zip.Flush() {
				_, _ = zip.Write(zeros)
			}
		}))
		defer server.Close()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		require.NoError(t, err)
		_, err = NewCaller(egress.Policy{}, 5*time.Minute).Do(server.Client().Transport, request, 32)
		require.ErrorContains(t, err, "over the limit of 32 MiB")
	})
}
