package wire

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
)

const (
	// longestWait ends a waiting call early, so that each side learns that the other is alive.
	longestWait = eventlog.Seconds(4 * time.Second)
	// maxBody leaves room for the names and options of the largest batch.
	maxBody = limits.MaxBatchBytes + limits.MaxBatchJobs<<10
	// maxBatchCalls bounds a batch's reply, which can hold an error for each call.
	maxBatchCalls = 1 << 16
)

// A Server is the [http.Handler] of one queue.
type Server struct {
	Do      func(context.Context, backend.Call) error
	QueueID string
	// Budgets may be shared with other handlers of the queue. If it is nil, the server has its own.
	Budgets *limits.Budgets

	setUp sync.Once
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.setUp.Do(func() { s.Budgets = cmp.Or(s.Budgets, limits.NewBudgets()) })
	w.Header().Set(queueHeader, s.QueueID)
	if reply, err := s.answer(w, r); err != nil {
		WriteError(w, err)
	} else {
		WriteJSON(w, http.StatusOK, reply)
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) (reply any, err error) {
	name, found := strings.CutPrefix(r.URL.Path, prefix)
	switch want := r.Header.Get(queueHeader); {
	case found && name == pingName:
		return backend.Empty{}, nil
	case !found || r.Method != http.MethodPost:
		return nil, errs.Invalid("a call is a POST to %sNAME, not a %s of %.100q", prefix, r.Method, r.URL.Path)
	case want != "" && want != s.QueueID:
		return nil, errs.ErrMoved
	}
	decoder, err := Admit(w, r, s.Budgets)
	if err != nil {
		return nil, err
	}
	defer decoder.Release()
	version := clientVersion(cmp.Or(r.Header.Get(versionHeader), "unknown"))
	if name == batchName {
		var request BatchRequest
		if err := decoder.Decode(&request); err != nil {
			return nil, version.explain(err)
		}
		return s.answerBatch(r.Context(), version, decoder, request.Calls)
	}
	call, err := version.call(name, decoder.Decode)
	if err != nil {
		return nil, err
	}
	if waiter, ok := call.(backend.Waiter); ok && *waiter.MaxWait() > 0 {
		decoder.Release()
		*waiter.MaxWait() = min(*waiter.MaxWait(), longestWait)
	}
	return call.Answer(), s.Do(r.Context(), call)
}

func (s *Server) answerBatch(ctx context.Context, version clientVersion, decoder *Decoder, calls []BatchCall) (any, error) {
	if len(calls) > maxBatchCalls {
		return nil, errs.Invalid("one batch holds at most %d calls; split it", maxBatchCalls)
	}
	results := make([]Result[any], len(calls))
	batch := backend.Batch{Writes: make([]backend.Write, 0, len(results))}
	var places []*Result[any]
	for i, c := range calls {
		if err := limits.CheckBatchSize(decoder.jobs, decoder.jobBytes); err != nil {
			return nil, err
		}
		call, err := version.call(c.Call, func(into any) error { return decoder.decodeText(c.Request, into) })
		calls[i].Request = nil // A large batch would otherwise be in memory twice.
		if write, ok := call.(backend.Write); ok {
			batch.Writes, places = append(batch.Writes, write), append(places, &results[i])
		} else {
			results[i].Error, _ = problemOf(cmp.Or(err, errs.Invalid("%s cannot be part of a batch", c.Call)))
		}
	}
	if err := s.Do(ctx, &batch); err != nil {
		return nil, err
	}
	for i, err := range batch.Reply {
		if err != nil {
			places[i].Error, _ = problemOf(err)
		} else {
			places[i].Reply = batch.Writes[i].Answer()
		}
	}
	return BatchReply[any]{results}, nil
}
