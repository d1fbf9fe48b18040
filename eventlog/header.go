package eventlog

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"go.etcd.io/bbolt"
)

// Format is the version of the file's layout that this release writes.
const Format = 2

var (
	metaBucket    = []byte("rewindq")
	eventsBucket  = []byte("events")
	derivedBucket = []byte("derived")
	headerKey     = []byte("header")
	extentKey     = []byte("extent")
)

// The header is what a file says of itself.
type header struct {
	format int
	id     string
	// newestKind is the highest code of any event kind in the log. An older release
	// would not meet a kind that lies behind the checkpoint, and yet must refuse it.
	newestKind int
	epoch      int64 // of the tail that continues the log, or 0 if the file is the whole queue
	// backupEnd is 1 + the Seq at which the file was made as a backup, or 0 if it was not.
	backupEnd int64
}

func (h *header) Fields(c *Codec) {
	Int(c, &h.format)
	if h.format < 1 || h.format > Format {
		c.fail(fmt.Errorf("%w: it is format %d and this build reads up to %d", ErrFormatTooNew, h.format, Format))
	}
	c.Text(&h.id)
	Int(c, &h.newestKind)
	Int(c, &h.epoch)
	Int(c, &h.backupEnd)
}

func (h header) write(tx *bbolt.Tx) error { return writeMeta(tx, headerKey, &h) }

func writeMeta(tx *bbolt.Tx, key []byte, r Record) error {
	c := Codec{out: append(buffer{}, key...)}
	c.encodeValue(0, r)
	return errors.Join(c.err, tx.Bucket(metaBucket).Put(key, c.out[len(key):]))
}

func (ps *pages) readMeta(key []byte, into Record) error {
	meta, err := ps.part(metaBucket, metaTree)
	c := cursor{pages: ps, tree: meta}
	if !c.seek(key) {
		return cmp.Or(err, c.err, fmt.Errorf("%w: its %s is missing", ErrDamaged, key))
	}
	codec := decoders.Get().(*Codec)
	defer decoders.Put(codec)
	if err := codec.decodeValue(key, c.value, into); err != nil {
		return badRecord(ErrDamaged, "its "+string(key), err)
	}
	return nil
}

// readHeader fails unless the file is a queue that this release understands.
func readHeader(ps *pages) (h header, _ error) {
	meta, err1 := ps.part(metaBucket, metaTree)
	events, err2 := ps.part(eventsBucket, eventsTree)
	derived, err3 := ps.part(derivedBucket, derivedTree)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return h, err
	}
	if meta.role != metaTree && (events.role != eventsTree || derived.role != derivedTree) {
		return h, fmt.Errorf("%w: it is the bbolt database of another program", ErrNotQueue)
	}
	if err := ps.readMeta(headerKey, &h); err != nil {
		return h, err
	}
	if h.newestKind >= len(kinds) {
		return h, fmt.Errorf("%w: it holds events of the unknown kind %d; use a newer release", ErrFormatTooNew, h.newestKind)
	}
	if events.role != eventsTree {
		return h, fmt.Errorf("%w: its log is missing", ErrDamaged)
	}
	c := cursor{pages: ps, tree: meta}
	for c.seek(nil); c.key != nil; c.step(1) {
		if checked(c.key, c.value) == nil {
			return h, badRecord(ErrDamaged, fmt.Sprintf("its record %q", c.key), errChecksum)
		}
	}
	return h, cmp.Or(c.err, ps.eachBucket(tree{root: ps.root}, func(tree) error { return nil }))
}

// whyNotBolt tells a queue that has lost its first pages, or all but their start, from some other file.
func whyNotBolt(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	head := make(page, pageHeadSize)
	for id := int64(2); id < 64; id++ {
		if _, err := file.ReadAt(head, id*pageSize); err == nil && head.id() == id && head.isLeaf() {
			return fmt.Errorf("%w: pages 0 and 1, which lead to all others, are both bad", ErrDamaged)
		}
	}
	if meta, _ := newestMeta(file, pageSize); meta != nil {
		return fmt.Errorf("%w: it was cut short", ErrDamaged)
	}
	return fmt.Errorf("%w: it does not begin as a queue file does", ErrNotQueue)
}
