// Package expect holds the checks that tests make most often.
package expect

import (
	"errors"
	"fmt"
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

// Fails expects an error that matches kind, and whose text has the given parts.
func Fails(t T, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %v with %q", err, kind, parts)
	} else if err != nil {
		Contains(t, err.Error(), parts...)
	}
}
