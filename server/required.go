package server

import (
	"reflect"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/projection"
)

// needs are the fields that an object must have, as JSON Schema states them.
type needs struct {
	Required          []string            `json:"required,omitzero"`
	DependentRequired map[string][]string `json:"dependentRequired,omitzero"`
	If                *schema             `json:"if,omitzero"`
	Then              *needs              `json:"then,omitzero"`
}

func fields(names ...string) needs { return needs{Required: names} }

// requestNeeds lists the fields without which the server refuses a request; any other may
// be left out. That follows from a call's checks, not from its type. A test holds the two together.
var requestNeeds = map[reflect.Type]needs{
	reflect.TypeFor[backend.Activity]():       fields("step_seconds", "steps"),
	reflect.TypeFor[backend.Cancel]():         fields("id"),
	reflect.TypeFor[backend.Exchange]():       fields("worker"),
	reflect.TypeFor[backend.Explain]():        fields("id"),
	reflect.TypeFor[backend.Get]():            fields("id"),
	reflect.TypeFor[backend.History]():        fields("id"),
	reflect.TypeFor[backend.Prune]():          fields("older_than_seconds"),
	reflect.TypeFor[backend.RemoveSchedule](): fields("name"),
	reflect.TypeFor[backend.Retry]():          fields("id"),
	reflect.TypeFor[backend.SetPaused]():      fields("queue"),
	reflect.TypeFor[backend.SetSchedule]():    fields("name", "cron", "job"),
	reflect.TypeFor[backend.SetSchema]():      fields("task"),
	reflect.TypeFor[projection.WorkerInfo]():  fields("id", "name"),
	reflect.TypeFor[rules.NewJob]():           fields("task"),
	reflect.TypeFor[rules.Report]():           fields("outcome"),
	reflect.TypeFor[wire.BatchCall]():         fields("call", "request"),

	reflect.TypeFor[eventlog.Backoff](): {DependentRequired: map[string][]string{"base_seconds": {"limit_seconds"}}},
	reflect.TypeFor[backend.SetLimit](): {
		Required:          []string{"queue"},
		DependentRequired: map[string][]string{"rate": {"per_seconds"}, "per_seconds": {"rate"}},
	},
	reflect.TypeFor[rules.Note](): {
		Required: []string{"number", "note"},
		If:       &schema{Properties: map[string]*schema{"note": oneOfWords([]eventlog.NoteKind{eventlog.NoteStep})}},
		Then:     new(fields("text", "value")),
	},
}
