package props_test

import (
	"bytes"
	"encoding/json"

	"github.com/rewindq/rewindq/queue"
)

// A schema is one of a few, whose meaning the model knows by heart.
type schema string

const (
	noSchema    schema = ""
	onlyObjects schema = `{"type":"object"}`
	noMangoes   schema = `{"properties":{"word":{"not":{"const":"mango"}}}}`
)

func (s schema) admits(payload json.RawMessage) bool {
	switch s {
	case onlyObjects:
		return payload[0] == '{'
	case noMangoes:
		return !bytes.Contains(payload, []byte(`"word":"mango"`))
	}
	return true
}

func (m *model) setSchema(task string, s schema) {
	if m.schemas[task] != s {
		m.schemas[task], m.notices = s, append(m.notices, notice{queue.EventSchemaSet, task})
	}
}
