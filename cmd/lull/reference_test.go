package main

import (
	"flag"
	"io"
	"os"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull"
	"github.com/lullops/lull/internal/cli"
	"github.com/lullops/lull/test/docs/reference"
)

var update = flag.Bool("update", false, "write docs/reference.md")

// commandTree returns a fresh root. cli.Run hangs the development commands under it.
func commandTree(t *testing.T) *cobra.Command {
	t.Helper()
	development := developmentCommands()
	process := cli.Process{Args: []string{"help"}, Getenv: func(string) string { return "" }, Out: io.Discard, Err: io.Discard}
	require.Zero(t, cli.Run(t.Context(), process, development...))
	return development[0].Root()
}

func TestTheReferenceIsCurrent(t *testing.T) {
	const page = "../../docs/reference.md"
	rendered, err := reference.Render(commandTree(t), lull.Template)
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(rendered), 0o644))
	}

	written, err := os.ReadFile(page)

	require.NoError(t, err)
	assert.Equal(t, rendered, string(written), "run `make generate`")
}
