package wire

import (
	"errors"
	"net/http"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/projection"
)

// A Problem is an error on the wire. Its code brings back the sentinel that it matched.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Entry   *Entry `json:"entry,omitzero"`
}

// An Entry is the job that got a batch refused.
type Entry struct {
	Index   int    `json:"index"` // from 0
	Of      int    `json:"of"`
	Message string `json:"message"`
}

// An error gets the first code that it matches.
var codes = []struct {
	code   string
	status int
	err    error
}{
	{"outcome_unknown", http.StatusServiceUnavailable, errs.ErrOutcomeUnknown},
	{"unavailable", http.StatusServiceUnavailable, errs.ErrUnavailable},
	{"closed", http.StatusServiceUnavailable, errs.ErrClosed},
	{"unknown_parent", http.StatusBadRequest, errs.ErrUnknownParent},
	{"conflict", http.StatusConflict, errs.ErrConflict},
	{"invalid", http.StatusBadRequest, errs.ErrInvalid},
	{"not_found", http.StatusNotFound, errs.ErrNotFound},
	{"finished", http.StatusConflict, errs.ErrFinished},
	{"not_retryable", http.StatusConflict, errs.ErrNotRetryable},
	{"unauthorized", http.StatusUnauthorized, errs.ErrUnauthorized},
	{"read_only", http.StatusForbidden, errs.ErrReadOnly},
	{"pruned", http.StatusGone, errs.ErrPruned},
	{"moved", http.StatusGone, errs.ErrMoved},
	{"damaged", http.StatusInternalServerError, errs.ErrDamaged},
	{"format_too_new", http.StatusInternalServerError, errs.ErrFormatTooNew},
}

func problemOf(err error) (*Problem, int) {
	p := &Problem{Code: "internal", Message: err.Error()}
	if entry, ok := errors.AsType[*projection.EntryError](err); ok {
		p.Entry = &Entry{entry.Index, entry.Of, entry.Err.Error()}
	}
	for _, c := range codes {
		if errors.Is(err, c.err) {
			p.Code = c.code
			return p, c.status
		}
	}
	return p, http.StatusInternalServerError
}

func (p *Problem) err() error {
	for _, c := range codes {
		switch {
		case p.Code != c.code:
		case p.Entry != nil:
			return limits.InBatch(&errs.Refusal{Kind: c.err, Message: p.Entry.Message}, p.Entry.Index, p.Entry.Of)
		default:
			return &errs.Refusal{Kind: c.err, Message: p.Message}
		}
	}
	return errors.New(p.Message)
}
