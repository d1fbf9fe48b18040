//go:build linux

package faults_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// An order is a payload that tells its handler how to behave.
type order struct {
	Name    string `json:"name"`
	Fate    fate   `json:"fate,omitzero"`
	Padding string `json:"padding,omitzero"`
}

type fate string

const (
	failsOnce  fate = "fails once"
	dies       fate = "dies"
	takesSteps fate = "takes steps"
	takesLong  fate = "takes long"
	timesOut   fate = "times out"
)

var orders = queue.NewTask[order]("order", queue.Backoff(0, 0), queue.MaxAttempts(10))

// A producer enqueues jobs that use every feature.
type producer struct {
	q      *queue.Queue
	random *rand.Rand
	name   string
	made   int
}

func newProducer(q *queue.Queue, seed uint64, n int) *producer {
	return &producer{q: q, random: rand.New(rand.NewPCG(seed, uint64(n))), name: fmt.Sprint(seed, "/", n)}
}

func (p *producer) run(ctx context.Context, pause time.Duration) {
	for ; ; time.Sleep(pause) {
		tellError(p.enqueue(ctx))
	}
}

func (p *producer) enqueue(ctx context.Context) error {
	p.made++
	o := order{Name: fmt.Sprint(p.name, "/", p.made), Padding: strings.Repeat(".", p.random.IntN(200))}
	var options []queue.Option
	var dependent []queue.Request
	var cancelled bool
	switch p.random.IntN(20) {
	case 0:
		options = append(options, queue.Unique(o.Name))
	case 1:
		options = append(options, queue.Idempotent(o.Name))
	case 2:
		options = append(options, queue.Key(fmt.Sprint(p.name, "/", p.made/100)))
	case 3:
		options = append(options, queue.InQueue(limitedQueue), queue.Key(o.Name))
	case 4:
		options = append(options, queue.Delay(time.Second), queue.Priority(p.random.IntN(5)), queue.Header("trace", o.Name))
	case 5:
		options, cancelled = append(options, queue.Delay(time.Hour)), true
	case 6:
		dependent = append(dependent, orders.Request(o, queue.AfterEntries(0)))
	case 7:
		o.Padding = strings.Repeat(".", 5000) // A frame of several blocks can be torn.
	case 8:
		o.Fate, options = timesOut, append(options, queue.Timeout(10*time.Millisecond))
	case 9, 10, 11:
		o.Fate = []fate{failsOnce, dies, takesSteps, takesLong}[p.random.IntN(4)]
	}
	jobs, err := p.q.EnqueueMany(ctx, append([]queue.Request{orders.Request(o, options...)}, dependent...))
	for _, job := range jobs {
		child.Say(child.Remark{Kind: enqueued, Job: job.ID, Text: o.Name})
	}
	if err == nil && cancelled {
		return p.q.Cancel(ctx, jobs[0].ID)
	}
	return err
}

// work replaces its worker every few seconds.
func work(ctx context.Context, q *queue.Queue) {
	for n := 0; ; n++ {
		w := worker.New(q, worker.Name(fmt.Sprint("worker-", n)))
		worker.Handle(w, orders, handle)
		shift, end := context.WithTimeout(ctx, 3*time.Second)
		tellError(w.Run(shift))
		end()
	}
}

func handle(ctx context.Context, job *worker.Job[order]) error {
	switch fate := job.Payload.Fate; {
	case fate == failsOnce && job.Attempt == 1:
		panic(job.Payload.Name)
	case fate == timesOut && job.Attempt == 1:
		<-ctx.Done()
		return ctx.Err()
	case fate == dies:
		return worker.Permanent(errors.New(job.Payload.Name))
	case fate == takesLong:
		time.Sleep(200 * time.Millisecond)
	case fate == takesSteps:
		job.Logger().Info("charging")
		job.Progress(1, 2)
		if _, err := worker.Step(ctx, job, "charge", func() (int64, error) { return job.ID, nil }); err != nil {
			return err
		}
	}
	return job.SetResult(job.Payload.Name)
}

func watch(ctx context.Context, q *queue.Queue) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		stats, err := q.Stats(ctx)
		tellError(err)
		if err != nil {
			continue
		}
		for event, err := range q.Events(ctx, stats.Seq+1, queue.Follow(), queue.Kept(), queue.OfKind(queue.EventSucceeded)) {
			tellError(err)
			if err == nil {
				child.Say(child.Remark{Kind: succeeded, Job: event.Job})
			}
		}
	}
}
