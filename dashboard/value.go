package dashboard

import (
	"context"
	"net/http"

	"github.com/rewindq/rewindq/queue"
)

// serveValue sends the whole of a JSON value, of which a page shows only the start.
func (s *site) serveValue(of func(queue.Job) []byte) http.Handler {
	return s.handle("job", func(ctx context.Context, w http.ResponseWriter, v *visit) error {
		id, err := v.Here.number("id")
		if err != nil {
			return err
		}
		job, err := s.q.Get(ctx, id)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(of(job)) // It fails only if the visitor has left.
		return nil
	})
}
