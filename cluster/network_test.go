//go:build unix

package cluster_test

import (
	"io"
	"net"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A network can be cut. It then holds bytes back, and delivers them late, as a real one may.
type network struct{ whole sync.RWMutex }

func (n *network) cut() (heal func()) {
	n.whole.Lock()
	return sync.OnceFunc(n.whole.Unlock)
}

// proxy returns an address that leads to target through the network.
func (n *network) proxy(t *testing.T, target string) string {
	listener := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", target)
			if err != nil {
				near.Close()
				continue
			}
			go n.carry(near, far)
			go n.carry(far, near)
		}
	}()
	return listener.Addr().String()
}

func (n *network) carry(from, to net.Conn) {
	defer to.Close()
	_, _ = io.Copy(gated{to, n}, from) // Either end may go.
}

type gated struct {
	io.Writer
	*network
}

func (g gated) Write(p []byte) (int, error) {
	g.whole.RLock()
	defer g.whole.RUnlock()
	return g.Writer.Write(p)
}
