package cluster

import (
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

// These are the errors of JetStream that a server tells apart.
const (
	codeAccountFull       jetstream.ErrorCode = 10002
	codeNoPeers           jetstream.ErrorCode = 10005
	codeServerFull        jetstream.ErrorCode = 10023
	codeTooManyStreams    jetstream.ErrorCode = 10027
	codeStorageExceeded   jetstream.ErrorCode = 10047
	codeWrongLastSequence jetstream.ErrorCode = 10071
	codeSingleServer      jetstream.ErrorCode = 10074
	codeStoreFailed       jetstream.ErrorCode = 10077
	codeMaxBytesRequired  jetstream.ErrorCode = 10113
	codeNoTier            jetstream.ErrorCode = 10120
	codeStreamCapExceeded jetstream.ErrorCode = 10122
	codeSequenceInFlight  jetstream.ErrorCode = 10164
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}
