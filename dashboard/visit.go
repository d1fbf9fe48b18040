package dashboard

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A source is the queue now, or as it was.
type source interface {
	List(context.Context, queue.Filter) iter.Seq2[queue.Job, error]
	Stats(context.Context) (queue.Stats, error)
	Settings(context.Context) (queue.Settings, error)
}

// A visit is one request for a view, and what all views have in common.
type visit struct {
	*site
	source  source
	point   *queue.Point // nil in the present
	present queue.Stats

	Here       link
	View       string
	Title      string
	Now        time.Time // the moment shown
	Past       bool
	Restricted bool
	Live       bool // the page refreshes itself
	Notice     string
	Slider     *slider
}

func (s *site) newVisit(r *http.Request, view string) *visit {
	here := link{strings.TrimPrefix(r.URL.Path, "/"), r.URL.Query()}
	return &visit{
		site: s, source: s.q, Here: here.Without(noticeParams...), View: view, Notice: notice(here),
		Now: time.Now().UTC(), Past: here.Get("at") != "", Restricted: s.restricted(r),
	}
}

// begin goes to the moment that the address names.
func (v *visit) begin(ctx context.Context) (err error) {
	v.present, err = v.q.Stats(ctx)
	if err != nil {
		return err
	}
	v.Slider, err = newSlider(ctx, v.q, v.present, v.Now)
	if err != nil {
		return err
	}
	if !v.Past {
		return nil
	}
	point, moment, err := locate(ctx, v.q, v.Here.Get("at"), v.present.Seq)
	if err != nil {
		return err
	}
	v.point, v.source = &point, v.q.At(point)
	if moment.Before(v.Now) {
		v.Now = moment
	}
	return nil
}

func (v *visit) mayAct() error {
	switch {
	case v.Restricted:
		return errRestricted
	case v.Past:
		return errPast
	}
	return nil
}

// CanAct reports whether the page offers actions.
func (v *visit) CanAct() bool { return v.mayAct() == nil }

// To links to a view at the same moment.
func (v *visit) To(view string) link { return link{view: view}.With("at", v.Here.Get("at")) }

// ToJob links to a job at the same moment.
func (v *visit) ToJob(id int64) link { return v.To("job").With("id", strconv.FormatInt(id, 10)) }

// Afresh links to the first page of the same view, with the usual time limit.
func (v *visit) Afresh() link { return v.Here.Without("from", "until", "wait") }

// Patient links to the same view without a time limit.
func (v *visit) Patient() link { return v.Here.With("wait", "1") }

var errSlow = errors.New("this takes a long read of the history")

// briefly runs a read that may have to scan. Unless the visitor has chosen to
// wait, it gives up after limit and returns errSlow.
func (v *visit) briefly(ctx context.Context, limit time.Duration, read func(context.Context) error) error {
	if v.Here.Get("wait") != "" {
		return read(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := read(ctx)
	if err != nil && ctx.Err() != nil {
		return errSlow
	}
	return err
}

// stats counts the jobs at the moment shown.
func (v *visit) stats(ctx context.Context) (stats queue.Stats, err error) {
	if !v.Past {
		return v.present, v.Slider.stepFrom(ctx, v, v.present.Seq)
	}
	err = v.briefly(ctx, v.scanLimit, func(ctx context.Context) (err error) {
		stats, err = v.source.Stats(ctx)
		return err
	})
	if err != nil {
		return stats, err
	}
	return stats, v.Slider.stepFrom(ctx, v, stats.Seq)
}

// Action links to a change that leads back to this page.
func (v *visit) Action(name string) link { return link{view: name}.With("back", v.Here.String()) }
