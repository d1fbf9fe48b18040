package settings

import (
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/schema"
)

// Schemas holds the tasks' compiled schemas. It never changes, so callers can check
// their payloads against it without holding the writer up.
type Schemas struct {
	byTask map[string]func() (*schema.Schema, error)
}

// Schemas returns the current schemas.
func (s *Settings) Schemas() *Schemas { return s.schemas }

// setSchema removes the task's schema if text is empty. It holds the schedules that do not fit.
func (s *Settings) setSchema(task string, text json.RawMessage) {
	byTask := maps.Collect(maps.All(s.schemas.byTask))
	if len(text) == 0 {
		delete(s.SchemaTexts, task)
		delete(byTask, task)
	} else {
		s.SchemaTexts[task] = text
		byTask[task] = sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(text) })
	}
	s.schemas = &Schemas{byTask}
	s.nextTick = time.Time{}
	for _, schedule := range s.Schedules {
		if schedule.Spec.Task != task {
			continue
		}
		schedule.held = ""
		if err := s.schemas.Check(task, schedule.Spec.Payload); err != nil {
			schedule.held = err.Error()
		}
	}
}

// Check refuses a payload that does not fit its task's schema.
func (s *Schemas) Check(task string, payload json.RawMessage) error {
	compile := s.byTask[task]
	if compile == nil {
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
