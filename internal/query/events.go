package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
)

const (
	pageEvents = 1024      // the most in a reply
	pageScan   = 256 << 10 // the most searched for one reply
)

// Events returns one page of the log.
func Events(ctx context.Context, s Source, c *backend.Events) error {
	return s.WaitUntil(ctx, AnyCommit, c.Wait, func() (bool, error) {
		from := max(c.From, 1)
		c.Reply = backend.EventPage{Events: emptied(c.Reply.Events), Next: from}
		err := s.View(func(v *View) error {
			c.Reply.Head, c.Reply.LastPrune = v.Head, v.Live.LastPrune
			if c.Job != 0 {
				return v.pageOfJob(c)
			}
			return v.pageOfLog(c)
		})
		return c.Reply.Next > from, err
	})
}

func (v *View) pageOfLog(c *backend.Events) error {
	v.Unlock()
	if !c.Kept {
		if err := v.complete(c.Reply.Next); err != nil {
			return err
		}
	}
	page, end := &c.Reply, c.Reply.Next+pageScan
	if c.Kinds == nil && c.Task == "" && c.Queue == "" {
		page.Events = slices.Grow(page.Events, int(min(max(v.Head+1-page.Next, 0), pageEvents)))
	}
	filter := eventFilter{Events: c, view: v, jobs: map[int64]bool{}}
	for event, err := range v.Events(page.Next) {
		if err == nil && event.Seq > max(page.Next, v.Horizon) {
			err = fmt.Errorf("%w: event %d is missing", errs.ErrDamaged, event.Seq-1)
		}
		if err == nil {
			err = filter.add(event)
		}
		if err != nil {
			return err
		}
		page.Next = event.Seq + 1
		if page.Next >= end || len(page.Events) == pageEvents || v.BytesRead() > pageBytes {
			break
		}
	}
	return nil
}

func (v *View) pageOfJob(c *backend.Events) error {
	history, err := v.history(c.Job, v.Head)
	filter := eventFilter{Events: c, view: v, jobs: map[int64]bool{}}
	for i := 0; i < len(history) && err == nil; i++ {
		if history[i].Seq >= c.From {
			err = filter.add(&history[i])
		}
	}
	c.Reply.Next = max(c.Reply.Next, v.Head+1)
	return err
}

type eventFilter struct {
	*backend.Events
	view *View
	jobs map[int64]bool // whether each job met so far has the wanted task and queue
}

// add puts event in the reply if it matches.
func (f *eventFilter) add(event *eventlog.Event) error {
	if f.Kinds != nil && !slices.Contains(f.Kinds, event.Kind) {
		return nil
	}
	if f.Task != "" || f.Queue != "" {
		matches, known := f.jobs[event.Job]
		if !known || event.Job == 0 {
			first := *event
			for first.Job != 0 && first.Prev != 0 && first.Prev < first.Seq {
				if err := f.view.Event(first.Prev, &first); err != nil {
					return err
				}
			}
			matches = (f.Task == "" || f.Task == first.Task) && (f.Queue == "" || f.Queue == first.Queue)
			f.jobs[event.Job] = matches
		}
		if !matches {
			return nil
		}
	}
	f.Reply.Events = append(f.Reply.Events, *event)
	return nil
}
