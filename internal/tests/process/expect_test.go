//go:build linux

package process_test

import (
	"math/rand/v2"
	"testing"
	"time"
)

// recoveryBound allows for a busy machine, and is still well under a lease.
// The aim is one second, and the tests log what they measure.
const recoveryBound = 20 * time.Second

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
