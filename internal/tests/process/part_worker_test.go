//go:build linux

package process_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A ticket is a payload that no other job has.
type ticket struct {
	Batch string
	Place int // in the batch
	Of    int
	Takes time.Duration
}

var (
	// A timed job takes as long as its ticket says.
	timed = queue.NewTask[ticket]("timed")
	// A gated job runs until its worker's gate is opened, whatever its context says.
	gated = queue.NewTask[ticket]("gated")
	// An unguarded job is a gated one that is allowed to overlap itself.
	unguarded = queue.NewTask[ticket]("unguarded")
	// A poison job ends its worker's process.
	poison = queue.NewTask[ticket]("poison")
)

const gateSignal = syscall.SIGUSR1

type handler = func(context.Context, *worker.Job[ticket]) error

func work(ctx context.Context, q *queue.Queue, p part) {
	gate, stop := signal.NotifyContext(context.Background(), gateSignal)
	defer stop()
	waitAtGate := func(_ context.Context, job *worker.Job[ticket]) error {
		child.Say(child.Remark{Kind: started, Job: job.ID, Attempt: job.Attempt})
		<-gate.Done()
		return job.SetResult(p.Name)
	}
	locks := openJobLocks(p.Scratch)
	w := worker.New(q, worker.Name(p.Name), worker.Concurrency(cmp.Or(p.Concurrency, worker.DefaultConcurrency)))
	worker.Handle(w, timed, locks.guard(func(_ context.Context, job *worker.Job[ticket]) error {
		time.Sleep(job.Payload.Takes)
		return nil
	}))
	worker.Handle(w, gated, locks.guard(waitAtGate))
	worker.Handle(w, unguarded, waitAtGate)
	worker.Handle(w, poison, func(context.Context, *worker.Job[ticket]) error {
		syscall.Exit(1)
		return nil
	})
	if p.Drains {
		child.Check(w.Drain(ctx))
	} else {
		child.Check(w.Run(ctx))
	}
}

// jobLocks prove that no job overlaps itself: a handler locks the byte of one
// file that has its job's number. These are record locks because a dying process
// drops those before any flock, such as the one that shows its worker alive.
type jobLocks struct {
	file *os.File
	here sync.Map // A record lock does not exclude its own process.
}

func openJobLocks(folder string) *jobLocks {
	file, err := os.OpenFile(filepath.Join(folder, "job-locks"), os.O_CREATE|os.O_RDWR, 0o600)
	child.Check(err)
	return &jobLocks{file: file}
}

func (l *jobLocks) guard(run handler) handler {
	return func(ctx context.Context, job *worker.Job[ticket]) error {
		if _, twice := l.here.LoadOrStore(job.ID, true); twice || l.set(job.ID, syscall.F_WRLCK) != nil {
			child.Check(fmt.Errorf("attempt %d of job %d overlaps another", job.Attempt, job.ID))
		}
		defer l.here.Delete(job.ID)
		defer func() { child.Check(l.set(job.ID, syscall.F_UNLCK)) }()
		return run(ctx, job)
	}
}

func (l *jobLocks) set(id int64, kind int16) error {
	return syscall.FcntlFlock(l.file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: kind, Start: id, Len: 1})
}
