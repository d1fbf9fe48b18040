package sqlexport

import "errors"

// Test for these with [errors.Is]. After each of them the file holds what it held.
var (
	// ErrNotExport means that something other than an export is at the path.
	ErrNotExport = errors.New("it is not a rewindq export")
	// ErrBusy means that another [Export] or [Follow] is writing the file.
	ErrBusy = errors.New("another export is writing or following it")
	// ErrOtherQueue means that [Follow] was given the export of another queue.
	ErrOtherQueue = errors.New("it is the export of another queue")
	// ErrDiverged means that [Follow] was given a file with events that the queue
	// does not have, as happens when the queue is restored from a backup.
	ErrDiverged = errors.New("it has diverged from the queue")
)
