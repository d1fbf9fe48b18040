//go:build linux

package process_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
)

const partVariable = "REWINDQ_TEST_PART"

// A role is what a child process does with the queue, until its stdin is closed.
type role string

const (
	holder   role = "holder"   // only keeps it open
	producer role = "producer" // enqueues without end
	runner   role = "worker"   // runs jobs
	keeper   role = "keeper"   // does chores without end
	caller   role = "caller"   // makes random calls, and records them
)

var roles = map[role]func(context.Context, *queue.Queue, part){
	holder:   func(ctx context.Context, _ *queue.Queue, _ part) { <-ctx.Done() },
	producer: produce,
	runner:   work,
	keeper:   doChores,
	caller:   callAtRandom,
}

// A part is all that a child process is told.
type part struct {
	Role    role
	Name    string
	Path    string
	Scratch string // a folder apart from the queue's
	Seed    uint64

	OpenFiles       uint64 // the most descriptors that it may have
	Lease           time.Duration
	CheckpointEvery int64
	DieAtCommit     int // just after this commit is on disk

	Drains      bool    // a worker leaves once nothing is due
	Concurrency int     // of a worker
	Chores      []chore // of a keeper
}

// play is the main function of a child. It says what it did on stdout. Anything on stderr fails the test.
func play(encoded string) {
	var p part
	must(json.Unmarshal([]byte(encoded), &p))
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	if p.OpenFiles > 0 {
		must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: p.OpenFiles, Max: p.OpenFiles}))
	}
	q, err := queue.Open(p.Path, p.configure)
	must(err)
	say(remark{Kind: opened})
	roles[p.Role](ctx, q, p)
	must(q.Close())
	syscall.Exit(0) // Under the race detector, os.Exit would sleep first.
}

func (p part) configure(c *backend.Config) {
	c.Logger = slog.New(warnings{slog.DiscardHandler})
	if p.Lease > 0 {
		c.Lease = p.Lease
	}
	if p.CheckpointEvery > 0 {
		c.CheckpointEvery = p.CheckpointEvery
	}
	commits := 0
	c.Intercept = intercept.Commits(func(commit func() error) error {
		err := commit()
		commits++
		if commits == p.DieAtCommit {
			die()
		}
		return err
	})
}

func die() {
	must(syscall.Kill(os.Getpid(), syscall.SIGKILL))
	select {}
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// A remark is one line of a child's stdout.
type remark struct {
	Kind    remarkKind
	At      time.Duration // on [machineClock]
	Job     int64         `json:",omitzero"`
	Attempt int           `json:",omitzero"`
	Text    string        `json:",omitzero"`
	Ticket  ticket        `json:",omitzero"`
	Call    call          `json:",omitzero"`
}

type remarkKind string

const (
	opened       remarkKind = "opened"
	warned       remarkKind = "warned"
	acknowledged remarkKind = "acknowledged"
	started      remarkKind = "started"
	choreDone    remarkKind = "chore done"
	called       remarkKind = "called"
	returned     remarkKind = "returned"
)

func say(r remark) {
	r.At = machineClock()
	line, err := json.Marshal(r)
	must(err)
	_, err = os.Stdout.Write(append(line, '\n'))
	must(err)
}

// machineClock is monotonic, and the same in every process.
func machineClock() time.Duration {
	var now unix.Timespec
	must(unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	return time.Duration(now.Nano())
}

// warnings turns a queue's warnings into remarks.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (warnings) Handle(_ context.Context, record slog.Record) error {
	text := record.Message
	for attr := range record.Attrs {
		text += " " + attr.String()
	}
	say(remark{Kind: warned, Text: text})
	return nil
}
