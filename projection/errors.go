package projection

import "fmt"

// An EntryError says which job of a batch of several got the batch refused.
type EntryError struct {
	Index int // from 0
	Of    int
	Err   error
}

func (e *EntryError) Error() string { return fmt.Sprintf("entry %d of %d: %v", e.Index+1, e.Of, e.Err) }

func (e *EntryError) Unwrap() error { return e.Err }
