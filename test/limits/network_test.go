package limits

import (
	"archive/tar"
	"archive/zip"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/devstack/memcap"
	"github.com/lullops/lull/internal/doorbell"
	"github.com/lullops/lull/internal/egress"
	"github.com/lullops/lull/internal/runner/download"
	"github.com/lullops/lull/internal/runner/job"
)

func TestRunawayDownloadsAreRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		file, want string
		send       func(*testing.T, io.Writer)
	}{
		"a reply without end": {"m.zip", "larger than 256 MiB", func(_ *testing.T, to io.Writer) { _, _ = io.Copy(to, endless(0)) }},
		"an entry that is too large": {"m.tar.gz", "larger than limit", func(t *testing.T, to io.Writer) {
			_, _ = to.Write(archive(t, 1, func(int) tar.Header { return tar.Header{Name: "a", Size: 256<<20 + 1} }))
		}},
		"too many entries": {"m.zip", "too many files", func(_ *testing.T, to io.Writer) {
			entries := zip.NewWriter(to)
			for range 100_001 {
				_, _ = entries.CreateRaw(&zip.FileHeader{Name: "a"})
			}
			_ = entries.Close()
		}},
	} {
		refused(t, name, tc.want, func(t *testing.T) error {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { tc.send(t, w) }))
			defer server.Close()
			policy, err := egress.ParsePolicy("127.0.0.1")
			require.NoError(t, err)
			_, err = download.Client{Egress: policy, Dir: t.TempDir()}.Archive(t.Context(), job.Address{URL: server.URL + "/" + tc.file})
			return err
		})
	}
}

func TestARunawayRequestToTheDoorbellIsRefused(t *testing.T) {
	memcap.Within(t, memcap.SmallestJob, func() {
		secret := doorbell.NewSecret()
		bell := doorbell.New(func(context.Context) ([]core.Cluster, error) {
			return []core.Cluster{{Name: "local", Mode: core.ModeDoorbell, DoorbellDigest: doorbell.Digest(secret)}}, nil
		}, nil, slog.New(slog.DiscardHandler))
		for size, want := range map[int]int{4<<20 - 1<<10: http.StatusOK, 4 << 20: http.StatusNotFound} {
			review := `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"u","dryRun":true,"object":[` + repeat("0,", size/2) + `0]}}`
			answer, err := bell.Handle(t.Context(), fmt.Appendf(nil, `{"rawPath":"/local/%s","requestContext":{"http":{"method":"POST"}},"body":%q}`, secret, review))
			require.NoError(t, err)
			assert.Equal(t, want, answer.StatusCode, "%d bytes", size)
		}
	})
}
