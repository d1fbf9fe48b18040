package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rewindq/rewindq/queue"
)

const (
	lookupsPerRun = 50
	longestRun    = 10 * time.Second         // of slow lookups, a run makes fewer
	deadPage      = smallHistory / deadEvery // so that both queues can fill it
)

// A lookup should take the same time however long the history is.
type lookup struct {
	name string
	// time makes one call on a random part of f, and says how long that took.
	time func(ctx context.Context, f fixture) (time.Duration, error)
}

var lookups = []lookup{
	{"open", opening()},
	{"open, read-only", opening(queue.ReadOnly())},
	{"Get", asking(func(ctx context.Context, q *queue.Queue, f fixture) error {
		return errorOf(q.Get(ctx, 1+rand.N(f.jobs)))
	})},
	{"History", asking(func(ctx context.Context, q *queue.Queue, f fixture) error {
		return errorOf(q.History(ctx, 1+rand.N(f.jobs)))
	})},
	{"Stats", asking(func(ctx context.Context, q *queue.Queue, _ fixture) error { return errorOf(q.Stats(ctx)) })},
	{"At.Stats", asking(func(ctx context.Context, q *queue.Queue, f fixture) error {
		return errorOf(q.At(queue.AtSeq(1 + rand.N(f.events))).Stats(ctx))
	})},
	{"List, first page of dead jobs", asking(func(ctx context.Context, q *queue.Queue, f fixture) error {
		return expectItems(q.List(ctx, queue.Filter{State: queue.Dead, Newest: true, Limit: deadPage}), min(deadPage, f.jobs/deadEvery))
	})},
	{"List by Key", asking(func(ctx context.Context, q *queue.Queue, f fixture) error {
		return readSome(q.List(ctx, queue.Filter{Key: customerKey(customerOf(1 + rand.N(f.jobs)))}), 0)
	})},
}

// opening includes a first call, because a read-only queue puts off its work until then.
func opening(options ...queue.OpenOption) func(context.Context, fixture) (time.Duration, error) {
	return func(ctx context.Context, f fixture) (elapsed time.Duration, _ error) {
		began := time.Now()
		err := withQueue(f.path, func(q *queue.Queue) error {
			_, err := q.Info(ctx)
			elapsed = time.Since(began)
			return err
		}, options...)
		return elapsed, err
	}
}

// asking times the first call on a queue that has just been opened, as a command of the CLI is.
func asking(ask func(context.Context, *queue.Queue, fixture) error) func(context.Context, fixture) (time.Duration, error) {
	return func(ctx context.Context, f fixture) (elapsed time.Duration, _ error) {
		err := withQueue(f.path, func(q *queue.Queue) error {
			began := time.Now()
			err := ask(ctx, q, f)
			elapsed = time.Since(began)
			return err
		})
		return elapsed, err
	}
}

func compareLookups(ctx context.Context, s settings, out io.Writer) error {
	small, err := s.history(ctx, smallHistory)
	if err != nil {
		return err
	}
	large, err := s.history(ctx, s.finished)
	if err != nil {
		return err
	}
	for _, l := range lookups {
		all := []series{
			{contender: contender{name: humanize.Comma(small.jobs) + " jobs", role: embedded}},
			{contender: contender{name: humanize.Comma(large.jobs) + " jobs", role: variant}},
		}
		for range s.runs {
			for i, f := range []fixture{small, large} {
				figure, err := l.medianMicroseconds(ctx, f)
				if err != nil {
					return fmt.Errorf("%s on %s: %w", l.name, f.path, err)
				}
				all[i].figures = append(all[i].figures, figure)
			}
		}
		printWorkload(out, l.name, microseconds, all)
	}
	return nil
}

func (l lookup) medianMicroseconds(ctx context.Context, f fixture) (float64, error) {
	var figures []float64
	for began := time.Now(); len(figures) < lookupsPerRun && time.Since(began) < longestRun; {
		elapsed, err := l.time(ctx, f)
		if err != nil {
			return 0, err
		}
		figures = append(figures, float64(elapsed)/float64(time.Microsecond))
	}
	return median(figures), nil
}

func errorOf[T any](_ T, err error) error { return err }

func expectItems[T any](items iter.Seq2[T, error], want int64) (err error) {
	var found int64
	for _, err = range items {
		found++
	}
	return errors.Join(err, expect("items read", found, want))
}
