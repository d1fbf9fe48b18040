package server_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var numbered = queue.NewTask[int]("numbered")

type handlerFunc = func(context.Context, *worker.Job[int]) error

func (s *rig) remote(p *proxy) *queue.Queue {
	return testqueue.Open(s.T, p.url, queue.WithToken(token))
}

func (s *rig) startWorker(q *queue.Queue, handler handlerFunc) (stop func()) {
	w := worker.New(q, worker.Concurrency(4))
	worker.Handle(w, numbered, handler)
	return testqueue.Background(s.T, w.Run)
}

func (s *rig) expectSuccess(id int64, attempts int) {
	s.T.Helper()
	job, err := s.Wait(s.Ctx, id)
	if err != nil || job.State != queue.Succeeded || job.Attempts != attempts {
		s.T.Errorf("job %d is %s after %d attempts (%v), want it to succeed after %d", id, job.State, job.Attempts, err, attempts)
	}
}

// expectEachJobOnce has remote producers and workers get through some jobs, and
// calls trouble as they do.
func (s *rig) expectEachJobOnce(p *proxy, trouble func(round int)) {
	const producers, rounds = 4, 24
	var runs [producers * rounds]atomic.Int32
	q, other := s.remote(p), s.remote(p)
	defer q.Close()
	defer other.Close()
	for _, q := range []*queue.Queue{q, other} {
		defer s.startWorker(q, func(_ context.Context, job *worker.Job[int]) error {
			runs[job.Payload].Add(1)
			time.Sleep(time.Duration(job.Payload%7) * time.Millisecond)
			return nil
		})()
	}
	for round := range rounds {
		var sending sync.WaitGroup
		for i := range producers {
			sending.Go(func() {
				if _, err := numbered.Enqueue(s.Ctx, q, round*producers+i); err != nil {
					s.T.Errorf("enqueue in round %d: %v", round, err)
				}
			})
		}
		trouble(round)
		sending.Wait()
	}
	for i := range runs {
		s.expectSuccess(int64(i+1), 1)
	}
	for i := range runs {
		expect.Equal(s.T, fmt.Sprint("the runs of payload ", i), runs[i].Load(), 1)
	}
	expect.Equal(s.T, "jobs stored", s.MustStats().Total(), int64(len(runs)))
}

func TestABadNetworkLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	for name, guest := range map[string]bool{"the server owns the file": false, "the server is a guest": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := unserved(t)
			if guest {
				s.Rig = s.Through(testqueue.Open(t, s.Path))
			}
			s.serve(s.handler())
			p := newProxy(t, s.address)
			s.expectEachJobOnce(p, func(round int) {
				p.delay.Store(int64(round%3) * int64(3*time.Millisecond))
				switch round % 4 {
				case 0:
					p.lostReplies.Store(3)
				case 1:
					time.Sleep(time.Duration(round) * 200 * time.Microsecond)
					p.cut()
				case 2:
					time.AfterFunc(30*time.Millisecond, p.stall())
				}
			})
		})
	}
}

func TestARestartOfTheServerLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	p := newProxy(t, s.address)
	s.expectEachJobOnce(p, func(round int) {
		if round%8 == 4 {
			p.target.Store(nil) // The old port may soon be someone else's.
			s.stop()
			s.Restart()
			s.serve(s.handler())
			p.target.Store(new(s.address))
		}
	})
}

func TestAWorkerThatIsCutOffStopsBeforeItsJobRunsElsewhere(t *testing.T) {
	t.Parallel()
	for name, isolate := range map[string]func(*proxy) func(){"stalled": (*proxy).stall, "unplugged": (*proxy).unplug} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newRig(t, testqueue.Lease(3*time.Second))
			p := newProxy(t, s.address)
			started, stopped := make(chan struct{}), make(chan error, 1)
			s.startWorker(s.remote(p), func(ctx context.Context, job *worker.Job[int]) error {
				if job.Payload == 0 {
					close(started)
					<-ctx.Done()
					stopped <- context.Cause(ctx)
				}
				return ctx.Err()
			})
			s.MustEnqueue(numbered.Name(), 0)
			expect.Receive(s.T, started)
			mend := isolate(p)
			defer mend()

			stopLocal := s.startWorker(s.Queue, func(context.Context, *worker.Job[int]) error {
				if len(stopped) == 0 {
					t.Error("the job started here while it was still running there")
				}
				return nil
			})
			s.expectSuccess(1, 2)
			stopLocal()
			expect.Fails(t, expect.Receive(s.T, stopped), worker.ErrLost)

			mend()
			s.expectSuccess(s.MustEnqueue(numbered.Name(), 1).ID, 1)
			s.expectSuccess(1, 2)
		})
	}
}

func TestHeartbeatsKeepALongJobOnASlowNetwork(t *testing.T) {
	t.Parallel()
	const length = 4 * time.Second
	s := newRig(t, testqueue.Lease(length))
	p := newProxy(t, s.address)
	p.delay.Store(int64(50 * time.Millisecond))
	s.startWorker(s.remote(p), func(ctx context.Context, _ *worker.Job[int]) error {
		p.cut()
		time.Sleep(length + length/4)
		return context.Cause(ctx)
	})
	s.expectSuccess(s.MustEnqueue(numbered.Name(), 0).ID, 1)
}
