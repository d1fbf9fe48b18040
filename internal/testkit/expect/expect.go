// Package expect holds the checks that tests make most often.
package expect

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strings"
)

// A T is a [testing.TB], or what a property test has in its place.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatal(args ...any)
}

// OK ends the test at an error.
func OK(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal compares deeply, and shows no more than the start of a long value.
func Equal[V any](t T, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.1000s\nwant %.1000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// Contains expects each of the parts in text.
func Contains(t T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.4000q does not contain %q", text, part)
		}
	}
}

// Lacks expects none of the parts in text.
func Lacks(t T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%.4000q contains %q", text, part)
		}
	}
}

// Says expects an error of any kind whose text has the given parts.
func Says(t T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("got no error, want one with %q", parts)
	} else {
		Contains(t, err.Error(), parts...)
	}
}

// Fails expects an error that matches kind, and whose text has the given parts.
func Fails(t T, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %v with %q", err, kind, parts)
	} else if err != nil {
		Contains(t, err.Error(), parts...)
	}
}

// Must returns the value of a step that sets a test up, and panics at its error.
func Must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrorOf drops the value that comes with an error.
func ErrorOf[V any](_ V, err error) error { return err }

// All collects a sequence, and ends the test at an error in it.
func All[V any](t T, items iter.Seq2[V, error]) (all []V) {
	t.Helper()
	for item, err := range items {
		OK(t, err)
		all = append(all, item)
	}
	return all
}

// JSON decodes text, or ends the test.
func JSON[V any](t T, text string) (value V) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(fmt.Sprintf("%v in %.2000q", err, text))
	}
	return value
}
