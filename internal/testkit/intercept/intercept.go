// Package intercept helps tests to bring faults into the steps of an event log.
package intercept

import "github.com/rewindq/rewindq/internal/store"

// Commits wraps the steps that a caller's answer waits for, and leaves the rest alone.
func Commits(wrap func(commit func() error) error) store.Interceptor {
	return func(step store.Step, do func() error) error {
		if step == store.WriteFile || step == store.WriteTail {
			return wrap(do)
		}
		return do()
	}
}
