// Package jsonvalue encodes and decodes JSON values without changing what they say.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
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

// EncodeExact is [Encode] for a user's value. It refuses what encoding/json would
// silently lose: a string that is not UTF-8, and a struct with no encoded field.
func EncodeExact(v any) (json.RawMessage, error) {
	if v != nil {
		info := infoOf(reflect.TypeOf(v))
		err := info.err
		if err == nil && info.needsCheck {
			err = checker{}.check(v, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	text, err := Encode(v)
	if IsTooDeep(err) {
		return nil, fmt.Errorf("it is %w", ErrTooDeep)
	}
	if marshalErr, ok := errors.AsType[*json.MarshalerError](err); ok {
		return nil, marshalErr.Err
	}
	if bytes.Contains(text, []byte(`\ufffd`)) || bytes.Contains(text, []byte("\ufffd")) {
		if err := (checker{strings: true}).check(v, 0); err != nil {
			return nil, err
		}
	}
	return text, err
}

// NilIfNull returns nil for JSON's null, and any other value as it is.
func NilIfNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}

// MaxDepth is how deep a stored value may be nested.
const MaxDepth = 200

// ErrTooDeep completes a sentence that begins like "the payload is".
var ErrTooDeep = fmt.Errorf("nested too deep; the limit is %d levels", MaxDepth)

// IsTooDeep reports whether a JSON library gave up at its own limit, which is far
// past ours. Neither of them has a sentinel for that.
func IsTooDeep(err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth")
}

// Verbatim lets any payload pass byte for byte, even with repeated keys or half a surrogate pair.
var Verbatim = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

var sorted = jsonv2.JoinOptions(Verbatim, jsonv2.Deterministic(true))

// EncodeOwn is a faster [Encode] for this module's types, which suit the rules of encoding/json/v2.
func EncodeOwn(v any) ([]byte, error) { return jsonv2.Marshal(v, sorted) }

// DecodeOwn is a faster [Decode] for this module's types. It must not get a user's
// type: it reads some struct tags differently from encoding/json.
func DecodeOwn(text []byte, into any) error { return jsonv2.Unmarshal(text, into, lenient) }

var lenient = jsonv1.DefaultOptionsV1()
