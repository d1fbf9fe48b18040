package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const growthWorkers = 16

var dimensions = []dimension{
	{name: "schedules", scale: 1, run: tickInTurn, fakeClock: true},
	{name: "tasks", scale: 1, run: drainManyTasks},
	{name: "unserved", scale: 1, run: drainPastUnserved},
	{name: "running", scale: 1, run: runBesideRunning},
	{name: "running-guest", scale: 1, run: runBesideRunning, guest: true},
	{name: "limits", scale: 1, run: changeKeyLimits},
	{name: "snoozes", scale: 1, run: snoozeAfterStep},
	{name: "snoozed", scale: 10, run: readSnoozed},
	{name: "names", scale: 1, run: statsAfterPrunedNames},
	{name: "pruned", scale: 100, run: backUpPruned},
}

// noop returns a worker that does nothing with the jobs of rewindqTask.
func (p *probe) noop(options ...worker.Option) *worker.Worker {
	w := worker.New(p.Queue, append([]worker.Option{worker.Concurrency(growthWorkers)}, options...)...)
	worker.Handle(w, rewindqTask, doNothing)
	return w
}

func doNothing(context.Context, *worker.Job[payload]) error { return nil }

// fillQueues gives each of p.size named queues one job, which has a key.
func (p *probe) fillQueues(ctx context.Context) error {
	return enqueueRange(ctx, p.Queue, 1, p.size, func(n int64) queue.Request {
		return rewindqTask.Request(newPayload(), queue.InQueue(fmt.Sprint(n)), queue.Key(fmt.Sprint(n)))
	})
}

func (p *probe) measureDrain(ctx context.Context, w *worker.Worker) error {
	err := p.measure("job", p.work, func() error { return w.Drain(ctx) })
	return errors.Join(err, expectSucceeded(ctx, p.Queue, p.work))
}

func (p *probe) finishAndPrune(ctx context.Context) error {
	if err := p.noop(worker.Concurrency(256)).Drain(ctx); err != nil {
		return err
	}
	pruned, err := p.Prune(ctx, queue.PruneOptions{})
	return errors.Join(err, expect("jobs pruned", pruned, p.size))
}

// tickInTurn has one schedule tick in each second.
func tickInTurn(ctx context.Context, p *probe) error {
	err := inTurn(p.size, func(n int64) error {
		p.clock.Advance(time.Second)
		every := queue.Every(time.Duration(p.size) * time.Second)
		return p.SetSchedule(ctx, queue.Schedule{Name: fmt.Sprint(n), Cron: every, Job: rewindqTask.Request(newPayload())})
	})
	if err != nil {
		return err
	}
	ticked := p.measureCalls("tick", p.work, func(int64) error {
		p.clock.Advance(time.Second)
		return errorOf(p.EnqueueMany(ctx, nil)) // Any write waits for the tick.
	})
	stats, err := p.Stats(ctx)
	return errors.Join(ticked, err, expect("ticks", stats.Total(), p.work))
}

func drainManyTasks(ctx context.Context, p *probe) error {
	task := func(n int64) queue.Task[payload] { return queue.NewTask[payload](fmt.Sprint("task", n%p.size)) }
	w := p.noop()
	for n := range p.size {
		worker.Handle(w, task(n), doNothing)
	}
	if err := w.Drain(ctx); err != nil { // It announces the tasks.
		return err
	}
	if err := enqueueRange(ctx, p.Queue, 1, p.work, func(n int64) queue.Request { return task(n).Request(newPayload()) }); err != nil {
		return err
	}
	return p.measureDrain(ctx, w)
}

func drainPastUnserved(ctx context.Context, p *probe) error {
	if err := cmp.Or(p.fillQueues(ctx), addQueued(ctx, p.Queue, 1, p.work)); err != nil {
		return err
	}
	return p.measureDrain(ctx, p.noop(worker.Queues(queue.DefaultQueue)))
}

