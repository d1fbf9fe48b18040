package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// The keys of the records that every queue has in its first part.
var (
	HeaderKey = []byte("header")
	ExtentKey = []byte("extent")
)

// The Header is what a file says of itself.
type Header struct {
	Format int
	ID     string
	// newestKind is the highest code of any event kind in the log. An older release
	// would not meet a kind that lies behind the checkpoint, and yet must refuse it.
	newestKind int
	Epoch      int64 // of the tail that continues the log, or 0 if the file is the whole queue
	// backupEnd is 1 + the Seq at which the file was made as a backup, or 0 if it was not.
	backupEnd int64
}

// Fields implements [codec.Record].
func (h *Header) Fields(c *codec.Codec) {
	codec.Int(c, &h.Format)
	if h.Format < 1 || h.Format > Format {
		c.Fail(fmt.Errorf("%w: it is format %d and this build reads up to %d", errs.ErrFormatTooNew, h.Format, Format))
	}
	c.Text(&h.ID)
	codec.Int(c, &h.newestKind)
	codec.Int(c, &h.Epoch)
	codec.Int(c, &h.backupEnd)
}

func (h Header) write(tx *bbolt.Tx) error { return writeMeta(tx, HeaderKey, &h) }

func writeMeta(tx *bbolt.Tx, key []byte, r codec.Record) error {
	stored, err := codec.NoTable.Append(nil, key, r)
	return errors.Join(err, tx.Bucket(bolt.MetaBucket).Put(key, stored[len(key):]))
}

// readMeta fills into with a record of the file's first part, and reports whether there is one.
func readMeta(ps *bolt.Pages, key []byte, into codec.Record) (bool, error) {
	meta, err := ps.Part(bolt.MetaBucket, bolt.MetaTree)
	c := ps.NewCursor(meta)
	if !c.Seek(key) {
		return false, cmp.Or(err, c.Err)
	}
	if err := codec.NoTable.Decode(key, c.Value, into); err != nil {
		return true, errs.BadRecord(errs.ErrDamaged, "its "+string(key), err)
	}
	return true, nil
}

// requireMeta is readMeta for a record that every queue has.
func requireMeta(ps *bolt.Pages, key []byte, into codec.Record) error {
	found, err := readMeta(ps, key, into)
	if !found && err == nil {
		return fmt.Errorf("%w: its %s is missing", errs.ErrDamaged, key)
	}
	return err
}

// readHeader fails unless the file is a queue that this release understands.
func readHeader(ps *bolt.Pages) (h Header, _ error) {
	meta, err1 := ps.Part(bolt.MetaBucket, bolt.MetaTree)
	events, err2 := ps.Part(bolt.EventsBucket, bolt.EventsTree)
	derived, err3 := ps.Part(bolt.DerivedBucket, bolt.DerivedTree)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return h, err
	}
	if meta.Role != bolt.MetaTree && (events.Role != bolt.EventsTree || derived.Role != bolt.DerivedTree) {
		return h, fmt.Errorf("%w: it is the bbolt database of another program", errs.ErrNotQueue)
	}
	if err := requireMeta(ps, HeaderKey, &h); err != nil {
		return h, err
	}
	if events.Role != bolt.EventsTree {
		return h, fmt.Errorf("%w: its log is missing", errs.ErrDamaged)
	}
	c := ps.NewCursor(meta)
	for c.Seek(nil); c.Key != nil; c.Step(1) {
		if codec.NoTable.Checked(c.Key, c.Value) == nil {
			return h, errs.BadRecord(errs.ErrDamaged, fmt.Sprintf("its record %q", c.Key), codec.ErrChecksum)
		}
	}
	return h, cmp.Or(c.Err, ps.CheckParts())
}

// whyNotBolt tells a queue that has lost its first pages, or all but their start, from some other file.
func whyNotBolt(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	head := make(bolt.Page, bolt.PageHeadSize)
	for id := int64(2); id < 64; id++ {
		if _, err := file.ReadAt(head, id*bolt.PageSize); err == nil && head.ID() == id && head.IsLeaf() {
			return fmt.Errorf("%w: pages 0 and 1, which lead to all others, are both bad", errs.ErrDamaged)
		}
	}
	if meta, _ := bolt.NewestMeta(file, bolt.PageSize); meta != nil {
		return fmt.Errorf("%w: it was cut short", errs.ErrDamaged)
	}
	return fmt.Errorf("%w: it does not begin as a queue file does", errs.ErrNotQueue)
}
