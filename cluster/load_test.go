//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var ticket = queue.NewTask[string]("ticket")

// A sighting is the number of jobs that a call saw, or brought the queue to.
type sighting struct {
	enqueued bool
	jobs     int64
}

var countModel = porcupine.Model{
	Init: func() any { return int64(0) },
	Step: func(jobs, input, _ any) (bool, any) {
		seen := input.(sighting)
		if seen.enqueued {
			return seen.jobs == jobs.(int64)+1, seen.jobs
		}
		return seen.jobs == jobs, jobs
	},
}

// A load is, for each server, a producer and a worker that begin with it, and a reader that stays with it.
type load struct {
	t       *testing.T
	start   time.Time
	clock   *natsClock
	stop    func()
	running sync.WaitGroup
	counts  [3]atomic.Int64 // of each producer's jobs

	mu         sync.Mutex
	history    []porcupine.Operation
	names      map[int64]string // of acknowledged jobs
	runs       map[string]int
	unanswered map[string]time.Duration // when each enqueue was called that gave up
	slowest    time.Duration            // of the enqueues, on the clock
}

func startLoad(s *site) *load {
	l := &load{t: s.t, start: time.Now(), names: map[int64]string{}, runs: map[string]int{}, unanswered: map[string]time.Duration{}}
	l.clock = startNATSClock(s.t, s.js)
	var ctx context.Context
	ctx, l.stop = context.WithCancel(context.Background())
	use := func(urls string, act func(*queue.Queue)) {
		q := expect.Must(queue.Open(urls, queue.WithToken(token), quiet))
		l.running.Go(func() {
			defer q.Close()
			for ; ctx.Err() == nil; time.Sleep(*pauseFlag) {
				act(q)
			}
		})
	}
	for i, srv := range s.servers {
		use(s.urls(i), func(q *queue.Queue) { l.produce(q, i) })
		use(s.urls(i), func(q *queue.Queue) { l.expect(l.worker(q).Run(ctx)) })
		use("http://"+srv.address, l.read)
	}
	s.t.Cleanup(l.finish)
	return l
}

func (l *load) expect(err error) {
	if err != nil {
		l.t.Error(err)
	}
}

// produce allows an enqueue to give up, as it does when NATS needs several elections in a row.
// One that gives up while NATS has a leader has waited longer than [resumeLimit] allows.
func (l *load) produce(q *queue.Queue, producer int) {
	name := fmt.Sprint(producer, "-", l.counts[producer].Load())
	called := time.Since(l.start)
	waited := l.clock.stopwatch()
	job, err := ticket.Enqueue(context.Background(), q, name)
	took := time.Since(l.start) - called
	l.counts[producer].Add(1)
	if err == nil {
		l.note(called, sighting{true, job.ID})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slowest = max(l.slowest, waited())
	switch {
	case err == nil:
		l.names[job.ID] = name
	case errors.Is(err, queue.ErrUnavailable) && took > resumeLimit:
		l.unanswered[name] = called
	default:
		l.t.Error(err)
	}
}

// read soon asks anew, so that a frozen server wakes to a question that is newer than its state.
func (l *load) read(q *queue.Queue) {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	called := time.Since(l.start)
	if stats, err := q.Stats(ctx); err == nil {
		l.note(called, sighting{false, stats.Total()})
	}
}

func (l *load) note(called time.Duration, seen sighting) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.history = append(l.history, porcupine.Operation{Input: seen, Call: int64(called), Return: int64(time.Since(l.start))})
}

func (l *load) worker(q *queue.Queue) *worker.Worker {
	w := worker.New(q)
	worker.Handle(w, ticket, func(_ context.Context, job *worker.Job[string]) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.runs[job.Payload]++
		return nil
	})
	return w
}

// goOn waits until every producer has had n more answers.
func (l *load) goOn(n int64) {
	var goals []int64
	for i := range l.counts {
		goals = append(goals, l.counts[i].Load()+n)
	}
	for i, goal := range goals {
		expect.Eventually(l.t, "the producers go on", func() bool { return l.counts[i].Load() >= goal })
	}
}

func (l *load) finish() {
	l.stop()
	l.running.Wait()
}

func (l *load) judge(s *site) {
	l.finish()
	q := expect.Must(queue.Open(s.urls(0), queue.WithToken(token), quiet))
	defer q.Close()
	expect.OK(l.t, l.worker(q).Drain(context.Background()))
	stored := 0
	for job, err := range q.List(context.Background(), queue.Filter{}) {
		expect.OK(l.t, err)
		stored++
		payload := strings.Trim(string(job.Payload), `"`)
		if called, gaveUp := l.unanswered[payload]; gaveUp { // It may be stored, once.
			delete(l.unanswered, payload)
			l.names[job.ID] = payload
			l.note(called, sighting{true, job.ID})
		}
		name := l.names[job.ID]
		if payload != name || job.State != queue.Succeeded || l.runs[name] != 1 {
			l.t.Errorf("job %d was acknowledged as %q, holds %s, is %s and ran %d times", job.ID, name, job.Payload, job.State, l.runs[name])
		}
	}
	expect.Equal(l.t, "stored jobs", stored, len(l.names))
	expect.Equal(l.t, "the history", porcupine.CheckOperationsTimeout(countModel, l.history, expect.HangAfter), porcupine.Ok)
	l.t.Logf("%d jobs, %d calls", stored, len(l.history))
	expectResumed(l.t, l.slowest)
}
