package jsonvalue

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// MaxDepth is how deep a stored value may be nested.
const MaxDepth = 200

// ErrTooDeep completes a sentence that begins like "the payload is".
var ErrTooDeep = fmt.Errorf("nested too deep; the limit is %d levels", MaxDepth)

// IsTooDeep reports whether a JSON library gave up at its own limit, which is far
// past ours. Neither of them has a sentinel for that.
func IsTooDeep(err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth")
}

// deepestWalk is far past [MaxDepth], and far from where the encoder would overflow
// the stack, which ends the process.
const deepestWalk = 10_000

// outruns reports whether the encoder would go more than steps deep into v.
func outruns(v any, steps int) bool {
	switch v := v.(type) { // Decoded JSON needs no reflection.
	case nil, string, float64, int, bool:
		return false
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return steps == 0 || outruns(item, steps-1) })
	case map[string]any:
		for _, item := range v {
			if steps == 0 || outruns(item, steps-1) {
				return true
			}
		}
		return false
	}
	return valueOutruns(reflect.ValueOf(v), steps)
}

func valueOutruns(v reflect.Value, steps int) bool {
	if !v.IsValid() || !canNest(v.Type()) || v.CanAddr() && encodesItself(reflect.PointerTo(v.Type())) {
		return false
	}
	if steps == 0 {
		return true
	}
	if v.Kind() == reflect.Interface && v.CanInterface() {
		return outruns(v.Interface(), steps-1)
	}
	for part := range parts(v) {
		if valueOutruns(part, steps-1) {
			return true
		}
	}
	return false
}

var nestingTypes sync.Map // of reflect.Type to bool

// canNest reports whether t sets no bound on the depth of its values.
func canNest(t reflect.Type) bool {
	known, ok := nestingTypes.Load(t)
	if !ok {
		known, _ = nestingTypes.LoadOrStore(t, nests(t, nil))
	}
	return known.(bool)
}

func nests(t reflect.Type, outer []reflect.Type) bool {
	switch {
	case encodesItself(t):
		return false
	case t.Kind() == reflect.Interface || slices.Contains(outer, t):
		return true
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return nests(t.Elem(), append(outer, t))
	case reflect.Struct:
		for field := range t.Fields() {
			if isEncoded(field) && nests(field.Type, append(outer, t)) {
				return true
			}
		}
	}
	return false
}
