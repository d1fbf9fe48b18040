package sqlexport

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A row holds the arguments of a statement: each a string, an int64 or nil.
type row = []any

// otherKeys marshals as an event does, without the keys that have columns:
// a field hides the embedded one of its name.
type otherKeys struct {
	queue.Event
	Seq  bool `json:"seq,omitempty"`
	Time bool `json:"time,omitempty"`
	Kind bool `json:"kind,omitempty"`
	Job  bool `json:"job,omitempty"`
}

// An eventEncoder makes the rows of events, reusing its memory.
type eventEncoder struct {
	keys otherKeys
	data bytes.Buffer
}

func (c *eventEncoder) row(e *queue.Event) (row, error) {
	c.keys.Event = *e
	c.data.Reset()
	encoder := json.NewEncoder(&c.data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&c.keys); err != nil {
		return nil, err
	}
	data := bytes.TrimSuffix(c.data.Bytes(), []byte("\n"))
	return row{e.Seq, timeText(e.Time), string(e.Kind), orNull(e.Job), string(data)}, nil
}

// timeText has a fixed width, so it sorts, and compares with SQLite's own times.
// It edits RFC 3339, which package time writes much faster than other layouts.
func timeText(t time.Time) string {
	text := t.UTC().AppendFormat(make([]byte, 0, 32), time.RFC3339)
	seconds := len(time.DateTime)
	// The leading 1 keeps the zeros of the microseconds, and makes room for the point.
	text = strconv.AppendInt(text[:seconds], 1e6+int64(t.Nanosecond()/1e3), 10)
	text[len(time.DateOnly)], text[seconds] = ' ', '.'
	return string(text)
}

func timeOrNull(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return timeText(t)
}

func orNull[T string | int64](value T) any {
	var unset T
	if value == unset {
		return nil
	}
	return value
}
