package limits

import (
	"time"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/projection"
)

// MaxParents bounds the jobs that one job waits for.
const MaxParents = 100_000

// CheckBatchSize refuses a batch that has grown past its limits.
func CheckBatchSize(jobs, payloadBytes int) error {
	if jobs > MaxBatchJobs {
		return errs.Invalid("one batch holds at most %d jobs; split it", MaxBatchJobs)
	}
	if payloadBytes > MaxBatchBytes {
		return errs.Invalid("one batch holds at most %d MiB of payloads, headers and parent ids; split it", MaxBatchBytes>>20)
	}
	return nil
}

// InBatch says which of n jobs, counting from 0, an error is about.
func InBatch(err error, i, n int) error {
	if err == nil || n == 1 {
		return err
	}
	return &projection.EntryError{Index: i, Of: n, Err: err}
}

// Notes past these bounds are dropped.
const (
	MaxNotes     = 1000     // of one attempt, steps aside
	MaxSteps     = 10_000   // of one job
	MaxStepBytes = 64 << 20 // of all step values of one job; its worker keeps to this
)

// LongestPer bounds the window of a rate.
const LongestPer = 366 * 24 * time.Hour

// RequestMemory is how long a request id is remembered, at least.
const RequestMemory = 10 * time.Minute
