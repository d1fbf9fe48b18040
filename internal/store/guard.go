package store

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/rewindq/rewindq/internal/errs"
)

// An abort carries an error to [guard] from where it cannot be returned.
type abort struct{ error }

func abortOn(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// guard runs f, which reads a mapped file, and turns a panic into an error. Only a
// fault in reading the file is damage. Any other panic is a bug, and keeps its stack.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.error
		default:
			err = panicError(cause)
		}
	}()
	return f()
}

// panicError must be called while the stack is unwinding.
func panicError(cause any) error {
	// A disk that fails, or a file that is cut while it is open, shows as a memory fault.
	_, memoryFault := cause.(interface{ Addr() uintptr })
	if memoryFault || parsesPages(panickingFunction()) {
		return fmt.Errorf("%w: a page cannot be read: %v", errs.ErrDamaged, cause)
	}
	return fmt.Errorf("rewindq has a bug; please report it with this stack. panic: %v\n\n%s", cause, debug.Stack())
}

// parsesPages reports whether the function of that name can panic on a bad page.
func parsesPages(function string) bool {
	return strings.HasPrefix(function, "go.etcd.io/bbolt") || strings.Contains(function, "bolt.Page.")
}

// panickingFunction names the first function outside the standard library below the panic.
func panickingFunction() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	belowPanic := false
	for {
		frame, more := frames.Next()
		host, _, hasPath := strings.Cut(frame.Function, "/")
		if belowPanic && hasPath && strings.Contains(host, ".") || !more {
			return frame.Function
		}
		belowPanic = belowPanic || frame.Function == "runtime.gopanic"
	}
}