// runBesideRunning times quick jobs in a worker whose first p.size jobs last throughout.
func runBesideRunning(ctx context.Context, p *probe) error {
	if err := addQueued(ctx, p.Queue, 1, p.size); err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	group, running := errgroup.WithContext(running)
	var started atomic.Int64
	reached := make(chan struct{}, 2)
	w := worker.New(p.Queue, worker.Concurrency(int(p.size)+growthWorkers))
	worker.Handle(w, rewindqTask, func(_ context.Context, job *worker.Job[payload]) error {
		if n := started.Add(1); n == p.size || n == p.size+p.work {
			reached <- struct{}{}
		}
		if job.ID <= p.size {
			<-running.Done()
		}
		return nil
	})
	await := func() error {
		select {
		case <-reached:
			return nil
		case <-running.Done():
			return context.Cause(running)
		}
	}
	group.Go(func() error { return w.Run(running) })
	group.Go(func() error {
		defer stop()
		if err := await(); err != nil {
			return err
		}
		return p.measure("quick job", p.work, func() error {
			if err := addQueued(ctx, p.Queue, 1, p.work); err != nil {
				return err
			}
			return await()
		})
	})
	return errors.Join(group.Wait(), expectSucceeded(ctx, p.Queue, p.size+p.work))
}

func changeKeyLimits(ctx context.Context, p *probe) error {
	set := func(n int64, concurrency int) error {
		return p.SetLimit(ctx, fmt.Sprint(1+n%p.size), queue.Limit{PerKey: true, Concurrency: concurrency})
	}
	if err := cmp.Or(p.fillQueues(ctx), inTurn(p.size, func(n int64) error { return set(n, 1) })); err != nil {
		return err
	}
	return p.measureCalls("SetLimit", p.work, func(n int64) error { return set(n, 2+int(n/p.size)) })
}

// snooze makes job 1, which snoozes p.size times after calling first. Its last snooze lasts a day.
func (p *probe) snooze(ctx context.Context, first func(context.Context, *worker.Job[padded]) error) error {
	var snoozes atomic.Int64
	w := worker.New(p.Queue)
	worker.Handle(w, paddedTask, func(ctx context.Context, job *worker.Job[padded]) error {
		if err := first(ctx, job); err != nil {
			return err
		}
		if snoozes.Add(1) == p.size {
			return worker.Snooze(24 * time.Hour)
		}
		return worker.Snooze(0)
	})
	return cmp.Or(addQueued(ctx, p.Queue, 1, 1), w.Drain(ctx), expect("snoozes", snoozes.Load(), p.size))
}

func snoozeAfterStep(ctx context.Context, p *probe) error {
	return p.measure("snooze after a Step", p.size, func() error { return p.snooze(ctx, takeStep) })
}

func readSnoozed(ctx context.Context, p *probe) error {
	const calls, other = 20, "other"
	err := p.snooze(ctx, func(context.Context, *worker.Job[padded]) error { return nil })
	if err := cmp.Or(err, errorOf(p.Enqueue(ctx, other, nil))); err != nil {
		return err
	}
	events := 1 + 2*p.size
	return cmp.Or(
		p.measureCalls("Get", calls, func(int64) error { return errorOf(p.Get(ctx, 1)) }),
		p.measureCalls("Explain", calls, func(int64) error { return errorOf(p.Explain(ctx, 1)) }),
		p.measure("event read by OfJob", events, func() error { return expectItems(p.Events(ctx, 0, queue.OfJob(1)), events) }),
		p.measure("event passed by OfTask", events, func() error { return expectItems(p.Events(ctx, 0, queue.OfTask(other)), 1) }),
	)
}

func statsAfterPrunedNames(ctx context.Context, p *probe) error {
	if err := cmp.Or(p.fillQueues(ctx), p.finishAndPrune(ctx)); err != nil {
		return err
	}
	return p.measureCalls("Stats", 1000, func(int64) error { return errorOf(p.Stats(ctx)) })
}

func backUpPruned(ctx context.Context, p *probe) error {
	if err := cmp.Or(addQueued(ctx, p.Queue, 1, p.size), p.finishAndPrune(ctx)); err != nil {
		return err
	}
	return p.measureCalls("Backup", 3, func(n int64) error { return p.Backup(ctx, filepath.Join(p.dir, fmt.Sprint("backup", n))) })
}
