package projection

import (
	"bytes"
	"encoding/json"
	"maps"
	"sync"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/schema"
)

// Schemas holds the tasks' schemas. It never changes, so callers can check their
// payloads against it without holding the writer up.
type Schemas struct {
	texts    map[string]json.RawMessage
	compiled map[string]func() (*schema.Schema, error)
}

// with returns a copy in which a task has the given schema, or none if that is empty.
func (s *Schemas) with(task string, text json.RawMessage) *Schemas {
	next := &Schemas{map[string]json.RawMessage{}, map[string]func() (*schema.Schema, error){}}
	maps.Copy(next.texts, s.texts)
	maps.Copy(next.compiled, s.compiled)
	if len(text) == 0 {
		delete(next.texts, task)
		delete(next.compiled, task)
		return next
	}
	next.texts[task] = text
	next.compiled[task] = sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(text) })
	return next
}

// Texts returns a copy of the schemas, by task.
func (s *Schemas) Texts() map[string]json.RawMessage {
	texts := map[string]json.RawMessage{}
	for task, text := range s.texts {
		texts[task] = bytes.Clone(text)
	}
	return texts
}

// Check refuses a batch in which a payload does not fit its task's schema.
func (s *Schemas) Check(jobs []NewJob) error {
	for i := 0; i < len(jobs) && len(s.compiled) > 0; i++ {
		if err := s.check(jobs[i].Task, jobs[i].payload()); err != nil {
			return InBatch(err, i, len(jobs))
		}
	}
	return nil
}

func (s *Schemas) check(task string, payload json.RawMessage) error {
	compile := s.compiled[task]
	if compile == nil {
		return nil
	}
	compiled, err := compile()
	if err == nil {
		err = compiled.Check(payload)
	}
	if err != nil {
		return Invalid("the payload does not fit the schema of task %q: %s", task, CleanText(err.Error(), 2000))
	}
	return nil
}

// Schemas returns the current schemas.
func (l *Live) Schemas() *Schemas { return l.schemas }

// CheckSchema refuses a schema that is too large or broken. An empty one is none.
func CheckSchema(text json.RawMessage) error {
	if err := CheckValue("schema", text); err != nil || len(text) == 0 {
		return err
	}
	if _, err := schema.Compile(text); err != nil {
		return Invalid("the schema is broken: %s", CleanText(err.Error(), 2000))
	}
	return nil
}

// SetSchema sets a task's schema, which has passed [CheckSchema]. Jobs that exist
// are not checked. A schedule whose payload no longer fits is held until it does.
func (d *Decider) SetSchema(task string, text json.RawMessage) {
	if bytes.Equal(d.schemas.texts[task], text) {
		return
	}
	d.emit(nil, &eventlog.Event{Kind: eventlog.SchemaSet, Task: task, Schema: text})
}
