package eventlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"strconv"

	"go.etcd.io/bbolt"
)

// Format is the version of the file's layout that this release writes.
const Format = 1

var (
	metaBucket    = []byte("rewindq")
	eventsBucket  = []byte("events")
	derivedBucket = []byte("derived")
	formatKey     = []byte("format")
	headerKey     = []byte("header")
)

// The header is what a file says of itself.
type header struct {
	id string
	// newestKind is the highest code of any event kind in the log. An older release
	// would not meet a kind that lies behind the checkpoint, and yet must refuse it.
	newestKind int
	epoch      int64 // of the tail that continues the log, or 0 if the file is the whole queue
}

func (h *header) Fields(c *Codec) {
	c.Text(&h.id)
	Int(c, &h.newestKind)
	Int(c, &h.epoch)
}

func (h header) write(tx *bbolt.Tx) error {
	c := Codec{out: append(buffer{}, headerKey...)}
	c.encodeValue(0, &h)
	return errors.Join(c.err, tx.Bucket(metaBucket).Put(headerKey, c.out[len(headerKey):]))
}

// readHeader fails unless tx reads a queue that this release understands.
func readHeader(tx *bbolt.Tx) (h header, err error) {
	meta := tx.Bucket(metaBucket)
	if meta == nil && tx.Bucket(eventsBucket) != nil && tx.Bucket(derivedBucket) != nil {
		return h, fmt.Errorf("%w: its header is missing", ErrDamaged)
	} else if meta == nil {
		return h, fmt.Errorf("%w: it is the bbolt database of another program", ErrNotQueue)
	}
	format, _ := strconv.Atoi(string(meta.Get(formatKey)))
	if format > Format {
		return h, fmt.Errorf("%w: it is format %d and this build reads up to %d; use a newer release",
			ErrFormatTooNew, format, Format)
	}
	if format < 1 || tx.Bucket(eventsBucket) == nil {
		return h, fmt.Errorf("%w: its format or its log is missing", ErrDamaged)
	}
	if err := new(Codec).decodeValue(headerKey, meta.Get(headerKey), &h); err != nil {
		return h, badRecord("its header", err)
	}
	if h.newestKind >= len(kinds) {
		return h, fmt.Errorf("%w: it holds events of the unknown kind %d; use a newer release", ErrFormatTooNew, h.newestKind)
	}
	return h, nil
}

// readMetaPages returns bbolt's first two pages, if both are sound. bbolt makes
// do with either, and would silently drop the last commit.
func readMetaPages(file *os.File, pageSize int) ([]byte, error) {
	const start, end = 16, 72 // of what the checksum covers, which follows it
	pages := make([]byte, 2*pageSize)
	if _, err := file.ReadAt(pages, 0); err != nil {
		return nil, err
	}
	for number := range 2 {
		page, sum := pages[number*pageSize:], fnv.New64a()
		if sum.Write(page[start:end]); sum.Sum64() != binary.NativeEndian.Uint64(page[end:]) {
			return nil, fmt.Errorf("%w: page %d fails its checksum, so the last commit may be missing", ErrDamaged, number)
		}
	}
	return pages, nil
}
