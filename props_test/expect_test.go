package props_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"time"
)

// anyText stands for the parts of an error's text whose wording is not promised.
const anyText = "…"

// patience only turns a hang into a failure: no passing run waits for it.
const patience = 15 * time.Second

// fail keeps the random folder out of the message: rapid shrinks only a failure that repeats.
func (m *machine) fail(format string, args ...any) {
	m.t.Helper()
	m.t.Fatal(strings.ReplaceAll(fmt.Sprintf(format, args...), m.dir, "DIR"))
}

func (m *machine) must(what string, err error) {
	m.t.Helper()
	m.expectError(what, err, nil)
}

func (m *machine) expectError(what string, got, want error) {
	m.t.Helper()
	if !errors.Is(got, want) {
		m.fail("%s: the error is %v, want %v", what, got, want)
	}
}

func expect[T any](m *machine, what string, got, want T) {
	m.t.Helper()
	if !reflect.DeepEqual(got, want) {
		m.fail("%s%s", what, difference(reflect.ValueOf(got), reflect.ValueOf(want)))
	}
}

// difference names the first part in which two unequal values differ.
func difference(got, want reflect.Value) string {
	differ := func(a, b reflect.Value) bool { return !reflect.DeepEqual(a.Interface(), b.Interface()) }
	switch got.Interface().(type) {
	case time.Time, json.RawMessage:
		return fmt.Sprintf(" is %s, want %s", got, want)
	}
	switch got.Kind() {
	case reflect.Struct:
		for i := range got.NumField() {
			if differ(got.Field(i), want.Field(i)) {
				return "." + got.Type().Field(i).Name + difference(got.Field(i), want.Field(i))
			}
		}
	case reflect.Slice:
		for i := range min(got.Len(), want.Len()) {
			if differ(got.Index(i), want.Index(i)) {
				return fmt.Sprintf("[%d]%s", i, difference(got.Index(i), want.Index(i)))
			}
		}
		return fmt.Sprintf(" has %d items, want %d", got.Len(), want.Len())
	}
	return fmt.Sprintf(" is %+v, want %+v", got, want)
}

// fitted returns pattern if text fits it, and text if not, so that == compares them.
func fitted(text, pattern string) string {
	parts := strings.Split(pattern, anyText)
	rest, fits := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 || text == "" {
		return text
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, after, found := strings.Cut(rest, part)
		rest, fits = after, fits && found
	}
	if fits && strings.HasSuffix(rest, parts[len(parts)-1]) {
		return pattern
	}
	return text
}

func await[T any](m *machine, what string, from <-chan T) (value T) {
	m.t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		m.fail("still waiting for %s after %s", what, patience)
	}
	return value
}

func collect[T any](items iter.Seq2[T, error]) (all []T, err error) {
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
