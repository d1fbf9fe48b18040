package wire

import (
	"errors"
	"net/http"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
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
	{"outcome_unknown", http.StatusServiceUnavailable, backend.ErrOutcomeUnknown},
	{"unavailable", http.StatusServiceUnavailable, backend.ErrUnavailable},
	{"closed", http.StatusServiceUnavailable, backend.ErrClosed},
	{"unknown_parent", http.StatusBadRequest, projection.ErrUnknownParent},
	{"conflict", http.StatusConflict, projection.ErrConflict},
	{"invalid", http.StatusBadRequest, projection.ErrInvalid},
	{"not_found", http.StatusNotFound, projection.ErrNotFound},
	{"finished", http.StatusConflict, projection.ErrFinished},
	{"not_retryable", http.StatusConflict, projection.ErrNotRetryable},
	{"unauthorized", http.StatusUnauthorized, backend.ErrUnauthorized},
	{"read_only", http.StatusForbidden, backend.ErrReadOnly},
	{"pruned", http.StatusGone, backend.ErrPruned},
	{"moved", http.StatusGone, eventlog.ErrMoved},
	{"damaged", http.StatusInternalServerError, eventlog.ErrDamaged},
	{"format_too_new", http.StatusInternalServerError, eventlog.ErrFormatTooNew},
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
			return projection.InBatch(&projection.Refusal{Kind: c.err, Message: p.Entry.Message}, p.Entry.Index, p.Entry.Of)
		default:
			return &projection.Refusal{Kind: c.err, Message: p.Message}
		}
	}
	return errors.New(p.Message)
}
