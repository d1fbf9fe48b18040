package settings

import (
	"encoding/json"
	"sync"

	"github.com/tidwall/btree"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/schema"
)

// Schemas holds the tasks' compiled schemas. It never changes, so callers can check
// their payloads against it without holding the writer up.
type Schemas struct {
	byTask compilers
}

// compilers is a tree because a copy of one shares its nodes.
type compilers = btree.Map[string, func() (*schema.Schema, error)]

// Schemas returns the current schemas.
func (s *Settings) Schemas() *Schemas { return s.schemas }

// setSchema removes the task's schema if text is empty. It holds the schedules that do not fit.
func (s *Settings) setSchema(task string, text json.RawMessage) {
	if len(text) == 0 {
		delete(s.SchemaTexts, task)
		s.compilers.Delete(task)
	} else {
		s.SchemaTexts[task] = text
		s.compilers.Set(task, sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(text) }))
	}
	s.schemas = &Schemas{*s.compilers.Copy()}
	s.holdMisfits(task)
}

// Check refuses a payload that does not fit its task's schema.
func (s *Schemas) Check(task string, payload json.RawMessage) error {
	compile, found := s.byTask.Get(task)
	if !found {
		return nil
	}
	compiled, err := compile()
	if err == nil {
		err = compiled.Check(payload)
	}
	if err != nil {
		return errs.Invalid("the payload does not fit the schema of task %q: %s", task, limits.CleanText(err.Error(), 2000))
	}
	return nil
}
