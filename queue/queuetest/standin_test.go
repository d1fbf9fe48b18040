package queuetest_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
)

// An exampleT stands in for the test that an Example lacks. It collects errors, and
// its end prints them.
type exampleT struct {
	testing.TB
	dir      string
	cleanups []func()
	errors   []string
}

func newExampleT() (_ *exampleT, end func()) {
	t := &exampleT{}
	return t, func() {
		for _, text := range t.end() {
			fmt.Println(text)
		}
	}
}

func (t *exampleT) end() (errors []string) {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
	return t.errors
}

func (t *exampleT) Helper()                  {}
func (t *exampleT) Context() context.Context { return context.Background() }
func (t *exampleT) Output() io.Writer        { return io.Discard }
func (t *exampleT) Cleanup(f func())         { t.cleanups = append(t.cleanups, f) }
func (t *exampleT) Fatal(args ...any)        { panic(fmt.Sprint(args...)) }

func (t *exampleT) Errorf(format string, args ...any) {
	t.errors = append(t.errors, fmt.Sprintf(format, args...))
}

func (t *exampleT) TempDir() string {
	dir, err := os.MkdirTemp("", "rewindq") //nolint:usetesting // This is the TempDir that the linter asks for.
	if err != nil {
		t.Fatal(err)
	}
	t.dir = dir
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
