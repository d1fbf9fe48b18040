package wire

import (
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/rewindq/rewindq/internal/buildinfo"
)

// WriteJSON sends v as the response. Payloads in it keep their bytes.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	body, err := json.Marshal(v, verbatim)
	if err != nil {
		WriteError(w, err)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)+1))
	header.Set(versionHeader, buildinfo.Rewindq())
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // A client that has gone will ask again.
}

// WriteError sends err with the status and the code of the sentinel that it matches.
func WriteError(w http.ResponseWriter, err error) {
	problem, status := problemOf(err)
	WriteJSON(w, status, Failure{problem})
}
