//go:build linux

package process_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

const (
	// patience is how long anything may take before it counts as stuck.
	patience = 90 * time.Second
	// recoveryBound allows for a busy machine, and is still well under a lease.
	// The aim is one second, and the tests log what they measure.
	recoveryBound = 20 * time.Second
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for begun, pause := time.Now(), time.Millisecond; !holds(); pause = min(pause+pause/4, 50*time.Millisecond) {
		if time.Since(begun) > patience {
			t.Fatalf("waited %s in vain until %s", patience, what)
		}
		time.Sleep(pause)
	}
}

var check, expectMention = expect.OK, expect.Contains

func noError[V any](value V, err error) func(*testing.T) V {
	return func(t *testing.T) V {
		t.Helper()
		check(t, err)
		return value
	}
}

func decode[V any](t *testing.T, text string) (value V) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func expectEqual[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectPrompt(t *testing.T, what string, took time.Duration) {
	t.Helper()
	t.Logf("%s after %s", what, took.Round(time.Millisecond))
	if took > recoveryBound {
		t.Errorf("%s only after %s", what, took)
	}
}

// seeded fixes a test's choices. The system's scheduling still differs from run to run.
func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	seed := *seedFlag
	if seed == 0 {
		seed = rand.Uint64()
	}
	t.Logf("-seed %d", seed)
	return rand.New(rand.NewPCG(seed, 0))
}
