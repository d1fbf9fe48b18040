package query

import (
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/rules"
)

// An Earlier is what the log still shows of a command that is being sent again.
type Earlier struct {
	First   eventlog.Event
	Whole   bool // none of its events has been pruned
	Events  int64
	Entries int            // of an enqueue
	Waiting map[int64]bool // the jobs that it left waiting
	Changed map[int64]bool // the jobs that it changed, and did not create
}

// EarlierCommand reads the events that a request has yielded.
func EarlierCommand(s Source, request checkpoint.Request) (c *Earlier, err error) {
	err = Reads(s)(func(r archive.Reader) (err error) {
		c, err = readEarlier(r, request)
		return err
	})
	return c, err
}

func readEarlier(r archive.Reader, request checkpoint.Request) (*Earlier, error) {
	c := &Earlier{Waiting: map[int64]bool{}, Changed: map[int64]bool{}}
	if request.Pruned != nil {
		c.First, c.Events = *request.Pruned, 1
		return c, nil
	}
	for event, err := range r.Events(request.Seq) {
		if err != nil {
			return nil, err
		}
		if event.Seq != request.Seq+c.Events {
			break
		}
		c.add(event)
		if c.Whole {
			break
		}
	}
	if c.Events == 0 {
		return nil, fmt.Errorf("the request was carried out before, and %w", errs.ErrPruned)
	}
	return c, nil
}

func (c *Earlier) add(event *eventlog.Event) {
	if c.Events == 0 {
		c.First = *event
		c.Entries = len(event.Duplicates) / 2
	}
	c.Events++
	c.Whole = !event.Continued
	if event.Kind != eventlog.Enqueued {
		c.Changed[event.Job] = true
		return
	}
	c.Entries++
	if event.Waiting {
		c.Waiting[event.Job] = true
	}
}

// IsRepeat reports whether a worker's report on a claim that has ended was accepted before.
func IsRepeat(s Source, report *rules.Report) (repeat bool, _ error) {
	var claimed eventlog.Event
	err := Reads(s)(func(r archive.Reader) error {
		if r.Event(report.Claim, &claimed) != nil { // The worker has named no event that can be read.
			claimed.Kind = ""
		}
		return nil
	})
	if err != nil || claimed.Kind != eventlog.Claimed {
		return false, err
	}
	err = s.View(func(v *View) error {
		row, err := v.row(claimed.Job, v.Head)
		if err != nil {
			return err
		}
		for event, err := range v.history(&row, report.Claim) {
			if err != nil || event.Kind != eventlog.Noted {
				repeat = err == nil && report.Repeats(event)
				return err
			}
		}
		return nil
	})
	return repeat, err
}
