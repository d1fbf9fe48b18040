package cluster

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// A record is one message of the stream. It is stored as a hash, a kind, a head and
// a body. The hash covers the rest, and the hash of the record before.
type record struct {
	kind kind
	head int64 // the Seq of the last event that counts once this record is stored
	body []byte
}

type kind byte

const (
	// kindLead begins a term, and voids an unfinished batch. Its body is random,
	// so that no two servers ever write the same record.
	kindLead kind = iota + 1
	// kindPart begins or continues a batch that is too large for one message.
	kindPart
	// kindBatch ends a batch. An empty one only proves that its writer still leads.
	kindBatch
	// kindResign ends a term, so that nobody need wait for the leader's silence.
	kindResign
)

const headerSize = sha256.Size + 1 + 8

func chain(before, rest []byte) []byte {
	hash := sha256.New()
	hash.Write(before)
	hash.Write(rest)
	return hash.Sum(nil)
}

// seal returns the message that stores r after the position at.
func (r record) seal(at store.Position) []byte {
	message := append(make([]byte, sha256.Size, headerSize+len(r.body)), byte(r.kind))
	message = append(binary.BigEndian.AppendUint64(message, uint64(r.head)), r.body...)
	copy(message, chain(at.Hash, message[sha256.Size:]))
	return message
}

// unseal reads the message after the position at.
func unseal(at store.Position, message []byte) (record, error) {
	if len(message) < headerSize || !bytes.Equal(message[:sha256.Size], chain(at.Hash, message[sha256.Size:])) {
		return record{}, diverged("message %d does not follow from those before it, so a batch was lost or altered", at.Message+1)
	}
	r := record{kind(message[sha256.Size]), int64(binary.BigEndian.Uint64(message[sha256.Size+1:])), message[headerSize:]}
	if r.kind < kindLead || r.kind > kindResign {
		return record{}, fmt.Errorf("%w: message %d of the stream is of the unknown kind %d; use a newer release", errs.ErrFormatTooNew, at.Message+1, r.kind)
	}
	return r, nil
}

// after returns the position that follows r, which message stores after at.
func (r record) after(at store.Position, message []byte) store.Position {
	return store.Position{Message: at.Message + 1, Hash: bytes.Clone(message[:sha256.Size]), Head: r.head, Vacant: r.kind == kindResign}
}

func diverged(format string, args ...any) error {
	return fmt.Errorf("%w: %s. The file keeps what it had. Stop all servers, run `rewindq backup` on the file with the most events, "+
		"and found a cluster of another name with that backup", ErrDiverged, fmt.Sprintf(format, args...))
}
