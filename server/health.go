package server

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/rewindq/rewindq/queue"
)

const healthTimeout = 3 * time.Second

// health is open to all, so it keeps even the reason for a failure to itself.
func health(q *queue.Queue) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
		defer cancel()
		w.Header().Set("Cache-Control", "no-store")
		if _, err := q.Stats(ctx); err != nil {
			http.Error(w, "unavailable", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	}
}
