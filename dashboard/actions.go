package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// An action makes the change that an address asks for, and says where to go next.
type action func(ctx context.Context, asked link) (next link, err error)

func (s *site) serveAction(act action) http.Handler {
	return s.handle("", func(ctx context.Context, w http.ResponseWriter, v *visit) error {
		if err := v.mayAct(); err != nil {
			return err
		}
		next, err := act(ctx, v.Here)
		if err != nil {
			return err
		}
		redirect(w, next)
		return nil
	})
}

func onJob(change func(context.Context, int64) error, done string) action {
	return func(ctx context.Context, asked link) (link, error) {
		id, err := asked.number("id")
		if err != nil {
			return link{}, err
		}
		return asked.back().withNotice(done, queue.BulkResult{Jobs: 1}), change(ctx, id)
	}
}

func onQueue(change func(context.Context, string) error) action {
	return func(ctx context.Context, asked link) (link, error) {
		return asked.back(), change(ctx, asked.Get("queue"))
	}
}

func onAll(q *queue.Queue, bulk bulkAction, done string) action {
	return func(ctx context.Context, asked link) (link, error) {
		filter, err := asked.filter()
		if err != nil {
			return link{}, err
		}
		filter.From, err = asked.number("through")
		if err != nil {
			return link{}, err
		}
		filter.Newest = filter.From != 0
		result, err := bulk.run(q, ctx, filter)
		if err != nil && result.Jobs > 0 {
			err = fmt.Errorf("stopped after %s; do it again for the rest: %w", words.Count(result.Jobs, "job"), err)
		}
		return asked.Without("through").On("jobs").withNotice(done, result), err
	}
}

// back is the view that an action was started from. It never leads out of the dashboard.
func (l link) back() link {
	view, query, _ := strings.Cut(l.Get("back"), "?")
	if !slices.Contains([]string{"jobs", "job", "queues"}, view) {
		view = ""
	}
	params, _ := url.ParseQuery(query) // It keeps the parameters that it can read.
	return link{view, params}
}

// A button starts an action.
type button struct {
	Verb string
	To   link
}

// ActionsOn lists what the visitor can do to a job.
func (v *visit) ActionsOn(job queue.Job) (buttons []button) {
	id := strconv.FormatInt(job.ID, 10)
	if v.CanAct() && job.State.Retryable() {
		buttons = append(buttons, button{"Retry", v.Action("retry").With("id", id)})
	}
	if v.CanAct() && !job.State.Finished() {
		buttons = append(buttons, button{"Cancel", v.Action("cancel").With("id", id)})
	}
	return buttons
}

// An action's outcome travels as numbers, so that no link can put words on a page.
var noticeParams = []string{"retried", "cancelled", "conflicts"}

func (l link) withNotice(done string, result queue.BulkResult) link {
	if result.Conflicts > 0 {
		l = l.With("conflicts", strconv.FormatInt(result.Conflicts, 10))
	}
	return l.With(done, strconv.FormatInt(result.Jobs, 10))
}

func notice(l link) (text string) {
	count := func(name string) (string, bool) {
		n, err := strconv.ParseInt(l.Get(name), 10, 64)
		return words.Count(n, "job"), err == nil
	}
	if jobs, ok := count("retried"); ok {
		text = "Retried " + jobs + "."
	}
	if jobs, ok := count("cancelled"); ok {
		text = "Cancelled " + jobs + "."
	}
	if jobs, ok := count("conflicts"); ok {
		text += " Left " + jobs + " alone, because another job is in the way. Retry one by itself to see which."
	}
	return text
}
