package source

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	fluxapi "github.com/lullops/lull/api/flux"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/egress"
	"github.com/lullops/lull/internal/job"
	runjob "github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/flux/inputs"
)

func TestAnArtifactMustMatchItsSizeAndDigest(t *testing.T) {
	archive := []byte("abc")
	sum := runjob.Digest(archive)
	for _, good := range []fluxapi.Artifact{{}, {Digest: "sha256:" + sum}, {Checksum: sum}, {Checksum: "a9993e364706816aba3e25717850c26c9cd0d89d"}} {
		require.NoError(t, verify(archive, good))
	}
	for want, bad := range map[string]fluxapi.Artifact{
		"it has 3 bytes": {Size: new(int64(4))},
		"its digest is":  {Checksum: runjob.Digest(nil)},
		"cannot verify":  {Digest: "blake3:" + sum},
	} {
		require.ErrorContains(t, verify(archive, bad), want)
	}
}

func TestOnlyTheOperatorsURLMayBePrivate(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/base/endless" {
			_, _ = w.Write(make([]byte, runjob.MaxSource))
		}
		_, _ = w.Write([]byte(r.URL.EscapedPath()))
	}))
	defer server.Close()
	client, err := cluster.NewClient("prod", &rest.Config{Host: server.URL}, time.Minute)
	require.NoError(t, err)
	fetch := func(settings inputs.Settings, artifact fluxapi.Artifact) (string, error) {
		archive, err := New(job.Env{}, settings).fetch(t.Context(), &cluster.Visit{Client: client}, artifact)
		return string(archive), err
	}

	_, err = fetch(inputs.Settings{}, fluxapi.Artifact{URL: server.URL})
	require.ErrorIs(t, err, egress.ErrRefused)
	_, err = fetch(inputs.Settings{FluxNamespace: "flux-system"}, fluxapi.Artifact{URL: "http://admin.apps.svc/a"})
	require.ErrorContains(t, err, "lull reaches Services only in flux-system")

	base, err := url.Parse(server.URL + "/base")
	require.NoError(t, err)
	replaced := inputs.Settings{SourceURLs: map[string]*url.URL{"prod": base}}
	const inCluster = "http://source-controller.flux-system.svc.cluster.local."
	asked, err := fetch(replaced, fluxapi.Artifact{URL: inCluster + "/%2e%2e/git/a.tar.gz"})
	require.NoError(t, err)
	require.Equal(t, "/base/git/a.tar.gz", asked)
	_, err = fetch(replaced, fluxapi.Artifact{URL: inCluster + "/endless"})
	require.ErrorIs(t, err, errTooLarge)
	_, err = fetch(replaced, fluxapi.Artifact{URL: inCluster, Size: new(int64(runjob.MaxSource + 1))})
	require.ErrorIs(t, err, errTooLarge)
}

func TestAnArchiveComesOnlyFromWhereTheOperatorAllows(t *testing.T) {
	settings := inputs.Settings{Bucket: "own", SourceBuckets: []inputs.SourceBucket{
		{Bucket: "own"}, {Bucket: "all"}, {Bucket: "teams", Namespace: "apps", Prefix: "a/"},
		{Bucket: "teams", Namespace: "other", Prefix: "b/"}, {Bucket: "staging", Cluster: "staging", Namespace: "apps"},
	}}
	for address, refusal := range map[string]string{
		"s3://all/m.tgz":          "",
		"s3://teams/a/m.tgz":      "",
		"s3://own/sources/m.tgz":  "",
		"s3://teams/ab/m.tgz":     "is not open",
		"s3://teams/b/m.tgz":      "is not open",
		"s3://staging/m.tgz":      "is not open",
		"s3://unlisted/m.tgz":     "is not open",
		"s3://own/runs/x":         "own bucket",
		"s3://own/states/x":       "own bucket",
		"s3://own/keys/inputs-v1": "own bucket",
		"s3://teams/a/../b/m.tgz": "give s3://",
		"s3://own//runs/x":        "give s3://",
		"s3://all":                "give s3://",
		"all/m.tgz":               "give s3://",
	} {
		bucket, key, err := locate(settings, "prod", "apps", address)
		if refusal != "" {
			require.ErrorContains(t, err, refusal, address)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, address, "s3://"+bucket+"/"+key)
	}
}
