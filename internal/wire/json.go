// Package wire carries calls as HTTP and JSON: each is a POST to /v1/NAME whose
// body is the request and whose response is the reply. It holds both the
// server and the client. docs/protocol.md describes it for other languages.
package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/jsonvalue"
)

const (
	prefix       = "/v1/"
	batchName    = "batch"
	exchangeName = "exchange"
	pingName     = "ping"

	versionHeader = "Rewindq-Version"
	// queueHeader holds a queue's UUID. A request that has one is refused by any other queue.
	queueHeader = "Rewindq-Queue"
)

// The JSON package is the mirror of encoding/json/v2, which decodes more than twice
// as fast as its predecessor and matches names exactly.
var (
	verbatim = jsonvalue.Verbatim
	// strict is for requests, in which a misspelt field is an error.
	strict = json.JoinOptions(verbatim, json.RejectUnknownMembers(true))
)

// A BatchRequest holds writes that share a commit, and succeed or fail each on its own.
type BatchRequest struct {
	Calls []BatchCall `json:"calls"`
}

// A BatchCall is one of those writes.
type BatchCall struct {
	Call    string         `json:"call"`
	Request jsontext.Value `json:"request"`
}

// A BatchReply has a result for each call, in their order.
type BatchReply[R any] struct {
	Results []Result[R] `json:"results"`
}

// A Result has a reply or an error.
type Result[R any] struct {
	Reply R        `json:"reply,omitzero"`
	Error *Problem `json:"error,omitzero"`
}

// A Failure is the body of a call that failed.
type Failure struct {
	Error *Problem `json:"error"`
}
