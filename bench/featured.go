package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// tickQueue holds the jobs of schedules, which are run but not counted.
const tickQueue = "ticks"

// A padded payload without padding has the JSON of a plain one.
type padded struct {
	Text    string `json:"text"`
	Length  int    `json:"length,omitzero"` // of Padding
	Padding string `json:"padding,omitzero"`
}

var paddedTask = queue.NewTask[padded](rewindqTask.Name())

// featured is rewindq with one feature in use.
type featured struct {
	system
	feature
	queue     *queue.Queue
	settings  settings
	dir       string
	sent      atomic.Int64
	chainEnds [chainCount]atomic.Int64 // the ids of the latest jobs
	prepared  int64                    // jobs that the trial did not enqueue
}

// on returns c with the feature in use.
func (f feature) on(c contender, s settings) contender {
	open := c.open
	c.open = func(ctx context.Context, dir string) (_ system, err error) {
		r := &featured{feature: f, settings: s, dir: dir}
		r.system, err = open(ctx, dir)
		if err != nil {
			return nil, err
		}
		r.queue, err = queueOf(r.system)
		if err == nil && f.prepare != nil {
			err = f.prepare(ctx, r)
		}
		if err != nil {
			return nil, errors.Join(err, r.close())
		}
		return r, nil
	}
	return c
}

func queueOf(s system) (*queue.Queue, error) {
	if r, ok := s.(interface{ library() *queue.Queue }); ok {
		return r.library(), nil
	}
	return nil, errors.New("this mode measures only rewindq; leave the peers out of -systems")
}

func (r *featured) enqueue(ctx context.Context, job payload) error {
	n, body := r.sent.Add(1), padded{Text: job.Text}
	if r.size != nil {
		body.Length = r.size() - payloadBytes
		body.Padding = noise[rand.N(len(noise)-body.Length):][:body.Length]
	}
	var options []queue.Option
	if r.options != nil {
		options = r.options(r, n)
	}
	stored, err := paddedTask.Enqueue(ctx, r.queue, body, options...)
	r.chainEnds[n%chainCount].Store(stored.ID)
	return err
}

func (r *featured) work(ctx context.Context, workers int, handle func(payload)) error {
	w := worker.New(r.queue, worker.Concurrency(workers))
	worker.Handle(w, paddedTask, func(ctx context.Context, job *worker.Job[padded]) error {
		if r.during != nil {
			if err := r.during(ctx, job); err != nil {
				return err
			}
		}
		switch {
		case len(job.Payload.Padding) != job.Payload.Length:
			handle(payload{}) // The audit counts it as garbled.
		case job.Queue != tickQueue:
			handle(payload{job.Payload.Text})
		}
		return nil
	})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return w.Run(ctx) })
	for _, watch := range r.beside {
		group.Go(func() error {
			if err := watch(ctx, r); !errors.Is(err, ctx.Err()) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *featured) count(ctx context.Context) (counts, error) {
	stats, err := r.queue.Stats(ctx)
	all, ticks := countsOf(stats.Counts), countsOf(stats.Queues[tickQueue])
	return counts{unfinished: all.unfinished - ticks.unfinished - r.prepared, finished: all.finished - ticks.finished}, err
}

// enqueueRange enqueues the jobs numbered first to last, in batches.
func enqueueRange(ctx context.Context, q *queue.Queue, first, last int64, request func(n int64) queue.Request) error {
	for first <= last {
		var batch []queue.Request
		for ; first <= last && len(batch) < batchSize; first++ {
			batch = append(batch, request(first))
		}
		if _, err := q.EnqueueMany(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}
