// Package limits holds the limits of a request, and the checks against them.
package limits

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/jsonvalue"
)

// Past one of these limits a request is refused whole.
const (
	MaxValueBytes   = 512 << 10 // of a payload or a result
	MaxValueDepth   = jsonvalue.MaxDepth
	MaxNameBytes    = 255
	MaxHeaders      = 32
	MaxHeaderBytes  = 8 << 10 // of all names and values of one job
	MaxBatchJobs    = 1_000_000
	MaxBatchBytes   = 256 << 20
	MostMaxAttempts = 1_000_000_000
)

// Times are stored as nanoseconds since 1970 in 64 bits.
var (
	earliest = time.Unix(0, 0).UTC()
	Latest   = time.Date(2262, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// CheckName refuses a name that a table, a log line or a terminal could not show.
func CheckName(what, name string) error {
	switch {
	case name == "":
		return errs.Invalid("the %s is empty", what)
	case len(name) > MaxNameBytes:
		return errs.Invalid("the %s is %d bytes long; the limit is %d", what, len(name), MaxNameBytes)
	case !utf8.ValidString(name):
		return errs.Invalid("the %s %q is not valid UTF-8", what, name)
	case strings.ContainsFunc(name, unicode.IsControl):
		return errs.Invalid("the %s %q holds a control character", what, name)
	}
	return nil
}

// CheckValue refuses well-formed JSON that is too large, too deep or not UTF-8.
func CheckValue(what string, value json.RawMessage) error {
	switch {
	case len(value) > MaxValueBytes:
		return errs.Invalid("the %s is %d bytes of JSON; the limit is %d KiB. Store it elsewhere and pass a reference",
			what, len(value), MaxValueBytes>>10)
	case !utf8.Valid(value):
		return errs.Invalid("the %s is not valid UTF-8", what)
	case tooDeep(value):
		return errs.Invalid("the %s is %v", what, jsonvalue.ErrTooDeep)
	}
	return nil
}

func tooDeep(value []byte) bool {
	if len(value) <= 2*MaxValueDepth || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= MaxValueDepth {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(value) && depth <= MaxValueDepth; i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > MaxValueDepth
}

// CheckTime refuses a time that cannot be stored.
func CheckTime(what string, t time.Time) error {
	if t.Before(earliest) || !t.Before(Latest) {
		return errs.Invalid("the %s is %s; it must be in the years %d to %d",
			what, t.UTC().Format(time.RFC3339), earliest.Year(), Latest.Year()-1)
	}
	return nil
}

// CheckPriority refuses a priority that does not fit in 32 bits.
func CheckPriority(priority int) error {
	if priority < math.MinInt32 || priority > math.MaxInt32 {
		return errs.Invalid("the priority is %d; it must be from %d to %d", priority, math.MinInt32, math.MaxInt32)
	}
	return nil
}

// CheckMaxAttempts refuses a number of attempts that is out of range.
func CheckMaxAttempts(n int) error {
	if n < 1 || n > MostMaxAttempts {
		return errs.Invalid("max attempts is %d; it must be from 1 to %d", n, MostMaxAttempts)
	}
	return nil
}

// HeaderBytes is what headers count towards [MaxHeaderBytes].
func HeaderBytes(headers map[string]string) (size int) {
	for name, value := range headers {
		size += len(name) + len(value)
	}
	return size
}

// CheckHeaders refuses headers that are too many, too large or not plain text.
func CheckHeaders(headers map[string]string) error {
	if len(headers) == 0 {
		return nil
	}
	if size := HeaderBytes(headers); len(headers) > MaxHeaders || size > MaxHeaderBytes {
		return errs.Invalid("the job has %d headers of %d bytes; the limits are %d and %d KiB", len(headers), size, MaxHeaders, MaxHeaderBytes>>10)
	}
	for name, value := range headers {
		if err := CheckName("header name", name); err != nil {
			return err
		}
		if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return errs.Invalid("the value of header %q is not UTF-8 without control characters", name)
		}
	}
	return nil
}
