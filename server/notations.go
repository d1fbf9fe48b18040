package server

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A notation is a way to write a T in a URL.
type notation[T any] struct {
	schema *schema
	parse  func(string) (T, error)
}

// Each error completes a sentence that begins with the parameter's name.
var (
	asText = notation[string]{typed("string"), func(text string) (string, error) {
		if text == "" {
			return "", errors.New("cannot be empty")
		}
		return text, nil
	}}

	// The queue refuses a state that it does not know.
	asState = notation[queue.State]{oneOfWords(queue.States()), func(text string) (queue.State, error) {
		text, err := asText.parse(text)
		return queue.State(text), err
	}}

	asSwitch = notation[bool]{typed("boolean"), func(text string) (bool, error) {
		if text != "" && text != "true" && text != "false" {
			return false, errors.New("must be true or false")
		}
		return text != "false", nil
	}}

	asTime = notation[time.Time]{timeSchema, func(text string) (time.Time, error) {
		t, err := time.Parse(time.RFC3339, text)
		if err != nil || t.IsZero() { // The zero time would be taken for no time at all.
			return t, errors.New("must be a time like 2027-01-02T15:04:05Z, with any + written as %2B")
		}
		return t, nil
	}}

	asPoint = notation[*queue.Point]{typed("string"), func(text string) (*queue.Point, error) {
		if seq, err := strconv.ParseInt(text, 10, 64); err == nil && seq >= 0 {
			return new(queue.AtSeq(seq)), nil
		}
		t, err := asTime.parse(text)
		if err != nil {
			return nil, fmt.Errorf("%w, or an event's sequence number", err)
		}
		return new(queue.AtTime(t)), nil
	}}

	asWait = notation[time.Duration]{typed("string"), func(text string) (time.Duration, error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 || d > longestWait {
			return 0, fmt.Errorf("must be a duration like 30s, or a number of seconds, up to %s", longestWait)
		}
		return d, nil
	}}

	asPageSize = notation[int]{&schema{Type: "integer", Minimum: 1, Maximum: maxPageJobs}, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > maxPageJobs {
			return 0, fmt.Errorf("must be a whole number from 1 to %d", maxPageJobs)
		}
		return n, nil
	}}
)

func asAtLeast(least int64) notation[int64] {
	return notation[int64]{&schema{Type: "integer", Format: "int64", Minimum: least}, func(text string) (int64, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < least {
			return 0, fmt.Errorf("must be a whole number from %d", least)
		}
		return n, nil
	}}
}
