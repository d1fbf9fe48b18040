package parse

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/rewindq/rewindq/queue"
)

var durationForm = regexp.MustCompile(`^(?:(\d*\.?\d+)d)?((?:\d*\.?\d+(?:h|m|s|ms|us|µs|ns))*|0)$`)

// Duration reads what [time.ParseDuration] does, and days of 24 hours before
// that, but nothing negative.
func Duration(text string) (time.Duration, error) {
	if strings.HasPrefix(text, "-") {
		return 0, errors.New("a duration cannot be negative")
	}
	parts := durationForm.FindStringSubmatch(text)
	if parts == nil || text == "" {
		return 0, errors.New("a duration reads like 90s, 1h30m or 7d")
	}
	daysAsHours, daysErr := time.ParseDuration("0" + parts[1] + "h")
	rest, restErr := time.ParseDuration(cmp.Or(parts[2], "0"))
	if daysErr != nil || restErr != nil || daysAsHours > (math.MaxInt64-rest)/24 {
		return 0, errors.New("a duration must be under 292 years")
	}
	return 24*daysAsHours + rest, nil
}

// Backoff reads BASE or BASE,LIMIT.
func Backoff(text string) (queue.Option, error) {
	waits, err := List(Duration)(text)
	switch {
	case err != nil:
		return nil, err
	case len(waits) == 1:
		return queue.Backoff(waits[0], max(waits[0], queue.DefaultBackoffLimit)), nil
	case len(waits) == 2:
		return queue.Backoff(waits[0], waits[1]), nil
	}
	return nil, errors.New("a backoff is BASE or BASE,LIMIT, like 5s or 5s,10m")
}

var (
	errTime = errors.New(`a time reads like 2027-01-02T15:04:05Z, "2027-01-02 15:04" (local), "10m ago", "in 2h" or now`)

	// Each takes a fraction after its seconds, and Time lets a space stand for the T.
	layouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}
)

// A Clock is the present, in the zone that local times are in.
type Clock time.Time

// Time reads a time that is absolute, or relative to the present.
func (c Clock) Time(text string) (time.Time, error) {
	now := time.Time(c)
	if text == "now" {
		return now, nil
	}
	if span, ok := strings.CutSuffix(text, " ago"); ok {
		d, err := Duration(span)
		return now.Add(-d), err
	}
	if span, ok := strings.CutPrefix(text, "in "); ok {
		d, err := Duration(span)
		return now.Add(d), err
	}
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range layouts {
		// The zero time would be taken for no time at all.
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil && !t.IsZero() {
			// Go moves a time that the clocks skip, in some zones to before it.
			if asWritten, _ := time.Parse(layout, text); layout != time.DateOnly && asWritten.Format(time.DateTime) != t.Format(time.DateTime) {
				return time.Time{}, errors.New("local clocks skip that time; give another, or add its offset, as in 2027-03-14T02:30-05:00")
			}
			return t, nil
		}
	}
	return time.Time{}, errTime
}

// Since is [Clock.Time], with a bare duration meaning so long ago.
func (c Clock) Since(text string) (time.Time, error) {
	if _, err := Duration(text); err == nil {
		text += " ago"
	}
	return c.Time(text)
}

// Point reads an event's sequence number or a time.
func (c Clock) Point(text string) (queue.Point, error) {
	if seq, err := Seq(text); err == nil {
		return queue.AtSeq(seq), nil
	}
	t, err := c.Time(text)
	if err != nil {
		return queue.Point{}, fmt.Errorf("it must be an event's sequence number or a time; %w", err)
	}
	return queue.AtTime(t), nil
}
