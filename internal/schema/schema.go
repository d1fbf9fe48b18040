// Package schema checks payloads against a JSON Schema.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Schema is safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
}

const location = "rewindq:///schema"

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
	if err := faults(compiled.Validate(nil)); err != nil && strings.Contains(err.Error(), "reference cycle") {
		return nil, err
	}
	return &Schema{compiled}, nil
}

// Check returns an error that names the fields at fault, or nil.
func (s *Schema) Check(payload []byte) error {
	value, err := decode(payload)
	if err == nil {
		err = s.compiled.Validate(value)
	}
	return faults(err)
}

// decode refuses a number such as 1e999999, which the validator would spell out in full.
func decode(text []byte) (any, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil && outsized(value) {
		return nil, errors.New("it holds a number that is too long or too large to check")
	}
	return value, err
}

func outsized(value any) bool {
	switch v := value.(type) {
	case json.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(string(v)), "e")
		return len(v) > 1000 || len(strings.TrimLeft(exponent, "+-0")) > 3
	case []any:
		return slices.ContainsFunc(v, outsized)
	case map[string]any:
		for _, item := range v {
			if outsized(item) {
				return true
			}
		}
	}
	return false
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
