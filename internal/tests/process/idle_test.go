//go:build linux

package process_test

import (
	"context"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAnIdleGuestTakesOver(t *testing.T) {
	s := newSite(t)
	first := s.start(part{Role: holder})
	second, third := s.start(part{Role: holder}), s.start(part{Role: holder})
	first.Finish()
	if s.owner() == third.Pid() {
		second, third = third, second
	}
	second.Kill()
	expect.Equal(t, "the owner", s.owner(), third.Pid())
	s.run("schedule", "add", "beat", "1s", "beat")
	expect.Eventually(t, "the schedule fires", func() bool { return s.stats().Queued > 0 })
}

func TestCallersThatWaitLeaveTheOwnerItsDescriptors(t *testing.T) {
	s := newSite(t)
	s.start(part{Role: holder, OpenFiles: 128})
	q := s.open()
	id := expect.Must(gated.Enqueue(t.Context(), q, ticket{})).ID
	var asked, waiters sync.WaitGroup
	for range 1000 {
		asked.Add(1)
		waiters.Go(func() {
			asked.Done()
			if job, err := q.Wait(t.Context(), id); err != nil || job.State != queue.Succeeded {
				t.Errorf("the job is %s; %v", job.State, err)
			}
		})
	}
	asked.Wait()
	w := worker.New(q)
	worker.Handle(w, gated, func(context.Context, *worker.Job[ticket]) error { return nil })
	expect.OK(t, w.Drain(t.Context()))
	waiters.Wait()
	s.expectStory(id, ranOnce)
}
