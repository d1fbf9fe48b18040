// Package schema checks payloads against a JSON Schema.
package schema

import (
	"bytes"
	"errors"
	"fmt"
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
func Compile(text []byte) (_ *Schema, err error) {
	defer survive(&err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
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
	return &Schema{compiled}, nil
}

// Check returns an error that names the fields at fault, or nil.
func (s *Schema) Check(payload []byte) (err error) {
	defer survive(&err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(payload))
	if err == nil {
		err = s.compiled.Validate(value)
	}
	return faults(err)
}

// survive catches the validator's panic at a number such as 1e9999999.
func survive(err *error) {
	if recover() != nil {
		*err = errors.New("it cannot be checked; it may hold a number that is too large")
	}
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
