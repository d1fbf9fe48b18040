package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

const (
	// longestWait ends a waiting call early, so that each side learns that the other is alive.
	longestWait = eventlog.Seconds(4 * time.Second)
	// maxBody leaves room for the names and options of the largest batch.
	maxBody = projection.MaxBatchBytes + projection.MaxBatchJobs<<10
)

// A Server is the [http.Handler] of one queue.
type Server struct {
	Do      func(context.Context, backend.Call) error
	QueueID string
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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
		return nil, projection.Invalid("a call is a POST to %sNAME, not a %s of %.100q", prefix, r.Method, r.URL.Path)
	case want != "" && want != s.QueueID:
		return nil, eventlog.ErrMoved
	}
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
	decoder := requestDecoder{clientVersion: cmp.Or(r.Header.Get(versionHeader), "unknown")}
	if name == batchName {
		return s.answerBatch(r.Context(), decoder, body)
	}
	call, err := decoder.call(name, body)
	if err != nil {
		return nil, err
	}
	if waiter, ok := call.(backend.Waiter); ok {
		*waiter.Patience() = min(*waiter.Patience(), longestWait)
	}
	return call.Answer(), s.Do(r.Context(), call)
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), 8<<20)) + bytes.MinRead)
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody))
	switch over, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, projection.Invalid("the request is too large: the limit is %d MiB", over.Limit>>20)
	case err != nil:
		return nil, projection.Invalid("read the request: %v", err)
	case !utf8.Valid(body.Bytes()):
		return nil, projection.Invalid("the request is not valid UTF-8")
	case body.Len() == 0:
		return []byte("{}"), nil
	}
	return body.Bytes(), nil
}

func (s *Server) answerBatch(ctx context.Context, decoder requestDecoder, body []byte) (any, error) {
	var request batchRequest
	if err := decoder.decode(body, &request); err != nil {
		return nil, err
	}
	results := make([]result[any], len(request.Calls))
	batch := backend.Batch{Writes: make([]backend.Write, 0, len(results))}
	var places []*result[any]
	for i, c := range request.Calls {
		call, err := decoder.call(c.Call, c.Request)
		if write, ok := call.(backend.Write); ok {
			batch.Writes, places = append(batch.Writes, write), append(places, &results[i])
		} else {
			results[i].Error, _ = problemOf(cmp.Or(err, projection.Invalid("%s cannot be part of a batch", c.Call)))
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
	return batchReply[any]{results}, nil
}
