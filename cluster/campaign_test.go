package cluster_test

import (
	"bytes"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A lateDialer's connections hold back records until their sender has given up and reads the stream again.
type lateDialer struct {
	mu        sync.Mutex
	held      []byte
	delivered bool
}

type lateConn struct {
	net.Conn
	*lateDialer
}

func (d *lateDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return lateConn{conn, d}, err
}

func (c lateConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.delivered:
	case bytes.Contains(p, []byte(".log ")):
		c.held = bytes.Clone(p)
		return len(p), nil
	case c.held != nil && bytes.Contains(p, []byte("DIRECT.GET")):
		c.delivered = true
		if _, err := c.Conn.Write(c.held); err != nil {
			return 0, err
		}
		time.Sleep(300 * time.Millisecond) // NATS stores it meanwhile.
	}
	return c.Conn.Write(p)
}

func TestAServerTakesALeadThatItWonUnawares(t *testing.T) {
	r := newRig(t)
	r.config.Options = []nats.Option{nats.SetCustomDialer(&lateDialer{})}
	r.join("a.db")
	expect.Equal(t, "records for the lead", expect.Must(r.stream().Info(r.ctx)).State.Msgs, 1)
}
