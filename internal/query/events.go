package query

import (
	"context"
	"math"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store"
)

const (
	pageEvents = 1024      // the most in a reply
	pageScan   = 256 << 10 // the most searched for one reply
	// pageScanOfJobs is less, because each job is then looked up while the writer waits.
	pageScanOfJobs = 4 << 10
)

// An eventPage fills the reply of one call.
type eventPage struct {
	*backend.Events
	last  int64          // the last event to consider
	named map[int64]bool // the jobs that have the wanted task and queue
}

// Events returns one page of the log.
func Events(ctx context.Context, s Source, c *backend.Events) error {
	return s.WaitUntil(ctx, AnyCommit, c.Wait, func() (bool, error) {
		from := max(c.From, 1)
		c.Reply = backend.EventPage{Events: emptied(c.Reply.Events), Next: from}
		p := eventPage{Events: c, last: from + min(pageScan, math.MaxInt64-from)}
		if c.Job == 0 && p.filtersJobs() {
			if err := p.findJobs(s); err != nil {
				return false, err
			}
		}
		err := s.View(func(v *View) error {
			c.Reply.Head, c.Reply.LastPrune = v.Head, v.Live.LastPrune
			if c.Job != 0 {
				return p.readJob(v)
			}
			return p.readLog(v)
		})
		if c.Kept && c.Job == 0 && err == nil {
			s.NotePage(from, &c.Reply)
		}
		return c.Reply.Next > from, err
	})
}

func (p *eventPage) filtersJobs() bool { return p.Task != "" || p.Queue != "" }

func (p *eventPage) hasNames(task, queue string) bool {
	return (p.Task == "" || p.Task == task) && (p.Queue == "" || p.Queue == queue)
}

func (p *eventPage) selection(v *View) store.Selection {
	want := store.Selection{First: p.Reply.Next, Last: min(p.last, v.Head), Kinds: codec.AllKinds}
	if p.Kinds != nil {
		want.Kinds = archive.KindsOf(p.Kinds...)
	}
	return want
}

// findJobs looks ahead for the jobs of the page's events, since only their rows tell their tasks and queues.
func (p *eventPage) findJobs(s Source) error {
	var ids []int64
	err := s.View(func(v *View) error {
		v.Unlock()
		p.last = min(p.last, v.Head)
		for e, err := range v.Entries(p.selection(v)) {
			if err != nil {
				return err
			}
			ids = append(ids, e.Job)
			if len(ids) == pageScanOfJobs || v.BytesRead() > pageBytes {
				p.last = e.Seq
				break
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(ids)
	p.named = map[int64]bool{}
	return s.View(func(v *View) error {
		rows, err := v.rows(slices.Compact(ids)...)
		for i := range rows {
			p.named[rows[i].ID] = rows[i].ID != 0 && p.hasNames(rows[i].Task(), rows[i].Queue())
		}
		return err
	})
}

func (p *eventPage) readLog(v *View) error {
	v.Unlock()
	if !p.Kept {
		if err := v.complete(p.Reply.Next); err != nil {
			return err
		}
	}
	want, page := p.selection(v), &p.Reply
	if p.Kinds == nil && !p.filtersJobs() {
		page.Events = slices.Grow(page.Events, int(min(max(v.Head+1-page.Next, 0), pageEvents)))
		want.Last = v.Head // A gap costs nothing to cross.
	}
	var event eventlog.Event
	for e, err := range v.Entries(want) {
		if err == nil && p.filtersJobs() && e.Job != 0 && !p.named[e.Job] {
			continue
		}
		if err == nil {
			err = eventlog.Complete(e, &event)
		}
		if err != nil {
			return err
		}
		if event.Job != 0 || p.hasNames(event.Task, event.Queue) {
			page.Events = append(page.Events, event)
		}
		if p.full(v) {
			page.Next = event.Seq + 1
			return nil
		}
	}
	page.Next = max(page.Next, want.Last+1)
	return nil
}

func (p *eventPage) full(v *View) bool {
	return len(p.Reply.Events) == pageEvents || v.BytesRead() > pageBytes
}

func (p *eventPage) readJob(v *View) error {
	row, err := v.row(p.Job, v.Head)
	if err != nil {
		return err
	}
	if p.hasNames(row.Task(), row.Queue()) {
		for event, err := range v.history(&row, p.Reply.Next-1) {
			if err != nil {
				return err
			}
			if p.Kinds == nil || slices.Contains(p.Kinds, event.Kind) {
				p.Reply.Events = append(p.Reply.Events, *event)
			}
			if p.full(v) {
				p.Reply.Next = event.Seq + 1
				return nil
			}
		}
	}
	p.Reply.Next = max(p.Reply.Next, v.Head+1)
	return nil
}
