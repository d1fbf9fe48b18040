package server

import (
	"net/http"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/queue"
)

var errOtherOrigin = errs.Refuse(queue.ErrReadOnly, "a page on another origin may not change the queue")

// sameOrigin keeps pages on other origins from writing, and from framing or
// embedding a reply. They cannot read one because no CORS header allows it.
func sameOrigin(next http.Handler) http.Handler {
	var protection http.CrossOriginProtection
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		// With no-referrer, a browser would hide the origin of our own forms too.
		header.Set("Referrer-Policy", "same-origin")
		if protection.Check(r) != nil {
			refuse(w, r, http.StatusForbidden, errOtherOrigin)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// askedByAnotherPage reports whether another origin wants the reply for itself, as
// opposed to a person who follows a link. SameSite does not tell one port from another.
func askedByAnotherPage(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "same-site" || site == "cross-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}
