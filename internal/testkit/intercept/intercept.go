// Package intercept helps tests to bring faults into the steps of an event log.
package intercept

import "github.com/rewindq/rewindq/eventlog"

// Commits wraps the steps that a caller's answer waits for, and leaves the rest alone.
func Commits(wrap func(commit func() error) error) eventlog.Interceptor {
	return func(step eventlog.Step, do func() error) error {
		if step == eventlog.WriteFile || step == eventlog.WriteTail {
			return wrap(do)
		}
		return do()
	}
}
