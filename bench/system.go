package main

import (
	"context"
	"log/slog"
	"os"
)

// quietLogger leaves out all but errors, such as the failures that a feature plans.
var quietLogger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

// A system is an open queue that syncs to disk before it acknowledges anything.
type system interface {
	enqueue(ctx context.Context, job payload) error
	// enqueueMany stores the jobs in one call, the fastest way that the system has.
	enqueueMany(ctx context.Context, jobs []payload) error
	// work runs jobs until ctx ends, and returns once their completions are stored.
	work(ctx context.Context, workers int, handle func(payload)) error
	count(ctx context.Context) (counts, error)
	close() error
}

// counts is what a system has stored.
type counts struct{ unfinished, finished int64 }

// A role says what a system's figures are compared with.
type role int

const (
	peer      role = iota
	embedded       // with the best peer
	guest          // with embedded
	variant        // with embedded
	clustered      // with clusterPeer
)

// clusterPeer is what a cluster is chosen in place of.
const clusterPeer = "river-postgres"

// A contender opens a system in an empty folder.
type contender struct {
	name       string
	role       role
	open       func(ctx context.Context, dir string) (system, error)
	findServer func() (string, error) // if it needs one installed
	unsized    bool                   // its folder says nothing about the size of a finished job
}

var contenders = []contender{
	{name: "rewindq", role: embedded, open: openRewindq},
	{name: "rewindq-guest", role: guest, open: openRewindqGuest},
	{name: "rewindq-tcp", role: guest, open: openRewindqTCP},
	{name: "rewindq-cluster", role: clustered, open: openRewindqCluster},
	{name: "goqite", open: openGoqite, unsized: true},
	{name: "river-sqlite", open: openRiverSQLite},
	{name: "river-postgres", open: openRiverPostgres, findServer: findPostgres, unsized: true},
	{name: "asynq", open: openAsynq, findServer: findRedis, unsized: true},
	{name: "jetstream", open: openJetStream, unsized: true},
}
