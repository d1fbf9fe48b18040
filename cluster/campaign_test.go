package cluster_test

import (
	"bytes"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

// A deafDialer's connections hear nothing for a while after the first record is sent.
type deafDialer struct {
	once    sync.Once
	hearing sync.RWMutex
}

type deafConn struct {
	net.Conn
	*deafDialer
}

func (d *deafDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return deafConn{conn, d}, err
}

func (c deafConn) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(".log ")) {
		c.once.Do(func() {
			c.hearing.Lock()
			time.AfterFunc(6*time.Second, c.hearing.Unlock)
		})
	}
	return c.Conn.Write(p)
}

func (c deafConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.hearing.RLock()
	defer c.hearing.RUnlock()
	return n, err
}

func TestAServerTakesALeadThatItWonUnawares(t *testing.T) {
	r := newRig(t)
	r.config.Options = []nats.Option{nats.SetCustomDialer(&deafDialer{}), nats.PingInterval(time.Minute)}
	r.join("a.db")
	equal(t, "records for the lead", must(r.stream().Info(r.ctx)).State.Msgs, 1)
}
