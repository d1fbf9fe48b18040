package server

import (
	"net/http"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

// refuse answers with the wire's error body and a status of HTTP's own, and
// leaves the request's body unread.
func refuse(w http.ResponseWriter, r *http.Request, status int, err error) {
	skipBody(w, r)
	wire.WriteError(withStatus{w, status}, err)
}

// skipBody keeps net/http from waiting for the rest of a body before it replies.
func skipBody(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close")
	}
}

type withStatus struct {
	http.ResponseWriter
	status int
}

func (w withStatus) WriteHeader(int) { w.ResponseWriter.WriteHeader(w.status) }

const (
	maxFormBytes = 1 << 20
	// maxCallBytes is for a call without jobs. It leaves room for a filter of a million ids.
	maxCallBytes = 16 << 20
	// maxJobsBytes leaves room for the names and options of the largest batch.
	maxJobsBytes = queue.MaxBatchBytes + 256<<20
)

// bounded refuses a body of more than limit bytes, unread if its length is declared.
func bounded(next http.Handler, limit int64) http.Handler {
	next = http.MaxBytesHandler(next, limit)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > limit {
			refuse(w, r, http.StatusRequestEntityTooLarge, errs.Invalid("the request is larger than this route's limit of %d MiB; split it", limit>>20))
			return
		}
		next.ServeHTTP(w, r)
	})
}
