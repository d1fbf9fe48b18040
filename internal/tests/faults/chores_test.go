//go:build linux

package faults_test

import (
	"context"
	"errors"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

const limitedQueue = "limited"

const (
	prune      activity = "prune"
	compact    activity = "compact"
	backup     activity = "backup"
	verify     activity = "verify"
	inspect    activity = "inspect"
	steer      activity = "steer"
	checkpoint activity = "checkpoint"
)

func doChores(ctx context.Context, q *queue.Queue, p part) {
	for {
		for _, chore := range p.Chores {
			time.Sleep(p.Rest)
			tellError(chore.tell(func() error { return chore.do(ctx, q, p.Path) }))
		}
	}
}

func (a activity) do(ctx context.Context, q *queue.Queue, path string) error {
	switch a {
	case prune:
		return expect.ErrorOf(q.Prune(ctx, queue.PruneOptions{Dead: true}))
	case compact:
		return q.Compact(ctx)
	case backup:
		return q.Backup(ctx, path+"-backup")
	case verify:
		return q.Verify(ctx)
	case checkpoint: // Commits that change no job, and bring one about if they are frequent.
		var err error
		for range 4 {
			err = errors.Join(err, q.Pause(ctx, limitedQueue), q.Resume(ctx, limitedQueue))
		}
		return err
	case steer:
		return errors.Join(
			q.Pause(ctx, limitedQueue),
			expect.ErrorOf(q.RetryAll(ctx, queue.Filter{State: queue.Dead, Limit: 5})),
			q.Resume(ctx, limitedQueue))
	}
	var errs []error
	for job, err := range q.List(ctx, queue.Filter{Newest: true, Limit: 20}) {
		errs = append(errs, err, expect.ErrorOf(q.Explain(ctx, job.ID)), expect.ErrorOf(q.History(ctx, job.ID)))
	}
	return errors.Join(append(errs, expect.ErrorOf(q.Errors(ctx, queue.ErrorFilter{})), expect.ErrorOf(q.Workers(ctx)))...)
}
