//go:build linux

package faults_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
)

const partVariable = "REWINDQ_TEST_PART"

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
func play(encoded string) {
	var p part
	must(json.Unmarshal([]byte(encoded), &p))
	q, err := queue.Open(p.Path, p.configure)
	for ; err != nil; q, err = queue.Open(p.Path, p.configure) {
		tellError(err)
		time.Sleep(10 * time.Millisecond)
	}
	ctx := context.Background()
	say(remark{Kind: opened})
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
	_, _ = io.Copy(io.Discard, os.Stdin) // It ends if the test dies.
	os.Exit(1)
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
		c.Intercept = func(step eventlog.Step, do func() error) error { return activity(step).tell(do) }
	}
}

// A hastyClock tells a time that passes ten times too fast, so that what the
// queue remembers for twenty minutes comes and goes many times in one run.
type hastyClock struct {
	clockwork.Clock
	since time.Time
}

func (c hastyClock) Now() time.Time { return c.since.Add(10 * time.Since(c.since)) }

// A remark is one line of a child's stdout, and so outside the disk under test.
type remark struct {
	Kind     remarkKind
	At       time.Time
	Job      int64    `json:",omitzero"`
	Text     string   `json:",omitzero"`
	Activity activity `json:",omitzero"`
	Reading  reading  `json:",omitzero"`
}

type remarkKind string

const (
	opened    remarkKind = "opened"
	enqueued  remarkKind = "enqueued"
	succeeded remarkKind = "succeeded"
	refused   remarkKind = "refused"
	began     remarkKind = "began"
	ended     remarkKind = "ended"
	measured  remarkKind = "measured"
)

func say(r remark) {
	r.At = time.Now()
	must(json.NewEncoder(os.Stdout).Encode(r))
}

func tellError(err error) {
	if err != nil {
		say(remark{Kind: refused, Text: err.Error()})
	}
}

// An activity is a chore, or an [eventlog.Step].
type activity string

func (a activity) tell(do func() error) error {
	say(remark{Kind: began, Activity: a})
	defer say(remark{Kind: ended, Activity: a})
	return do()
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
