package server

import (
	"net/http"

	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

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
			refuse(w, r, http.StatusRequestEntityTooLarge, projection.Invalid("the request is larger than this route's limit of %d MiB; split it", limit>>20))
			return
		}
		next.ServeHTTP(w, r)
	})
}
