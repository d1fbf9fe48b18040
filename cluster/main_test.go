package cluster_test

import (
	"context"
	"flag"
	"testing"

	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestMain(m *testing.M) {
	child.Check(flag.Set("test.parallel", "64")) // These tests mostly wait.
	child.Main(m.Run, serveNATS)
}

// serveNATS makes a child process a NATS server, so that a test can kill it.
func serveNATS(ctx context.Context, node localnats.Node) {
	stop := expect.Must(node.Start())
	defer stop()
	<-ctx.Done()
}
