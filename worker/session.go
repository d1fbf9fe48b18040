package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/presence"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
)

// goal says when a session has done its work.
type goal int

const (
	untilStopped goal = iota
	untilEmpty
	oneJob
)

// A session is one call of Run, Drain or RunOnce. It outlives that call if a
// handler does, and keeps the worker's lock until the last has returned.
type session struct {
	*Worker
	goal     goal
	info     projection.WorkerInfo
	running  context.Context // when it ends, no more is claimed
	base     context.Context // of handlers
	lease    *lease          // nil on the queue's own machine
	work     chan *attempt
	ended    chan struct{}
	starting sync.WaitGroup // attempts that no slot has taken from work yet

	lastReply lastReply // only exchangeLoop uses it

	mu          sync.Mutex
	held        map[int64]*attempt // by claim, while their handlers run
	slots       int                // goroutines that take from work
	started     int
	exhausted   bool // its goal needs no more jobs
	notes       []rules.Note
	noteWaiters []chan struct{} // one for each note; nil if nobody waits for it
	throttled   bool            // a rate limit holds back due jobs
	reports     []rules.Report
	interrupt   func() // ends the wait of the exchange in progress
	lastErr     error  // of the latest exchange
	stored      chan struct{}
}

// Ten characters are 50 random bits: an id need only differ from those in use.
func newID() string { return rand.Text()[:10] }

var processID = newID()

// serve runs a session, and returns the number of jobs that it started.
func (w *Worker) serve(ctx context.Context, goal goal) (int, error) {
	s := &session{
		Worker: w, goal: goal, running: ctx, held: map[int64]*attempt{}, ended: make(chan struct{}),
		info: projection.WorkerInfo{
			ID: newID(), Name: w.name, Version: buildinfo.Program(), Process: processID,
			Tasks: w.currentRegistry().tasks, Queues: w.queues, Concurrency: w.concurrency, Draining: goal != untilStopped,
		},
	}
	if err := s.check(); err != nil || ctx.Err() != nil {
		return 0, err
	}
	stopLiveness, err := s.startLiveness(context.WithoutCancel(ctx))
	if err != nil {
		return 0, err
	}
	s.work = make(chan *attempt, w.concurrency)
	failed := make(chan error, 1)
	go func() {
		defer close(s.ended)
		defer close(s.work)
		err := s.exchangeLoop()
		if err != nil {
			failed <- err
			s.abandon()
		}
		stopLiveness(err == nil)
	}()

	select {
	case <-s.ended:
	case err = <-failed:
		s.endsWithin(s.stopTimeout, nil)
	case <-ctx.Done():
		err = s.shutDown()
	}
	if len(failed) > 0 {
		err = <-failed
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.started, err
}

// startLiveness takes the worker's lock or, on another machine, sets up its lease.
func (s *session) startLiveness(base context.Context) (stopLiveness func(cleanly bool), _ error) {
	config := s.handle().Config
	if config.URL != nil {
		s.base, s.lease = base, &lease{expire: func() { s.stopAll(ErrLost) }}
		return func(bool) { s.lease.renew(time.Now(), 0) }, nil
	}
	lock, err := presence.Hold(config.Path, s.info.ID)
	if err != nil {
		return nil, err
	}
	s.base = presence.WithLock(base, lock)
	return func(cleanly bool) {
		if cleanly {
			lock.Remove()
		} else {
			lock.Release() // Its file stays, to show that its jobs are lost.
		}
	}, nil
}

func (s *session) check() error {
	switch {
	case s.queue == nil:
		return errors.New("the worker's queue is nil")
	case s.handle().Config.ReadOnly:
		return errs.ErrReadOnly
	case s.concurrency < 1 || s.concurrency > backend.MaxConcurrency:
		return errs.Invalid("the concurrency is %d; it must be from 1 to %d", s.concurrency, backend.MaxConcurrency)
	case s.grace < 0 || s.stopTimeout < 0:
		return errs.Invalid("the grace is %s and the stop timeout %s; neither can be negative", s.grace, s.stopTimeout)
	}
	return backend.CheckWorker(&s.info)
}

func (s *session) endsWithin(d time.Duration, sooner <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-s.ended:
		return true
	case <-timer.C:
	case <-sooner:
	}
	return false
}
