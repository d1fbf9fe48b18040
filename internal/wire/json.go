// Package wire carries calls as HTTP and JSON: each is a POST to /v1/NAME whose
// body is the request and whose response is the reply. It holds both the
// server and the client. docs/protocol.md describes it for other languages.
package wire

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/backend"
)

const (
	prefix    = "/v1/"
	batchName = "batch"
	pingName  = "ping"

	versionHeader = "Rewindq-Version"
	// queueHeader holds a queue's UUID. A request that has one is refused by any other queue.
	queueHeader = "Rewindq-Queue"
)

// The JSON package is the mirror of encoding/json/v2, which decodes more than twice
// as fast as its predecessor and matches names exactly. These options let any
// payload pass byte for byte, even with repeated keys or half a surrogate pair.
var (
	verbatim = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	// Strict is for requests, in which a misspelt field is an error.
	Strict = json.JoinOptions(verbatim, json.RejectUnknownMembers(true))
)

// A batchRequest holds writes that share a commit, and succeed or fail each on its own.
type batchRequest struct {
	Calls []batchCall `json:"calls"`
}

type batchCall struct {
	Call    string         `json:"call"`
	Request jsontext.Value `json:"request"`
}

type batchReply[R any] struct {
	Results []result[R] `json:"results"`
}

// A result has a reply or an error. On its own, it is the body of a failed call.
type result[R any] struct {
	Reply R        `json:"reply,omitzero"`
	Error *problem `json:"error,omitzero"`
}

var callNames = func() map[reflect.Type]string {
	names := map[reflect.Type]string{}
	for name, t := range backend.Calls {
		names[reflect.PointerTo(t)] = name
	}
	return names
}()

func nameOf(call backend.Call) string { return callNames[reflect.TypeOf(call)] }
