package jsonvalue

import (
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// maxCheckDepth is far past [MaxDepth]. encoding/json has no limit of its own, so a
// long linked list would overflow its stack, which ends the process.
const maxCheckDepth = 10_000

var (
	errCycleOrTooDeep = fmt.Errorf("it holds a cycle, or is %w", ErrTooDeep)
	errNotUTF8        = errors.New("a string in it is not valid UTF-8; use []byte for binary data")
)

// A checker walks a value to find what encoding/json would lose or crash on.
type checker struct {
	strings bool // check strings too, which takes a walk of the whole value
}

// check takes the usual untyped values without reflection, which would allocate.
func (c checker) check(v any, depth int) error {
	if depth > maxCheckDepth {
		return errCycleOrTooDeep
	}
	switch v := v.(type) {
	case nil, float64, int, bool:
		return nil
	case string:
		return c.checkString(v)
	case []any:
		for _, item := range v {
			if err := c.check(item, depth+1); err != nil {
				return err
			}
		}
		return nil
	case map[string]any:
		for key, item := range v {
			if err := c.checkString(key); err != nil {
				return err
			}
			if err := c.check(item, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return c.checkValue(reflect.ValueOf(v), depth, false)
}

// checkValue takes inlined for an embedded struct, which need not add a field to the outer one.
func (c checker) checkValue(v reflect.Value, depth int, inlined bool) error {
	if !v.IsValid() {
		return nil
	}
	info := infoOf(v.Type())
	switch {
	case !info.needsCheck && !c.strings, info.marshals, info.marshalsByPointer && v.CanAddr():
		return nil
	case info.opaque && !inlined:
		return opaqueError(v.Type())
	case depth > maxCheckDepth:
		return errCycleOrTooDeep
	}
	switch v.Kind() {
	case reflect.String:
		return c.checkString(v.String())
	case reflect.Interface:
		return c.check(v.Interface(), depth+1)
	case reflect.Pointer:
		return c.checkValue(v.Elem(), depth+1, inlined)
	case reflect.Struct:
		return c.checkFields(v, info.fields, depth+1)
	case reflect.Slice, reflect.Array, reflect.Map:
		return c.checkEntries(v, depth+1)
	}
	return nil
}

func (c checker) checkFields(v reflect.Value, fields []field, depth int) error {
	for _, f := range fields {
		value := v.Field(f.index)
		if value.IsZero() { // It has nothing to lose, like an exported mutex.
			continue
		}
		if err := c.checkValue(value, depth, f.inlined); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) checkEntries(v reflect.Value, depth int) error {
	for key, value := range v.Seq2() {
		if key.Kind() == reflect.String {
			if err := c.checkValue(key, depth, false); err != nil {
				return err
			}
		}
		if err := c.checkValue(value, depth, false); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) checkString(s string) error {
	if c.strings && !utf8.ValidString(s) {
		return errNotUTF8
	}
	return nil
}
