package port

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPortIsNotGivenOutWhileItIsReservedOrInUse(t *testing.T) {
	reserved, err := Reserve()
	require.NoError(t, err)
	_, err = reserve(reserved.Number)
	assert.Error(t, err, "its server has yet to listen")

	server, err := net.Listen("tcp", reserved.Address())
	require.NoError(t, err, "the reservation leaves the port to its server")
	defer server.Close()
	reserved.Release()
	_, err = reserve(reserved.Number)
	assert.Error(t, err, "a server with no reservation listens")
}
