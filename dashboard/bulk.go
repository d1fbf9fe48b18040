package dashboard

import (
	"context"
	"fmt"
	"strconv"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// A bulkAction changes all the jobs that a filter selects.
type bulkAction struct {
	Verb string
	run  func(*queue.Queue, context.Context, queue.Filter, ...queue.BulkOption) (queue.BulkResult, error)
	// changes reports whether it changes a job in one state when the filter names another, or none.
	changes func(job, named queue.State) bool
}

var bulkActions = map[string]bulkAction{
	"retry": {"Retry", (*queue.Queue).RetryAll, func(job, named queue.State) bool {
		return job.Retryable() && job.Matches(named) && (named != "" || job == queue.Dead)
	}},
	"cancel": {"Cancel", (*queue.Queue).CancelAll, func(job, named queue.State) bool {
		return !job.Finished() && job.Matches(named)
	}},
}

// targets picks the states that it changes.
func (a bulkAction) targets(counts queue.Counts, named queue.State) (targets []words.StateCount) {
	for _, count := range words.States(counts) {
		if a.changes(count.State, named) {
			targets = append(targets, count)
		}
	}
	return targets
}

// A confirmation asks before a bulk action.
type confirmation struct {
	*visit
	Verb    string
	Filter  queue.Filter
	Targets []words.StateCount
	Jobs    int64
	Submit  link
	Back    link
}

func loadConfirmation(ctx context.Context, v *visit) (page confirmation, err error) {
	v.Slider = nil // There is nothing to confirm in the past.
	if err := v.mayAct(); err != nil {
		return page, err
	}
	name := v.Here.Get("action")
	action, known := bulkActions[name]
	if !known {
		return page, fmt.Errorf("%w: action is %.40q; it must be retry or cancel", queue.ErrInvalid, name)
	}
	v.Title = action.Verb + " jobs"
	page = confirmation{visit: v, Verb: action.Verb, Back: v.Here.Without("action", "wait").On("jobs")}
	page.Filter, err = v.Here.filter()
	if err != nil {
		return page, err
	}
	page.Submit = page.Back.On(name + "-all")
	if name == "cancel" { // Jobs enqueued while the question is on screen were not counted, and must be spared.
		for newest, err := range v.q.List(ctx, queue.Filter{Newest: true, Limit: 1}) {
			if err != nil {
				return page, err
			}
			page.Submit = page.Submit.With("through", strconv.FormatInt(newest.ID, 10))
		}
	}
	err = page.count(ctx, action)
	return page, err
}

func (c *confirmation) count(ctx context.Context, action bulkAction) error {
	counts, known := countsFor(c.Filter, c.present)
	c.Targets = action.targets(counts, c.Filter.State)
	if known {
		for _, target := range c.Targets {
			c.Jobs += target.Jobs
		}
		return nil
	}
	return c.briefly(ctx, c.scanLimit, func(ctx context.Context) error {
		result, err := action.run(c.q, ctx, c.Filter, queue.DryRun())
		c.Jobs = result.Jobs
		return err
	})
}
