package server

import (
	"net/http"

	"github.com/rewindq/rewindq/internal/wire"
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
