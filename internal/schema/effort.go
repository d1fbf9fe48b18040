package schema

import (
	"errors"
	"reflect"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The validator remembers nothing. If two branches of a schema refer to the same part,
// as in the usual schema of a tree, its steps double with each level of a payload.
const (
	baseSteps    = 100_000
	stepsPerByte = 10
)

var errEffort = errors.New(`checking it takes too many steps, because branches of the schema refer to the same parts; tell them apart with "if"`)

// An effort counts the steps of one check at a time.
type effort struct {
	mu   sync.Mutex
	left int
}

// meter has each part of root count its steps. It returns nil if none refers to another.
func meter(root *jsonschema.Schema) *effort {
	parts := map[*jsonschema.Schema]bool{}
	findParts(reflect.ValueOf(root), parts)
	e, refers := new(effort), false
	for part := range parts {
		refers = refers || part.Ref != nil || part.RecursiveRef != nil || part.DynamicRef != nil
	}
	if !refers {
		return nil
	}
	for part := range parts {
		part.Extensions = append(part.Extensions, e)
	}
	return e
}

func findParts(v reflect.Value, parts map[*jsonschema.Schema]bool) {
	if part, ok := reflect.TypeAssert[*jsonschema.Schema](v); ok {
		if part == nil || parts[part] || !strings.HasPrefix(part.Location, location) {
			return
		}
		parts[part] = true
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			findParts(v.Elem(), parts)
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			findParts(item, parts)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				findParts(value, parts)
			}
		}
	}
}

// Validate implements [jsonschema.SchemaExt]. Only a panic can stop the validator.
func (e *effort) Validate(*jsonschema.ValidatorContext, any) {
	e.left--
	if e.left < 0 {
		panic(errEffort)
	}
}

// validate checks a value that took size bytes of JSON.
func (s *Schema) validate(value any, size int) (err error) {
	if e := s.effort; e != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.left = baseSteps + stepsPerByte*size
		defer func() {
			if e.left < 0 && recover() != nil {
				err = errEffort
			}
		}()
	}
	return faults(s.compiled.Validate(value))
}
