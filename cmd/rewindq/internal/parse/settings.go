package parse

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/queue"
)

// Name reads a name that a queue would accept. what is what an error calls it.
func Name(what string) func(string) (string, error) {
	return func(text string) (string, error) { return text, limits.CheckName(what, text) }
}

// A Frequency is so many times in a span.
type Frequency struct {
	Times int
	Per   time.Duration
}

// Rate reads N/DURATION, where a bare unit stands for one of it.
func Rate(text string) (Frequency, error) {
	count, span, _ := strings.Cut(text, "/")
	if slices.Contains([]string{"ms", "s", "m", "h", "d"}, span) {
		span = "1" + span
	}
	times, timesErr := Int(count)
	per, perErr := Duration(span)
	switch {
	case timesErr != nil || perErr != nil:
		return Frequency{}, errors.New("a rate reads like 10/s, 100/m or 5/10s")
	case per <= 0:
		return Frequency{}, errors.New("a rate's period must be above zero")
	case times < 1:
		return Frequency{}, errors.New("a rate must be at least 1; to let no job start, pause the queue")
	}
	return Frequency{times, per}, queue.Limit{Rate: times, Per: per}.Check()
}

// Retention reads a duration, or "off" as 0.
func Retention(text string) (time.Duration, error) {
	if text == "off" {
		return 0, nil
	}
	// 0 would read as "keep nothing", and means the opposite to the queue.
	if keep, err := Duration(text); err == nil && keep > 0 {
		return keep, nil
	}
	return 0, errors.New("it must be off, or a duration above zero like 12h or 30d")
}

// Cron turns an interval, with or without "@every", into the queue's form, which
// knows no days. It leaves any other text for the queue to judge.
func Cron(text string) string {
	if interval, err := Duration(strings.TrimPrefix(text, "@every ")); err == nil {
		return queue.Every(interval)
	}
	return text
}
