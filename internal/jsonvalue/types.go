package jsonvalue

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A typeInfo holds what this package needs to know about a user's type.
type typeInfo struct {
	marshals          bool // it has a MarshalJSON or MarshalText method
	marshalsByPointer bool // a pointer to it has one
	unmarshals        bool // a pointer to it has an UnmarshalJSON or UnmarshalText method
	opaque            bool // it is a struct with fields, none of which is encoded
	holdsInterface    bool
	needsCheck        bool    // a value can hold an opaque struct, or be of any depth
	fields            []field // those of a struct that encoding/json looks at
	err               error   // of CheckType
}

type field struct {
	index   int
	inlined bool // an embedded struct, whose fields count as those of the outer one
}

var typeInfos sync.Map // of reflect.Type to *typeInfo

func infoOf(t reflect.Type) *typeInfo {
	if known, ok := typeInfos.Load(t); ok {
		return known.(*typeInfo)
	}
	info := &typeInfo{
		marshals:          marshals(t),
		marshalsByPointer: marshals(reflect.PointerTo(t)),
		unmarshals:        unmarshals(reflect.PointerTo(t)),
		opaque:            isOpaque(t),
		fields:            fieldsOf(t),
		err:               checkElements(t),
	}
	visitTypes(t, map[reflect.Type]bool{}, func(inner reflect.Type, recursive bool) {
		isInterface := inner.Kind() == reflect.Interface
		info.holdsInterface = info.holdsInterface || isInterface
		info.needsCheck = info.needsCheck || isInterface || recursive || isOpaque(inner)
	})
	typeInfos.Store(t, info)
	return info
}

// CheckType refuses a struct type that has fields, none of which is encoded, and
// any pointer, slice, array or map type that leads to one.
func CheckType(t reflect.Type) error { return infoOf(t).err }

func checkElements(t reflect.Type) error {
	for seen := map[reflect.Type]bool{}; !seen[t]; t = t.Elem() {
		seen[t] = true
		pointer := reflect.PointerTo(t)
		switch {
		case marshals(pointer) || unmarshals(pointer):
			return nil
		case isOpaque(t):
			return opaqueError(t)
		case !hasElements(t):
			return nil
		}
	}
	return nil
}

func opaqueError(t reflect.Type) error {
	if marshals(reflect.PointerTo(t)) {
		return fmt.Errorf("%s would be stored as {}, because only a pointer to it has its marshaler; use *%[1]s", t)
	}
	return fmt.Errorf("encoding/json skips every field of %s, so its data would be lost; "+
		"export the fields, each under its own JSON name, or give the type MarshalJSON and UnmarshalJSON methods", t)
}

// isOpaque asks encoding/json itself, which also drops fields whose names conflict.
func isOpaque(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.Size() > 0 && !marshals(t) && zeroIsEmptyObject(t) && !omitsFields(t, nil)
}

func zeroIsEmptyObject(t reflect.Type) bool {
	defer func() { _ = recover() }() // If a field's marshaler panics at a zero value, that field is encoded.
	text, _ := json.Marshal(reflect.Zero(t).Interface())
	return string(text) == "{}"
}

// omitsFields reports whether struct t has a field that is left out only while it is empty.
func omitsFields(t reflect.Type, outer []reflect.Type) bool {
	if slices.Contains(outer, t) {
		return false
	}
	return slices.ContainsFunc(fieldsOf(t), func(f field) bool {
		declared := t.Field(f.index)
		if !f.inlined {
			return strings.Contains(declared.Tag.Get("json"), ",omit")
		}
		inner := withoutPointer(declared.Type)
		return inner != declared.Type && !zeroIsEmptyObject(inner) || omitsFields(inner, append(outer, t))
	})
}

func fieldsOf(t reflect.Type) (fields []field) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		embedsStruct := f.Anonymous && withoutPointer(f.Type).Kind() == reflect.Struct
		if tag != "-" && (f.IsExported() || embedsStruct) {
			fields = append(fields, field{index: f.Index[0], inlined: embedsStruct && name == ""})
		}
	}
	return fields
}

// visitTypes calls visit for t and for the types of its elements and fields, at any depth.
// open has each type that was met, and is true for those that contain t.
func visitTypes(t reflect.Type, open map[reflect.Type]bool, visit func(t reflect.Type, recursive bool)) {
	recursive, met := open[t]
	visit(t, recursive)
	if met || marshals(t) && unmarshals(reflect.PointerTo(withoutPointer(t))) {
		return
	}
	open[t] = true
	if hasElements(t) {
		visitTypes(t.Elem(), open, visit)
	}
	for _, f := range fieldsOf(t) {
		visitTypes(t.Field(f.index).Type, open, visit)
	}
	open[t] = false
}

func hasElements(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, t.Kind())
}

func withoutPointer(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func marshals(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func unmarshals(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Unmarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
