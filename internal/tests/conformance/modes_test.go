// Package conformance_test holds what a queue does through its public API. Each
// test is written once, and runs against every way of reaching a queue.
package conformance_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

// A mode is a way of reaching a queue.
type mode struct {
	name string
	host testqueue.Host
}

var modes = []mode{
	{"owner", testqueue.NoHost},
	{"guest", func(path string, settings queue.OpenOption) (string, func() error, error) {
		owner, err := queue.Open(path, settings)
		return path, owner.Close, err
	}},
	{"tcp", hostOnLoopback},
}

var modesToRun = modes

func hostOnLoopback(path string, settings queue.OpenOption) (string, func() error, error) {
	owner, err := queue.Open(path, settings)
	if err != nil {
		return "", nil, err
	}
	url, stop := serveOnLoopback(owner)
	return url, stop, nil
}

// serveOnLoopback asks for no token, so that its address is all that a child process needs.
func serveOnLoopback(owner *queue.Queue) (url string, stop func() error) {
	host := httptest.NewServer(server.API(owner))
	return host.URL, func() error {
		host.CloseClientConnections()
		defer host.Close()
		return owner.Close()
	}
}

// eachMode runs test on a new queue in each mode. The options apply after the rig's own.
func eachMode(t *testing.T, test func(*testing.T, *rig), options ...queue.OpenOption) {
	t.Parallel()
	for _, m := range modesToRun {
		t.Run(m.name, func(t *testing.T) {
			if name, _, _ := strings.Cut(t.Name(), "/"); m.name == "cluster" && notOfClusters[name] != "" {
				t.Skip(notOfClusters[name])
			}
			t.Parallel()
			test(t, newRig(t, m, options...))
		})
	}
}
