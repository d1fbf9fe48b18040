package cluster_test

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"testing"

	"github.com/rewindq/rewindq/internal/localnats"
)

// nodeVariable makes the test binary a NATS server, so that a test can kill it.
const nodeVariable = "REWINDQ_TEST_NATS_NODE"

// programFolder holds the built command.
var programFolder string

func TestMain(m *testing.M) {
	if text, isNode := os.LookupEnv(nodeVariable); isNode {
		var node localnats.Node
		must(0, json.Unmarshal([]byte(text), &node))
		defer must(node.Start())()
		must(io.Copy(io.Discard, os.Stdin))
		return
	}
	must(0, flag.Set("test.parallel", "64")) // These tests mostly wait.
	programFolder = must(os.MkdirTemp("", "rewindq-program-"))
	defer os.RemoveAll(programFolder)
	m.Run()
}
