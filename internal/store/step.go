package store

// A Step is one change to the disk.
type Step string

// The steps. Only a move runs beside others.
const (
	WriteFile Step = "commit to the file"
	StartTail Step = "start the tail"
	WriteTail Step = "commit to the tail"
	MoveTail  Step = "move the tail"
	EndTail   Step = "empty the tail"
	WriteBulk Step = "commit a copy or a replay"
)

// An Interceptor stands between a log and a step, which it may fail, delay or skip.
type Interceptor func(step Step, do func() error) error

// Proceed is the [Interceptor] that changes nothing.
func Proceed(_ Step, do func() error) error { return do() }
