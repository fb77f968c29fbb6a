// Package port reserves loopback ports for servers that cannot be handed an open listener.
//
// A port that the kernel picks is free only until it is closed: any other listener or outgoing
// connection may get it in the seconds that a server takes to start, or to restart.
package port

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// The kernel picks its own ports from 32768 up.
const (
	first, last = 20000, 32767
	attempts    = 100
)

// Reservation keeps every other caller of Reserve, in any process, off a TCP port.
type Reservation struct {
	// Number is the port, in decimal.
	Number string

	// A UDP socket of the same number is a lock that ends with its process.
	lock net.PacketConn
}

// Reserve finds a port on which nothing listens.
func Reserve() (r Reservation, err error) {
	for range attempts {
		if r, err = reserve(strconv.Itoa(first + rand.IntN(last-first+1))); err == nil {
			return r, nil
		}
	}
	return Reservation{}, fmt.Errorf("find a free port from %d to %d: %w", first, last, err)
}

func reserve(number string) (r Reservation, err error) {
	r.Number = number
	if r.lock, err = net.ListenPacket("udp", r.Address()); err != nil {
		return Reservation{}, err
	}
	listener, err := net.Listen("tcp", r.Address())
	if err != nil {
		r.Release()
		return Reservation{}, err
	}
	return r, listener.Close()
}

// Address is the port on loopback.
func (r Reservation) Address() string { return net.JoinHostPort("127.0.0.1", r.Number) }

// Release lets others have the port.
func (r Reservation) Release() { _ = r.lock.Close() }
