package dashboard

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/rewindq/rewindq/queue"
)

const sliderColumns = 120

// A slider spans the history that can be shown.
type slider struct {
	Start, End     time.Time
	Pruned         bool
	Activity       chart
	Earlier, Later string // the neighbouring points, as values of the at parameter
}

// newSlider returns nil if nothing has happened yet.
func newSlider(ctx context.Context, q *queue.Queue, present queue.Stats, now time.Time) (*slider, error) {
	start, err := eventTime(ctx, q, present.Horizon)
	if err != nil || start.IsZero() {
		return nil, err
	}
	// A browser counts milliseconds. Rounding down would fall short of the horizon.
	s := &slider{Start: start.Add(time.Millisecond - 1).Truncate(time.Millisecond), End: now, Pruned: present.Horizon > 0}
	from := start.Truncate(time.Second)
	span := max(now.Sub(from), time.Second)
	unit := time.Second
	if span > time.Hour { // Work that comes each minute would beat against any other step.
		unit = time.Minute
	}
	step := (span / sliderColumns).Truncate(unit) + unit
	activity, err := q.Activity(ctx, from, step, int(span/step)+1)
	s.Activity = newChart(activity, step, func(a queue.Activity) reading {
		return reading{bar: a.Succeeded + a.Failed, part: a.Failed, line: a.Enqueued}
	})
	return s, err
}

// stepFrom finds the commands before and after the one that ends with event seq.
func (s *slider) stepFrom(ctx context.Context, v *visit, seq int64) error {
	if s == nil {
		return nil
	}
	if seq > max(v.present.Horizon, 1) {
		s.Earlier = strconv.FormatInt(seq-1, 10)
	}
	if seq >= v.present.Seq {
		return nil
	}
	// A number would be rounded down to seq again if the next command has several events.
	next, err := eventTime(ctx, v.q, seq+1)
	s.Later = stamp(next)
	return err
}

// stepAlong finds the changes of a job before and after the first n.
func (s *slider) stepAlong(history []queue.Change, n int) {
	if s == nil {
		return
	}
	for _, change := range slices.Backward(history[:n]) {
		if change.Time.Before(history[n-1].Time) {
			s.Earlier = stamp(change.Time)
			break
		}
	}
	if n < len(history) {
		s.Later = stamp(history[n].Time)
	}
}
