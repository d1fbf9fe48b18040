package parse

import (
	"cmp"
	"errors"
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
