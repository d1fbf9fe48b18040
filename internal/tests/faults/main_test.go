//go:build linux

package faults_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestMain(m *testing.M) {
	if encoded, isChild := os.LookupEnv(partVariable); isChild {
		play(encoded)
	}
	m.Run()
}

// patience only turns a hang into a failure.
const patience = time.Minute

var check = expect.OK

func fails(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("%s: the error is %v, want %v", what, err, want)
	}
}

func errorOf[V any](_ V, err error) error { return err }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
