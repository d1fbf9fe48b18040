package localnats

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"syscall"
	"time"
)

// reservations holds connections that stay open as long as the process runs.
var reservations struct {
	sync.Mutex
	conns []net.Conn
}

// ReservePort returns a loopback port on which a server can listen, now or after a restart.
func ReservePort() (int, error) {
	port, err := holdPort()
	if err != nil {
		return 0, err
	}
	return port, awaitPort(port)
}

// holdPort keeps a connection open on a port, so that the system gives it to nobody who asks for any free one.
func holdPort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	dialed, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return 0, err
	}
	accepted, err := listener.Accept()
	if err != nil {
		return 0, errors.Join(err, dialed.Close())
	}
	reservations.Lock()
	defer reservations.Unlock()
	reservations.conns = append(reservations.conns, dialed, accepted)
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// awaitPort returns once nothing listens on the port. A closed listener can still do so: a child
// process holds a copy of it from its fork to its exec, which takes long on a busy machine.
// Listening in order to find out would leave such a copy too, so this connects instead.
func awaitPort(port int) error {
	ctx, cancel := context.WithTimeout(context.Background(), startLimit)
	defer cancel()
	for {
		conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
		switch {
		case err == nil:
			_ = conn.Close() // Nothing was sent.
		case ctx.Err() != nil:
			return fmt.Errorf("port %d is still in use", port)
		case !errors.Is(err, syscall.ECONNRESET): // That one is a listener which has just closed.
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
}
