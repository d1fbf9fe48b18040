package expect

import (
	"fmt"
	"time"
)

// HangAfter only turns a hang into a failure. No test depends on being quick.
const HangAfter = 3 * time.Minute

// Eventually polls until a condition holds.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	Within(t, HangAfter, what, holds)
}

// Within is [Eventually] for a condition that would come true by itself, for the wrong reason, after limit.
func Within(t T, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !holds(); pause = min(pause+pause/4, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(fmt.Sprintf("waited %s in vain until %s", limit, what))
		}
		time.Sleep(pause)
	}
}

// Receive waits for a value.
func Receive[V any](t T, from <-chan V) (value V) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(HangAfter):
		t.Fatal("nothing arrived")
	}
	return value
}
