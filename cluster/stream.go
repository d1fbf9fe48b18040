package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/store"
)

// replyLimit is how long NATS may take over a request, which is then sent again.
const replyLimit = time.Second

// An origin is what a cluster was founded with. It is kept in the stream's
// metadata, so that it is set once, at creation, and never trimmed.
type origin struct {
	stream string // random
	queue  string
	head   int64  // the events up to here were in the founder's file, and are not in the stream
	last   string // a digest of the last of them
}

func (o origin) metadata() map[string]string {
	return map[string]string{"rewindq.stream": o.stream, "rewindq.queue": o.queue, "rewindq.head": strconv.FormatInt(o.head, 10), "rewindq.last": o.last}
}

func originOf(info *jetstream.StreamInfo) origin {
	metadata := info.Config.Metadata
	head, _ := strconv.ParseInt(metadata["rewindq.head"], 10, 64) // A stream that lacks it lacks the rest too.
	return origin{metadata["rewindq.stream"], metadata["rewindq.queue"], head, metadata["rewindq.last"]}
}

func (o origin) position() store.Position {
	return store.Position{Hash: []byte(o.stream), Head: o.head, Vacant: true}
}

// A stream is a cluster's log in JetStream.
type stream struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	cluster string
	origin  origin
}

func (s *stream) name() string { return "rewindq-" + s.cluster }

// subject names the origin too, so that nothing reaches a later cluster of the same name.
func (s *stream) subject(last string) string {
	return "rewindq." + s.cluster + "." + s.origin.stream + "." + last
}

// create succeeds for only one of the servers that try at once.
func (s *stream) create(ctx context.Context, replicas int) error {
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	metadata := s.origin.metadata()
	metadata[limitKey] = limitPending
	_, err := s.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: s.name(), Description: "The log of a rewindq cluster, which its servers trim",
		Subjects: []string{s.subject("log")}, Metadata: metadata,
		Storage: jetstream.FileStorage, Replicas: replicas, AllowDirect: true, DenyDelete: true,
		MaxBytes: minStreamBytes, Discard: jetstream.DiscardNew,
	})
	return err
}

var errLeaderless = errors.New("the stream has no leader among the NATS servers")

// info returns the stream as its leader sees it.
func (s *stream) info(ctx context.Context) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, replyLimit)
	defer cancel()
	found, err := s.js.Stream(ctx, s.name())
	if err != nil {
		return nil, err
	}
	if nodes := found.CachedInfo().Cluster; nodes != nil && nodes.Name != "" && nodes.Leader == "" {
		return nil, errLeaderless
	}
	return found, nil
}

// checkSettings refuses a stream that would lose batches, or that the servers could not read.
func checkSettings(c *jetstream.StreamConfig, replicas int) error {
	switch {
	case c.Metadata["rewindq.stream"] == "":
		return fmt.Errorf("the stream %s was not made by rewindq; choose another name for the cluster", c.Name)
	case c.Replicas < replicas:
		return fmt.Errorf("the stream %s has %d of the %d replicas asked for; add replicas to it, or ask for fewer with --replicas", c.Name, c.Replicas, replicas)
	case c.MaxAge > 0 || c.MaxMsgs > 0 || c.MaxMsgsPerSubject > 0 || c.MaxBytes > 0 && c.Discard != jetstream.DiscardNew || !c.AllowDirect:
		return fmt.Errorf("the stream %s must allow direct gets, and have no limit that discards old messages; change its settings back", c.Name)
	}
	return nil
}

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
