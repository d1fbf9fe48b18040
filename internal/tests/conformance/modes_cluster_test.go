package conformance_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/queue"
)

// clusterVariable runs the tests against a cluster, in place of the other modes.
const clusterVariable = "REWINDQ_TEST_CLUSTER"

// notOfClusters lists the tests of what only a file that stands alone does, and why.
var notOfClusters = map[string]string{
	"TestDamagedDerivedDataIsFoundAndRebuilt":        opensFile,
	"TestADamagedEventIsNeverCoveredUp":              opensFile,
	"TestExplainKnowsOfDeadWorkers":                  "its worker opens the file",
	"TestAFailedCommitLeavesItsOutcomeUnknown":       movesOn,
	"TestAWriteToAFileThatHasMovedIsNotAcknowledged": movesOn,
}

const (
	opensFile = "it opens the file for writing without a server"
	movesOn   = "a cluster has stored the write by then, and its next leader acknowledges it"
)

// runInModes runs the tests. For a cluster it starts three NATS servers, which they all share.
func runInModes(m *testing.M) int {
	if os.Getenv(clusterVariable) == "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "rewindq-nats-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	nats, stopNATS, err := localnats.Start(dir, 3)
	if err != nil {
		panic(err)
	}
	defer stopNATS()
	modesToRun = []mode{{"cluster", func(path string, settings queue.OpenOption) (string, func() error, error) {
		return hostCluster(nats, path, settings)
	}}}
	return m.Run()
}

// hostCluster starts three servers. The one at path leads, and the address begins with the others.
func hostCluster(nats, path string, settings queue.OpenOption) (address string, stop func() error, _ error) {
	config := cluster.Config{NATS: nats, Name: fmt.Sprintf("%x", sha256.Sum256([]byte(path)))[:16]}
	config.KeepBytes = 8 << 20 // With the default, each of these many streams would reserve a part of a small disk.
	dir := filepath.Dir(path) + "-followers"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", nil, err
	}
	var urls []string
	var stops []func() error
	stop = func() (err error) {
		for _, stop := range slices.Backward(stops) {
			err = errors.Join(err, stop())
		}
		return err
	}
	for _, file := range []string{path, filepath.Join(dir, "b.db"), filepath.Join(dir, "c.db")} {
		member, err := cluster.Join(context.Background(), file, config, settings, func(c *backend.Config) {
			if file != path { // The rig counts and fails only the leader's commits.
				c.Intercept = store.Proceed
			}
		})
		if err != nil {
			return "", nil, errors.Join(err, stop())
		}
		url, stopServing := serveOnLoopback(member.Queue())
		urls = append([]string{url}, urls...)
		stops = append(stops, func() error { return errors.Join(member.Err(), stopServing()) })
	}
	return strings.Join(urls, ","), stop, nil
}
