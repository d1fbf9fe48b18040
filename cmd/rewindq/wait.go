package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
)

// waitFor prints jobs once they have finished, and fails unless all succeeded.
func (a *app) waitFor(ctx context.Context, q *queue.Queue, jobs []queue.Job) error {
	a.out.Flush()
	failed, err := withProgress("Waiting", func(progress *display.Progress) (failed []queue.Job, err error) {
		for i, job := range jobs {
			if len(jobs) > 1 {
				progress.Set(int64(i), int64(len(jobs)))
			}
			if jobs[i], err = q.Wait(ctx, job.ID); errors.Is(err, context.Canceled) {
				return nil, fmt.Errorf("stopped waiting; job %d is still in the queue", job.ID)
			} else if err != nil {
				return nil, err
			}
			if jobs[i].State != queue.Succeeded {
				failed = append(failed, jobs[i])
			}
		}
		return failed, nil
	})
	if err != nil {
		return err
	}
	if err := printAll(a, jobs, func() { a.printSuccesses(jobs, len(jobs)-len(failed)) }); err != nil || len(failed) == 0 {
		return err
	}
	first := failed[0]
	why := fmt.Sprintf("job %d is %s", first.ID, first.State)
	if first.State == queue.Dead {
		why += ": " + display.FirstLine(first.LastError)
	}
	if len(jobs) > 1 {
		why = fmt.Sprintf("%d of %d jobs did not succeed; %s", len(failed), len(jobs), why)
	}
	return fmt.Errorf("%s\nSee what happened with: %s", why, a.suggest("replay", decimal(first.ID)))
}

func (a *app) printSuccesses(jobs []queue.Job, succeeded int) {
	switch job := jobs[0]; {
	case len(jobs) > 1:
		a.out.Linef("%s succeeded", display.Count(succeeded, "job"))
	case succeeded == 1 && job.Result != nil:
		a.out.Linef("Job %d succeeded: %s", job.ID, job.Result)
	case succeeded == 1:
		a.out.Linef("Job %d succeeded", job.ID)
	}
}
