// Package schema checks payloads against a JSON Schema.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Schema is safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
	effort   *effort // nil if it needs no bound
}

const (
	location = "rewindq:///schema"
	// maxParts bounds a compilation, whose time grows with the square of the parts.
	maxParts = 10_000
)

// noLoader keeps a schema from making us read a file or a URL.
type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a schema can refer only to its own parts")
}

// Compile reads a schema. Its formats, such as "email", are checked and not just noted.
func Compile(text []byte) (*Schema, error) {
	document, err := decode(text)
	if err != nil {
		return nil, err
	}
	if parts := count(document, couldBeSchema); parts > maxParts {
		return nil, fmt.Errorf("it holds %d objects and booleans; the limit is %d", parts, maxParts)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = invalid.Err
	}
	if err != nil {
		return nil, faults(err)
	}
	// The validator meets a loop of references only when it is used.
	s := &Schema{compiled, meter(compiled)}
	if err := s.validate(nil, 0); errors.Is(err, errEffort) || err != nil && strings.Contains(err.Error(), "reference cycle") {
		return nil, err
	}
	return s, nil
}

// count is the number of values that match, at any depth.
func count(value any, matches func(any) bool) (n int) {
	if matches(value) {
		n++
	}
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			n += count(item, matches)
		}
	case map[string]any:
		for _, item := range v {
			n += count(item, matches)
		}
	}
	return n
}

func couldBeSchema(value any) bool {
	_, isObject := value.(map[string]any)
	_, isBool := value.(bool)
	return isObject || isBool
}

// Check returns an error that names the fields at fault, or nil.
func (s *Schema) Check(payload []byte) error {
	value, err := decode(payload)
	if err != nil {
		return err
	}
	return s.validate(value, len(payload))
}

// decode refuses a number such as 1e999999, which the validator would spell out in full.
func decode(text []byte) (any, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil && count(value, isOutsized) > 0 {
		return nil, errors.New("it holds a number that is too long or too large to check")
	}
	return value, err
}

func isOutsized(value any) bool {
	number, _ := value.(json.Number)
	_, exponent, _ := strings.Cut(strings.ToLower(string(number)), "e")
	return len(number) > 1000 || len(strings.TrimLeft(exponent, "+-0")) > 3
}

// faults puts the first few of a validation's innermost causes on one line.
func faults(err error) error {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	const most = 5
	var found []string
	var collect func(*jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 && len(found) < most {
			found = append(found, fmt.Sprintf("%.300s", strings.TrimPrefix(e.Error(), "at '': ")))
		}
		for _, cause := range e.Causes {
			collect(cause)
		}
	}
	collect(root)
	return errors.New(strings.Join(found, "; "))
}
