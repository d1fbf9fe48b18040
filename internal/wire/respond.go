package wire

import (
	"bufio"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/buildinfo"
)

// WriteJSON sends v as the response. Payloads in it keep their bytes.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	body, err := json.Marshal(v, verbatim)
	if err != nil {
		WriteError(w, err)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+1))
	writeHeader(w, status)
	_, _ = w.Write(append(body, '\n')) // A client that has gone will ask again.
}

// WriteArray sends an array of n entries, and holds only one at a time. Fill gets a zero entry.
func WriteArray[T any](w http.ResponseWriter, status, n int, fill func(i int, entry *T) error) {
	writeHeader(w, status)
	buffered := bufio.NewWriterSize(w, StrideBytes)
	out := jsontext.NewEncoder(buffered, verbatim)
	err := out.WriteToken(jsontext.BeginArray)
	var entry, zero T
	for i := 0; i < n && err == nil; i++ {
		entry = zero
		err = fill(i, &entry)
		if err == nil {
			err = json.MarshalEncode(out, &entry)
		}
	}
	// After an error the array stays open, so that no client takes it for the whole.
	if err == nil && out.WriteToken(jsontext.EndArray) == nil {
		_ = buffered.Flush() // A client that has gone will ask again.
	}
}

func writeHeader(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set(versionHeader, buildinfo.Rewindq())
	w.WriteHeader(status)
}

// WriteError sends err with the status and the code of the sentinel that it matches.
func WriteError(w http.ResponseWriter, err error) {
	problem, status := problemOf(err)
	WriteJSON(w, status, Failure{problem})
}
