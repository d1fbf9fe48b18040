package store

import (
	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

var membershipKey = []byte("cluster")

// A Membership ties a file to the cluster whose log it holds.
type Membership struct {
	Cluster string // its name; empty if the file stands alone
	Stream  string // tells the cluster's stream from a later one of the same name
	// Copying is set while events are being copied from another server, and the file is not whole.
	Copying bool
	// Position may lag behind the file's events, and is never ahead of them.
	Position
}

// A Position is a place in a cluster's stream.
type Position struct {
	Message int64  // the number of the last message before it
	Hash    []byte // of all messages up to there
	Head    int64  // the Seq of the last event up to there
	Vacant  bool   // no server leads
}

// Fields implements [codec.Record].
func (m *Membership) Fields(c *codec.Codec) {
	c.Text(&m.Cluster)
	c.Text(&m.Stream)
	c.Bool(&m.Copying)
	codec.Int(c, &m.Message)
	c.Bytes(&m.Hash)
	codec.Int(c, &m.Head)
	c.Bool(&m.Vacant)
}

// Membership returns the zero value for a file that stands alone.
func (l *File) Membership() (m Membership, err error) {
	err = l.Read(func(r *Reader) error {
		_, err := readMeta(&r.pages, membershipKey, &m)
		return err
	})
	return m, err
}

// SetMembership returns once m is on disk. After an error the log must be reopened.
func (l *File) SetMembership(m Membership) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.finishMove(); err != nil {
		return err
	}
	if l.unsafeToCommit != nil {
		return l.unsafeToCommit
	}
	l.unsafeToCommit = l.update(func(tx *bbolt.Tx) error {
		ps := bolt.Of(tx, l.checked.Load())
		if _, err := readExtent(&ps); err != nil { // This checks the pages that the commit rewrites.
			return err
		}
		return writeMeta(tx, membershipKey, &m)
	})
	return l.unsafeToCommit
}
