package dashboard

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// The last two are what a datetime-local field sends. They are read as UTC.
var momentLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"}

// locate reads a point in the history, given as a time or as the number of an event up to head.
func locate(ctx context.Context, q *queue.Queue, text string, head int64) (queue.Point, time.Time, error) {
	for _, layout := range momentLayouts {
		if t, err := time.Parse(layout, text); err == nil && t.Year() >= 1970 {
			return queue.AtTime(t), t.UTC(), nil
		}
	}
	seq, err := strconv.ParseInt(text, 10, 64)
	if err != nil || seq < 1 || seq > head {
		return queue.Point{}, time.Time{}, fmt.Errorf(
			"%w: at is %.40q; give a time such as 2027-01-02T15:04:05Z, or the number of an event up to %d", queue.ErrInvalid, text, head)
	}
	t, err := eventTime(ctx, q, seq)
	return queue.AtSeq(seq), t, err
}

// eventTime is the time of the first event kept from seq on, or zero if there is none.
func eventTime(ctx context.Context, q *queue.Queue, seq int64) (time.Time, error) {
	for event, err := range q.Events(ctx, seq, queue.Kept()) {
		return event.Time, err
	}
	return time.Time{}, nil
}

// seenAt counts the changes of a job that had happened at a point, or all if that is nil.
func seenAt(point *queue.Point, history []queue.Change) int {
	n := len(history)
	for point != nil && n > 0 && isAfter(history[n-1].Event, *point) {
		n--
	}
	if n > 0 && history[n-1].Job.State == queue.Failed { // Inside a command, which counts whole or not at all.
		n--
	}
	return n
}

func isAfter(event queue.Event, point queue.Point) bool {
	if point.Time.IsZero() {
		return event.Seq > point.Seq
	}
	return event.Time.After(point.Time)
}
