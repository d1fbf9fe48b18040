package eventlog

import (
	"go.etcd.io/bbolt"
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

// Fields implements [Record].
func (m *Membership) Fields(c *Codec) {
	c.Text(&m.Cluster)
	c.Text(&m.Stream)
	c.Bool(&m.Copying)
	Int(c, &m.Message)
	c.Bytes(&m.Hash)
	Int(c, &m.Head)
	c.Bool(&m.Vacant)
}

// Membership returns the zero value for a file that stands alone.
func (l *Log) Membership() (m Membership, err error) {
	err = guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error {
			value := tx.Bucket(metaBucket).Get(membershipKey)
			if value == nil {
				return nil
			}
			if err := new(Codec).decodeValue(membershipKey, value, &m); err != nil {
				return badRecord(ErrDamaged, "the record of its cluster", err)
			}
			return nil
		})
	})
	return m, err
}

// SetMembership returns once m is on disk. After an error the log must be reopened.
func (l *Log) SetMembership(m Membership) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.finishMove(); err != nil {
		return err
	}
	if l.unsure != nil {
		return l.unsure
	}
	l.unsure = l.update(func(tx *bbolt.Tx) error {
		ps := pagesOf(tx, l.trust.Load())
		if _, err := ps.extent(); err != nil { // This checks the pages that the commit rewrites.
			return err
		}
		return writeMeta(tx, membershipKey, &m)
	})
	return l.unsure
}
