package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// An Explanation says, in sentences for people, why a job is in its state and what would move it.
type Explanation struct {
	ID       int64     `json:"id"`
	Task     string    `json:"task"`
	State    State     `json:"state"`
	Findings []Finding `json:"findings"`
}

// A Finding is one reason why a job is where it is.
type Finding struct {
	Code string `json:"code"` // for programs, such as "not_due"; the sentences may change
	Why  string `json:"why"`
	Next string `json:"next,omitzero"` // what would move the job
}

// An ErrorGroup is the failed attempts of one task whose errors differ only in ids and numbers.
// A status, an exit status or the code of an error is not such a number: it makes a group of its own.
type ErrorGroup struct {
	Task    string         `json:"task"`
	Cause   eventlog.Cause `json:"cause"`
	Message string         `json:"message"` // with ids and numbers masked
	Count   int64          `json:"count"`   // failed attempts
	Dead    int64          `json:"dead"`    // those of them that were their job's last

	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	FirstSeq int64     `json:"first_seq"`

	SampleJob   int64  `json:"sample_job"`   // the latest to die so or, if none has, to fail so
	SampleError string `json:"sample_error"` // its error, not masked, and shortened
}
