package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/store"
)

const (
	// stallLimit is how long a server tries to store one record before it makes way for another.
	stallLimit = 4 * time.Second
	retryPause = 50 * time.Millisecond
)

var (
	errDeposed = errors.New("another server has taken the lead")
	errStalled = fmt.Errorf("NATS has stored nothing for %s", stallLimit)
	errFull    = fmt.Errorf("NATS has no room left: the stream needs %d MiB for each replica; "+
		"delete other streams' messages, or raise the account's max_file or the servers' max_file_store", minStreamBytes>>20)
)

// isFull reports whether NATS has refused a message because of a limit on storage.
func isFull(err error) bool {
	return hasCode(err, codeAccountFull, codeServerFull) || hasCode(err, codeStoreFailed) && strings.Contains(err.Error(), "maximum bytes")
}

// publish stores r if the stream ends at the position at. After an error it may yet be stored.
func (s *stream) publish(ctx context.Context, at store.Position, r record) (store.Position, error) {
	message := r.seal(at)
	for start := time.Now(); ; {
		err := s.tryPublish(ctx, at.Message, message)
		switch {
		case err == nil:
			return r.after(at, message), nil
		case errors.Is(err, errDeposed):
			return at, err
		case isFull(err):
			return at, fmt.Errorf("%w (%w)", errFull, err)
		case time.Since(start) > stallLimit:
			return at, fmt.Errorf("%w: %w", errStalled, err)
		}
		if err := sleep(ctx, retryPause); err != nil {
			return at, err
		}
	}
}

func (s *stream) tryPublish(ctx context.Context, end int64, message []byte) error {
	limited, cancel := context.WithTimeout(ctx, replyLimit)
	defer cancel()
	ack, err := s.js.Publish(limited, s.subject("log"), message, jetstream.WithExpectLastSequence(uint64(end)), jetstream.WithRetryAttempts(0))
	if err == nil && ack.Sequence != uint64(end+1) {
		return errDeposed
	}
	if !hasCode(err, codeWrongLastSequence, codeSequenceInFlight) {
		return err
	}
	// The place may have been taken by an earlier try whose reply was lost.
	switch there, _, fetchErr := s.fetch(ctx, end+1, 1); {
	case errors.Is(fetchErr, errSkipped), len(there) == 0 && s.wasTrimmed(ctx, end+1):
		return errDeposed
	case len(there) == 0:
		return err
	case !bytes.Equal(there[0], message):
		return errDeposed
	}
	return nil
}

// wasTrimmed reports whether the message is known to be deleted. A fetch cannot tell if the stream is empty.
func (s *stream) wasTrimmed(ctx context.Context, message int64) bool {
	found, err := s.info(ctx)
	return err == nil && int64(found.CachedInfo().State.FirstSeq) > message
}

// maxBody is the largest body that fits in a message, beside NATS's headers and ours.
func (s *stream) maxBody() int { return int(min(max(s.conn.MaxPayload(), 1<<10), 1<<20)) - 512 }
