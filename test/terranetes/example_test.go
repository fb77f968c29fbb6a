package terranetes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestTheExampleGivesItsOutputsOnceApproved(t *testing.T) {
	h := alone(t)
	read := func(file string) string {
		text, err := os.ReadFile(filepath.Join(stacktest.Root(t), "examples", file))
		require.NoError(t, err)
		return string(text)
	}
	h.serve("database", map[string]string{"main.tf": read("terraform/module/main.tf")})
	h.Apply(strings.NewReplacer(
		"terraform-system", h.home.Name, "name: database\n  namespace: default", "name: "+name, "http://127.0.0.1:8000", h.server.URL,
	).Replace(read("terranetes/configuration.yaml")))
	defer h.Delete(providers, "random")
	defer h.Delete(policies, "long-passwords")

	h.untilWaiting("")
	h.approve()
	h.untilReady()
	require.Regexp(t, "^orders-", h.SecretData("database-connection")["DATABASE_NAME"])
	require.Len(t, h.SecretData("database-connection")["PASSWORD"], 32)
}
