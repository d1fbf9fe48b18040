package server_test

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/testqueue"
)

// A proxy is a network that can fail, between clients and a server of the test.
type proxy struct {
	url    string
	target atomic.Pointer[string]
	delay  atomic.Int64 // of each piece of data, in nanoseconds
	// lostReplies is the number of replies still to be lost, each with its connection.
	lostReplies atomic.Int64

	mu      sync.Mutex
	conns   []net.Conn
	flowing chan struct{} // open during a stall
}

func newProxy(t *testing.T, target string) *proxy {
	listener := listen(t)
	p := &proxy{url: "http://" + listener.Addr().String(), flowing: make(chan struct{})}
	close(p.flowing)
	p.target.Store(&target)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.connect(client)
		}
	}()
	testqueue.Background(t, func(ctx context.Context) error {
		<-ctx.Done()
		defer p.cut()
		return listener.Close()
	})
	return p
}

func (p *proxy) connect(client net.Conn) {
	defer client.Close()
	target := p.target.Load()
	if target == nil {
		return
	}
	server, err := net.Dial("tcp", *target)
	if err != nil {
		return
	}
	p.mu.Lock()
	p.conns = append(p.conns, client, server)
	p.mu.Unlock()
	go p.relay(server, client, new(atomic.Int64))
	p.relay(client, server, &p.lostReplies)
}

func (p *proxy) relay(to, from net.Conn, toLose *atomic.Int64) {
	defer to.Close()
	for data := make([]byte, 64<<10); ; {
		n, err := from.Read(data)
		p.mu.Lock()
		flowing := p.flowing
		p.mu.Unlock()
		<-flowing
		if err != nil || toLose.Add(-1) >= 0 {
			return
		}
		time.Sleep(time.Duration(p.delay.Load()))
		if _, err := to.Write(data[:n]); err != nil {
			return
		}
	}
}

// cut closes the connections that are open.
func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
}

// stall holds back all data, and even the news that a connection has closed, until resume.
func (p *proxy) stall() (resume func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	flowing := make(chan struct{})
	p.flowing = flowing
	return sync.OnceFunc(func() { close(flowing) })
}

// unplug cuts the connections, and closes new ones until plug.
func (p *proxy) unplug() (plug func()) {
	target := p.target.Swap(nil)
	p.cut()
	return func() { p.target.Store(target) }
}
