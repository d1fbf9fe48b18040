package wire

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
)

const (
	// smallBody cannot grow past about 100 MiB, whatever it holds, and so is decoded the quick way.
	smallBody = 1 << 20
	// maxPartBytes bounds one payload or name, or one call of a batch, with the white space before it.
	maxPartBytes = 16 << 20
	maxEntries   = limits.MaxBatchJobs // of one array or object
)

// A Decoder reads one request, and refuses a field that it does not know.
//
// Three bytes of JSON can ask for a job that takes hundreds in memory. So a large
// request is checked as it arrives, and refused as soon as it is past a limit.
type Decoder struct {
	large bool
	// exchange is set for a worker's call, whose errors and log lines are never refused.
	exchange       bool
	body           meter
	length         int64
	release        func()
	jobs, jobBytes int
}

// Decode fills into from the request's body, or returns [errs.ErrInvalid].
func (d *Decoder) Decode(into any) error {
	var start bytes.Buffer
	start.Grow(int(min(d.length, smallBody)) + bytes.MinRead)
	if _, err := start.ReadFrom(io.LimitReader(&d.body, smallBody)); err != nil {
		return err
	}
	if start.Len() == 0 {
		return nil
	}
	if start.Len() < smallBody {
		return d.decodeText(start.Bytes(), into)
	}
	d.large = true
	err := json.UnmarshalRead(io.MultiReader(&start, &d.body), into, d.checkingOptions())
	if d.body.failure != nil {
		return d.body.failure
	}
	return malformed(err)
}

func (d *Decoder) decodeText(text []byte, into any) error {
	options := strict
	if d.large || !utf8.Valid(text) || bytes.Contains(text, []byte(`\ud`)) || bytes.Contains(text, []byte(`\uD`)) {
		options = d.checkingOptions()
	}
	return malformed(json.Unmarshal(text, into, options))
}

func (d *Decoder) checkingOptions() json.Options {
	return json.JoinOptions(strict, json.WithUnmarshalers(json.UnmarshalFromFunc(d.visit)))
}

// visit comes before each value. [errors.ErrUnsupported] has it decoded as usual.
func (d *Decoder) visit(text *jsontext.Decoder, into any) error {
	d.body.inPart, d.body.unbounded = 0, false
	if jobs, ok := into.(*[]rules.NewJob); ok && text.PeekKind() == '[' {
		return d.jobList(text, jobs)
	}
	if job, ok := into.(*rules.NewJob); ok {
		return d.job(text, job)
	}
	if _, entries := text.StackIndex(text.StackDepth()); entries >= maxEntries {
		return tooManyEntries(text.StackPointer().Parent().LastToken())
	}
	if into, ok := into.(*string); ok {
		d.body.unbounded = d.exchange
		if text.PeekKind() == '"' {
			return d.text(text, into)
		}
	}
	return errors.ErrUnsupported
}

func tooManyEntries(field string) error {
	switch field {
	case "after", "after_entries":
		return errs.Invalid("the job has too many parents; the limit is %d", limits.MaxParents)
	case "headers":
		return errs.Invalid("the job has too many headers; the limit is %d", limits.MaxHeaders)
	}
	return errs.Invalid("an array holds at most %d entries; split the request", maxEntries)
}

// jobList grows the list in a few large steps. Those of append would leave four times its size as garbage.
func (d *Decoder) jobList(text *jsontext.Decoder, into *[]rules.NewJob) error {
	if _, err := text.ReadToken(); err != nil {
		return err
	}
	jobs := make([]rules.NewJob, 0, 1)
	for text.PeekKind() != ']' {
		if len(jobs) == cap(jobs) {
			// The last place is for the job that gets the batch refused.
			jobs = append(make([]rules.NewJob, 0, min(4*len(jobs), limits.MaxBatchJobs+1)), jobs...)
		}
		jobs = jobs[:len(jobs)+1]
		if err := json.UnmarshalDecode(text, &jobs[len(jobs)-1]); err != nil {
			return err
		}
	}
	*into = jobs
	if len(jobs) < cap(jobs)*3/4 {
		*into = slices.Clone(jobs)
	}
	_, err := text.ReadToken()
	return err
}

func (d *Decoder) job(text *jsontext.Decoder, job *rules.NewJob) error {
	d.jobs++
	if err := limits.CheckBatchSize(d.jobs, d.jobBytes); err != nil {
		return err
	}
	type unvisited rules.NewJob
	if err := json.UnmarshalDecode(text, (*unvisited)(job)); err != nil {
		return err
	}
	d.jobBytes += job.Size()
	return limits.CheckBatchSize(d.jobs, d.jobBytes)
}

// text refuses what would be read as U+FFFD: two keys that differ would become one.
func (d *Decoder) text(text *jsontext.Decoder, into *string) error {
	quoted, err := text.ReadValue()
	if err != nil {
		return err
	}
	unquoted, err := jsontext.AppendUnquote(make([]byte, 0, 64), quoted)
	*into = string(unquoted)
	if err == nil {
		return nil
	}
	if field := text.StackPointer().LastToken(); d.exchange && (field == "error" || field == "text") {
		return nil
	}
	return errs.Invalid("the text is not valid UTF-8, or holds half of a surrogate pair")
}

// A meter keeps the decoder from buffering an endless value.
type meter struct {
	source    io.Reader
	inPart    int // bytes read since a value last began
	unbounded bool
	failure   error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p[:min(len(p), smallBody)])
	m.inPart += n
	switch over, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		m.failure = errs.Invalid("the request is too large: the limit is %d MiB; split it", over.Limit>>20)
	case errors.Is(err, os.ErrDeadlineExceeded): // Either side may have been suspended, and the request is not at fault.
		m.failure = errs.Refuse(errs.ErrClosed, "the request's body stopped arriving; connect again and send it again")
	case err != nil && err != io.EOF:
		m.failure = errs.Invalid("read the request: %v", err)
	case m.inPart > maxPartBytes && !m.unbounded:
		m.failure = errs.Invalid("a part of the request is too large: it goes on for over %d MiB, and the limit of a payload is %d KiB",
			maxPartBytes>>20, limits.MaxValueBytes>>10)
	default:
		return n, err
	}
	return 0, m.failure
}
