package server

import (
	"net/http"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/wire"
)

// paced cuts off a client that is too slow to send or to read. The timeouts of
// [http.Server] would also count the time that a long poll or a verify takes.
func paced(next http.Handler, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := pacer{http.NewResponseController(w), timeout}
		if r.ContentLength != 0 {
			p.expectRead() // The server reads a body that the handler leaves.
			r = new(*r)    // The server goes on using the original's Body.
			r.Body = wire.PaceBody(w, r.Body, timeout)
		}
		defer p.expectWrite() // The server sends what is still buffered.
		next.ServeHTTP(pacedWriter{w, p}, r)
	})
}

// A pacer sets deadlines. One that cannot be set belongs to a connection that has
// failed, or to a writer that has no connection.
type pacer struct {
	control *http.ResponseController
	timeout time.Duration
}

func (p pacer) expectRead()  { _ = p.control.SetReadDeadline(time.Now().Add(p.timeout)) }
func (p pacer) expectWrite() { _ = p.control.SetWriteDeadline(time.Now().Add(p.timeout)) }
func (p pacer) doneWriting() { _ = p.control.SetWriteDeadline(time.Time{}) }

type pacedWriter struct {
	http.ResponseWriter
	pacer
}

func (w pacedWriter) Write(p []byte) (written int, err error) {
	defer w.doneWriting()
	for stride := range slices.Chunk(p, wire.StrideBytes) {
		w.expectWrite()
		n, err := w.ResponseWriter.Write(stride)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// FlushError serves [http.ResponseController.Flush].
func (w pacedWriter) FlushError() error {
	w.expectWrite()
	defer w.doneWriting()
	return w.control.Flush()
}

// Unwrap serves the rest of [http.ResponseController].
func (w pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
