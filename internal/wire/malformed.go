package wire

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/jsonvalue"
)

// An unknownField is the place of a field that a request cannot have.
type unknownField jsontext.Pointer

func (f unknownField) Error() string { return fmt.Sprintf("unknown field %.100q", string(f)) }
func (f unknownField) Unwrap() error { return errs.ErrInvalid }

// malformed words a decoder's error in terms of JSON, for a sender who knows no Go.
func malformed(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case jsonvalue.IsTooDeep(syntax.Err):
			return errs.Invalid("a value is %v", jsonvalue.ErrTooDeep)
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errs.Invalid("the request is not valid JSON: it ends too early")
		}
		return errs.Invalid("the request is not valid JSON: %.200v, at byte %d", syntax.Err, syntax.ByteOffset+1)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return errs.Invalid("the request is not valid JSON: %.200v", err)
	}
	place := "the request"
	if semantic.JSONPointer != "" {
		place = fmt.Sprintf("the field %.100q", semantic.JSONPointer)
	}
	if refusal, ok := errors.AsType[*errs.Refusal](err); ok {
		return errs.Invalid("%v (at %s)", refusal, place)
	}
	if errors.Is(err, json.ErrUnknownName) {
		return unknownField(semantic.JSONPointer)
	}
	return errs.Invalid("%s must be %s", place, notationOf(semantic.GoType))
}

func notationOf(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[time.Time]():
		return `a time like "2027-01-02T15:04:05Z"`
	case reflect.TypeFor[eventlog.Seconds]():
		return "a number of seconds, within 292 years"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return notationOf(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a whole number that fits 64 bits"
}
