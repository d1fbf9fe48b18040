package dashboard

import (
	"net/http"

	"github.com/rewindq/rewindq/queue"
)

// serveValue sends the whole of a JSON value, of which a page shows only the start.
func (s *site) serveValue(of func(queue.Job) []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.newVisit(r, "job")
		id, err := v.Here.number("id")
		if err != nil {
			v.fail(w, err)
			return
		}
		job, err := s.q.Get(r.Context(), id)
		if err != nil {
			v.fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(of(job)) // It fails only if the visitor has left.
	})
}
