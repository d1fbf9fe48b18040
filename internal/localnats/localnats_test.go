//go:build unix

package localnats

import (
	"net"
	"testing"
	"time"
)

func TestANodeStartsThoughACopyOfAClosedListenerLingers(t *testing.T) {
	nodes, err := Plan(t.TempDir(), 1)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: nodes[0].Port})
	if err != nil {
		t.Fatal(err)
	}
	copied, err := listener.File() // A child process holds such a copy between its fork and its exec.
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	time.AfterFunc(200*time.Millisecond, func() { copied.Close() })

	stop, err := nodes[0].Start()
	if err != nil {
		t.Fatal(err)
	}
	stop()
}
