//go:build linux

package process_test

import (
	"context"
	"log/slog"
	"syscall"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
)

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

// play is the main function of a child.
func play(ctx context.Context, p part) {
	if p.OpenFiles > 0 {
		child.Check(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: p.OpenFiles, Max: p.OpenFiles}))
	}
	q, err := queue.Open(p.Path, p.configure)
	child.Check(err)
	child.Say(child.Remark{Kind: child.Opened})
	roles[p.Role](ctx, q, p)
	child.Check(q.Close())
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
			child.Die()
		}
		return err
	})
}

const (
	warned       child.Kind = "warned"
	acknowledged child.Kind = "acknowledged"
	started      child.Kind = "started"
	choreDone    child.Kind = "chore done"
	called       child.Kind = "called"
	returned     child.Kind = "returned"
)

// warnings turns a queue's warnings into remarks.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (warnings) Handle(_ context.Context, record slog.Record) error {
	text := record.Message
	for attr := range record.Attrs {
		text += " " + attr.String()
	}
	child.Say(child.Remark{Kind: warned, Text: text})
	return nil
}
