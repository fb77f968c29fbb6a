package stacktest

import (
	"cmp"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/fluxsource"
)

// ServeArchive serves files as a tar.gz until the test ends, and returns its URL.
func ServeArchive(t testing.TB, files fs.FS) string {
	t.Helper()
	archive, err := fluxsource.Pack(files)
	require.NoError(t, err)
	return startSources(t).Add(archive).URL
}

// PublishSource makes files the artifact of a GitRepository, which it creates if need be.
func (n Namespace) PublishSource(name string, files fs.FS) {
	n.t.Helper()
	n.Apply("{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: " + name + "}, spec: {url: unused}}")
	_, err := startSources(cmp.Or(n.whole, n.t)).Publish(n.t.Context(), n.Resource("GitRepository"), name, files)
	require.NoError(n.t, err)
}

func startSources(t testing.TB) *fluxsource.Server {
	server := fluxsource.Start()
	t.Cleanup(server.Close)
	return server
}
