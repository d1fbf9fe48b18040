package redact

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
)

// Mask stands in for a secret.
const Mask = "[REDACTED]"

// Value returns what a text log may show of a value. Its names are its attribute's
// key and those of the groups around it. A map, struct or slice with a secret
// inside becomes a string in the form of %+v.
func Value(names []string, value slog.Value) slog.Value {
	value = value.Resolve()
	v := reflect.ValueOf(value.Any())
	if slices.ContainsFunc(names, func(name string) bool { return isSecret(name, v) }) {
		return slog.StringValue(Mask)
	}
	if value.Kind() != slog.KindAny {
		return value
	}
	var p printer
	p.print(v, 0)
	if !p.changed {
		return value
	}
	return slog.StringValue(p.out.String())
}

// maxDepth ends a cycle.
const maxDepth = 10

// A printer formats a value as %+v does, but masks secrets. Like %+v it follows only
// the outermost pointer, since what others lead to may be in use by another goroutine.
type printer struct {
	out     strings.Builder
	changed bool // %+v would show something that out does not
}

func (p *printer) print(v reflect.Value, depth int) {
	v = concrete(v)
	switch {
	case depth > maxDepth:
		p.replace("…")
	case !v.IsValid(), v.Kind() == reflect.Pointer && v.IsNil():
		p.out.WriteString("<nil>")
	case v.CanInterface() && p.printSpecial(v.Interface(), depth):
	case v.Kind() == reflect.Pointer && depth == 0:
		p.out.WriteString("&")
		p.print(v.Elem(), 1)
	case v.Kind() == reflect.Pointer:
		fmt.Fprintf(&p.out, "%#x", v.Pointer())
	case v.Kind() == reflect.Struct:
		p.printList("{", v.NumField(), "}", func(i int) {
			field := v.Type().Field(i)
			jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			p.printEntry(v.Field(i), depth, field.Name, jsonName)
		})
	case v.Kind() == reflect.Map:
		p.printMap(v, depth)
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem().Kind() != reflect.Uint8:
		p.printList("[", v.Len(), "]", func(i int) { p.print(v.Index(i), depth+1) })
	default:
		fmt.Fprintf(&p.out, "%+v", v)
	}
}

// printSpecial prints a value whose type has a form of its own, and reports whether it was one.
func (p *printer) printSpecial(value any, depth int) bool {
	switch value := value.(type) {
	case slog.Attr:
		p.printEntry(reflect.ValueOf(value.Value.Resolve().Any()), depth, value.Key)
	case slog.LogValuer:
		p.changed = true
		p.print(reflect.ValueOf(slog.AnyValue(value).Resolve().Any()), depth+1)
	case json.RawMessage:
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.UseNumber()
		var decoded any
		if decoder.Decode(&decoded) != nil {
			return false
		}
		p.print(reflect.ValueOf(decoded), depth)
	case error, fmt.Stringer, fmt.Formatter:
		fmt.Fprintf(&p.out, "%+v", value)
	case encoding.TextMarshaler:
		return depth == 0 // There, slog uses its text.
	default:
		return false
	}
	return true
}

func (p *printer) printMap(m reflect.Value, depth int) {
	type entry struct {
		name  string
		value reflect.Value
	}
	var entries []entry
	for key, value := range m.Seq2() {
		entries = append(entries, entry{fmt.Sprint(key), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	p.printList("map[", len(entries), "]", func(i int) { p.printEntry(entries[i].value, depth, entries[i].name) })
}

func (p *printer) printList(start string, n int, end string, printItem func(i int)) {
	p.out.WriteString(start)
	for i := range n {
		if i > 0 {
			p.out.WriteString(" ")
		}
		printItem(i)
	}
	p.out.WriteString(end)
}

// printEntry prints v under the first of its names.
func (p *printer) printEntry(v reflect.Value, depth int, names ...string) {
	p.out.WriteString(names[0] + ":")
	if slices.ContainsFunc(names, func(name string) bool { return isSecret(name, concrete(v)) }) {
		p.replace(Mask)
		return
	}
	p.print(v, depth+1)
}

func (p *printer) replace(text string) {
	p.out.WriteString(text)
	p.changed = true
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}
