package child

import (
	"bufio"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUsageIsKnownWhileAProcessRunsAndAfterItIsKilled(t *testing.T) {
	cmd := exec.Command("/bin/sh", "-c", "echo ready; read never")
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	process, err := Start(cmd)
	require.NoError(t, err)
	defer process.Kill()
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)

	running := process.Usage()
	assert.Positive(t, running.CPU)
	assert.Positive(t, running.PeakBytes)
	process.Kill()
	assert.GreaterOrEqual(t, process.Usage().CPU, running.CPU)
	assert.GreaterOrEqual(t, process.Usage().PeakBytes, running.PeakBytes)
	assert.Positive(t, OwnCPU())
}
