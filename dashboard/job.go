package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/rewindq/rewindq/queue"
)

const relativesShown = 20

type jobPage struct {
	*visit
	Job               queue.Job
	Enqueued          queue.Event // has the settings that a Job leaves out
	Findings          []queue.Finding
	Timeline          timeline
	Parents, Children listing
}

func loadJob(ctx context.Context, v *visit) (page jobPage, err error) {
	page.visit = v
	id, err := v.Here.number("id")
	if err != nil {
		return page, err
	}
	until, err := v.Here.number("until")
	if err != nil {
		return page, err
	}
	history, err := v.q.History(ctx, id)
	if err != nil {
		return page, err
	}
	n := seenAt(v.point, history)
	if n == 0 {
		return page, fmt.Errorf("%w: job %d was enqueued later, at %s", errNotYet, id, stamp(history[0].Time))
	}
	v.Slider.stepAlong(history, n)
	page.Job, page.Enqueued = history[n-1].Job, history[0].Event
	page.Timeline = newTimeline(history[:n], until, v.Now)
	v.Title, v.Live = "Job "+strconv.FormatInt(id, 10), !v.Past && !page.Job.State.Finished()
	if !v.Past {
		explanation, err := v.q.Explain(ctx, id)
		if err != nil {
			return page, err
		}
		page.Findings = explanation.Findings
	}
	err = page.findRelatives(ctx)
	return page, err
}

func (p *jobPage) findRelatives(ctx context.Context) (err error) {
	if len(p.Job.After) > 0 {
		ids := firstOf(p.Job.After, relativesShown).Items
		p.Parents, err = p.list(ctx, queue.Filter{IDs: ids, Limit: relativesShown}, p.scanLimit)
		if err != nil {
			return err
		}
	}
	// Finding children scans all later jobs, and most jobs have none: do not keep the page waiting.
	p.Children, err = p.list(ctx, queue.Filter{Parent: p.Job.ID, From: p.Job.ID + 1, Limit: relativesShown}, p.scanLimit/10)
	if errors.Is(err, queue.ErrPruned) { // A job's own history reaches back beyond the horizon, but lists do not.
		return nil
	}
	return err
}

// serveValue sends the whole of a JSON value, of which a page shows only the start.
func (s *site) serveValue(of func(queue.Job) []byte) http.Handler {
	return s.handle("job", func(ctx context.Context, w http.ResponseWriter, v *visit) error {
		id, err := v.Here.number("id")
		if err != nil {
			return err
		}
		job, err := s.q.Get(ctx, id)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(of(job)) // It fails only if the visitor has left.
		return nil
	})
}
