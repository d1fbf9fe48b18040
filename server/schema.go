package server

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// A schema is the part of JSON Schema that the API needs.
type schema struct {
	Ref         string             `json:"$ref,omitzero"`
	Type        string             `json:"type,omitzero"`
	Format      string             `json:"format,omitzero"`
	Description string             `json:"description,omitzero"`
	Enum        []string           `json:"enum,omitzero"`
	Minimum     int64              `json:"minimum,omitzero"`
	Maximum     int64              `json:"maximum,omitzero"`
	OneOf       []*schema          `json:"oneOf,omitzero"`
	Items       *schema            `json:"items,omitzero"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Values      *schema            `json:"additionalProperties,omitzero"`
	needs
}

func typed(name string) *schema { return &schema{Type: name} }

func oneOfWords[T ~string](words []T) *schema {
	s := typed("string")
	for _, word := range words {
		s.Enum = append(s.Enum, string(word))
	}
	return s
}

var (
	timeSchema = &schema{Type: "string", Format: "date-time"}
	anyValue   = &schema{Description: "Any JSON value."}
)

// leaves are the types whose JSON does not follow from their Go kind.
var leaves = map[reflect.Type]*schema{
	reflect.TypeFor[time.Time]():       timeSchema,
	reflect.TypeFor[json.RawMessage](): anyValue,
	reflect.TypeFor[jsontext.Value]():  anyValue,
	reflect.TypeFor[queue.Seconds]():   {Type: "number", Description: "Seconds."},
	reflect.TypeFor[queue.State]():     oneOfWords(queue.States()),
	reflect.TypeFor[queue.Kind]():      oneOfWords(queue.Kinds()),
	reflect.TypeFor[queue.Cause]():     oneOfWords(eventlog.Causes()),
}

// wholeSpecs are the types whose Spec is that of a stored job, and so has its defaults filled in.
var wholeSpecs = []reflect.Type{reflect.TypeFor[queue.Job](), reflect.TypeFor[backend.Claim](), reflect.TypeFor[queue.ScheduleStatus]()}

// components derives schemas from Go types, for replies or for requests, and holds those of structs by name.
type components struct {
	named map[string]*schema
	// replies is set for requests, and holds the names that replies have taken.
	replies map[string]*schema
}

const refPrefix = "#/components/schemas/"

func (c components) of(t reflect.Type) *schema {
	if leaf := leaves[t]; leaf != nil {
		return leaf
	}
	switch t.Kind() {
	case reflect.Pointer:
		return c.of(t.Elem())
	case reflect.Bool:
		return typed("boolean")
	case reflect.String:
		return typed("string")
	case reflect.Int, reflect.Int64:
		return &schema{Type: "integer", Format: "int64"}
	case reflect.Float64:
		return typed("number")
	case reflect.Map:
		return &schema{Type: "object", Values: c.of(t.Elem())}
	case reflect.Slice, reflect.Array:
		array := &schema{Type: "array", Items: c.of(t.Elem())}
		if t == reflect.TypeFor[oneOrMany[rules.NewJob]]() || t == reflect.TypeFor[oneOrMany[queue.Job]]() {
			return &schema{OneOf: []*schema{array.Items, array}}
		}
		return array
	case reflect.Struct:
		return &schema{Ref: refPrefix + c.addStruct(t)}
	}
	panic("server: no JSON Schema for " + t.String())
}

// addStruct describes t once, and returns its name.
func (c components) addStruct(t reflect.Type) string {
	name := nameOf(t)
	if c.replies[name] != nil {
		name += "Input" // A request may leave out what a reply always has.
	}
	if c.named[name] == nil {
		s := &schema{Type: "object", Properties: map[string]*schema{}}
		c.named[name] = s
		c.addFields(s, t)
		if c.replies != nil {
			s.needs = requestNeeds[t]
		}
	}
	return name
}

func nameOf(t reflect.Type) string {
	name, _, _ := strings.Cut(strings.ToUpper(t.Name()[:1])+t.Name()[1:], "[") // without type arguments
	if reflect.PointerTo(t).Implements(reflect.TypeFor[backend.Call]()) {
		return name + "Call" // A call can have the name of its reply.
	}
	return name
}

func (c components) addFields(s *schema, t reflect.Type) {
	if t == reflect.TypeFor[queue.Change]() { // See its MarshalJSON.
		t = reflect.TypeFor[projection.ChangeJSON]()
	}
	for field := range t.Fields() {
		switch name, omit, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "":
			c.addFields(s, field.Type)
		case field.IsExported() && name != "-":
			s.Properties[name] = c.of(field.Type)
			if omit == "" {
				s.Required = append(s.Required, name)
			}
		}
	}
	if slices.Contains(wholeSpecs, t) {
		s.Required = append(s.Required, "task", "queue", "payload", "max_attempts")
	}
	if t == reflect.TypeFor[queue.Job]() { // See its MarshalJSON.
		s.Required = append(s.Required, "priority", "key")
		nullable := &schema{OneOf: []*schema{timeSchema, typed("null")}}
		s.Properties["started_at"], s.Properties["finished_at"] = nullable, nullable
	}
}
