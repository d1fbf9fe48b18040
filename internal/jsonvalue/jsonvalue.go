// Package jsonvalue encodes values as JSON without changing what they say.
package jsonvalue

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"sync"
	"unicode/utf8"
)

type encoder struct {
	out  bytes.Buffer
	json *json.Encoder
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.json = json.NewEncoder(&e.out)
	e.json.SetEscapeHTML(false)
	return e
}}

// Encode is [json.Marshal], except that raw JSON inside v keeps every byte apart
// from white space.
func Encode(v any) (json.RawMessage, error) {
	e := encoders.Get().(*encoder)
	e.out.Reset()
	if err := e.json.Encode(v); err != nil {
		return nil, err
	}
	text := bytes.Clone(e.out.Bytes()[:e.out.Len()-1]) // The encoder ends a value with a newline.
	encoders.Put(e)
	return text, nil
}

// EncodeExact is [Encode] for a user's value. It refuses a string that is not
// UTF-8, whose bytes encoding/json would silently replace.
func EncodeExact(v any) (json.RawMessage, error) {
	if outruns(v, deepestWalk) {
		return nil, fmt.Errorf("it holds a cycle, or is %w", ErrTooDeep)
	}
	text, err := Encode(v)
	if IsTooDeep(err) {
		return nil, fmt.Errorf("it is %w", ErrTooDeep)
	}
	if marshalErr, ok := errors.AsType[*json.MarshalerError](err); ok {
		return nil, marshalErr.Err
	}
	replaced := bytes.Contains(text, []byte(`\ufffd`)) || bytes.Contains(text, []byte("\ufffd"))
	if replaced && holdsInvalidString(reflect.ValueOf(v)) {
		return nil, errors.New("a string in it is not valid UTF-8; use []byte for binary data")
	}
	return text, err
}

// holdsInvalidString visits only what the encoder visited, so it meets no cycle.
func holdsInvalidString(v reflect.Value) bool {
	if !v.IsValid() || encodesItself(v.Type()) || v.CanAddr() && encodesItself(v.Addr().Type()) {
		return false
	}
	if v.Kind() == reflect.String {
		return !utf8.ValidString(v.String())
	}
	for part := range parts(v) {
		if holdsInvalidString(part) {
			return true
		}
	}
	return false
}

// parts yields what the encoder finds directly inside v.
func parts(v reflect.Value) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			yield(v.Elem())
		case reflect.Struct:
			for field, value := range v.Fields() {
				if isEncoded(field) && !yield(value) {
					return
				}
			}
		case reflect.Slice, reflect.Array, reflect.Map:
			for key, value := range v.Seq2() {
				if !yield(key) || !yield(value) {
					return
				}
			}
		}
	}
}

func isEncoded(field reflect.StructField) bool {
	return (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-"
}

func encodesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// NilIfNull returns nil for JSON's null, and any other value as it is.
func NilIfNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}
