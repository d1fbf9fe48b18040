package payloads

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/rewindq/rewindq/queue"
)

// ReadSchema returns the JSON Schema that a file holds, unless any queue would refuse it.
func ReadSchema(file io.Reader) (json.RawMessage, error) {
	r := newReader(file, func(json.RawMessage) error { return nil })
	if !r.more() && r.text.failure() == nil {
		return nil, errors.New("it is empty")
	}
	if err := r.readValue(); err != nil {
		return nil, err
	}
	if r.more() {
		return nil, atLine(r.text.line, errors.New("there is more after the schema"))
	}
	return r.Payloads[0], errors.Join(r.text.failure(), queue.CheckSchema(r.Payloads[0]))
}
