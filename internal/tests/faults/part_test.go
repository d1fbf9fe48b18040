//go:build linux

package faults_test

import (
	"context"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/queue"
)

// A part is what a child process does with a queue, until it is killed.
type part struct {
	Path string
	Seed uint64

	Producers int
	Pause     time.Duration // of each producer, between its calls
	Works     bool
	Watches   bool // tells each completion that the queue shows it
	Chores    []activity
	Rest      time.Duration // between chores

	CheckpointEvery int64
	TellsSteps      bool
	MeasureEvery    time.Duration
	HastySince      time.Time // see [hastyClock]
}

// play is the main function of a child.
func play(lifetime context.Context, p part) {
	q, err := queue.Open(p.Path, p.configure)
	for ; err != nil; q, err = queue.Open(p.Path, p.configure) {
		tellError(err)
		time.Sleep(10 * time.Millisecond)
	}
	ctx := context.Background()
	child.Say(child.Remark{Kind: child.Opened})
	for n := range p.Producers {
		go newProducer(q, p.Seed, n).run(ctx, p.Pause)
	}
	if p.Works {
		go work(ctx, q)
	}
	if p.Watches {
		go watch(ctx, q)
	}
	if len(p.Chores) > 0 {
		go doChores(ctx, q, p)
	}
	if p.MeasureEvery > 0 {
		go measure(ctx, q, p)
	}
	<-lifetime.Done()
}

func (p part) configure(c *backend.Config) {
	c.Logger = slog.New(slog.DiscardHandler)
	if p.CheckpointEvery > 0 {
		c.CheckpointEvery = p.CheckpointEvery
	}
	if !p.HastySince.IsZero() {
		c.Clock = hastyClock{c.Clock, p.HastySince}
	}
	if p.TellsSteps {
		c.Intercept = func(step store.Step, do func() error) error { return activity(step).tell(do) }
	}
}

// A hastyClock tells a time that passes ten times too fast, so that what the
// queue remembers for twenty minutes comes and goes many times in one run.
type hastyClock struct {
	clockwork.Clock
	since time.Time
}

func (c hastyClock) Now() time.Time { return c.since.Add(10 * time.Since(c.since)) }

const (
	enqueued  child.Kind = "enqueued"
	succeeded child.Kind = "succeeded"
	refused   child.Kind = "refused"
	began     child.Kind = "began"
	ended     child.Kind = "ended"
	measured  child.Kind = "measured"
)

func tellError(err error) {
	if err != nil {
		child.Say(child.Remark{Kind: refused, Text: err.Error()})
	}
}

// An activity is a chore, or an [store.Step].
type activity string

func (a activity) tell(do func() error) error {
	child.Say(child.Remark{Kind: began, Text: string(a)})
	defer child.Say(child.Remark{Kind: ended, Text: string(a)})
	return do()
}
