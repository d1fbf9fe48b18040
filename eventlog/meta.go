package eventlog

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"sort"
)

// A metaPage is one of bbolt's first two, which commits overwrite in turn.
type metaPage []byte

const metaSize = 80

func (m metaPage) root() int64     { return int64(native.Uint64(m[32:])) }
func (m metaPage) freelist() int64 { return int64(native.Uint64(m[48:])) }
func (m metaPage) pages() int64    { return int64(native.Uint64(m[56:])) }
func (m metaPage) txid() uint64    { return native.Uint64(m[64:]) }

func (m metaPage) sound() bool {
	sum := fnv.New64a()
	sum.Write(m[pageHeadSize : metaSize-8])
	return sum.Sum64() == native.Uint64(m[metaSize-8:])
}

// newestMeta returns the newer of the meta pages that are sound, or nil. It also
// fails unless both are: bbolt makes do with either, and would silently drop the last commit.
func newestMeta(file io.ReaderAt, pageSize int64) (newest metaPage, failure error) {
	for number := range int64(2) {
		m := make(metaPage, metaSize)
		switch _, err := file.ReadAt(m, number*pageSize); {
		case err != nil && !errors.Is(err, io.EOF):
			failure = err
		case !m.sound():
			failure = fmt.Errorf("%w: page %d fails its checksum, so the last commit may be missing", ErrDamaged, number)
		case newest == nil || m.txid() > newest.txid():
			newest = m
		}
	}
	return newest, failure
}

// A freelist holds the ids of the pages that commits may overwrite, in order.
type freelist []byte

var errInUseAndFree = errors.New("it is in use, and yet listed as free")

func (f freelist) len() int       { return len(f) / 8 }
func (f freelist) id(i int) int64 { return int64(native.Uint64(f[8*i:])) }

func (f freelist) has(id int64) bool {
	i := sort.Search(f.len(), func(i int) bool { return f.id(i) >= id })
	return i < f.len() && f.id(i) == id
}

// freelist returns the list that p holds, and whether it is one.
func (p page) freelist() (freelist, bool) {
	ids, count := freelist(p[pageHeadSize:]), int64(p.count())
	if count == 0xFFFF { // The real count did not fit.
		ids, count = ids[8:], ids.id(0)
	}
	if p.kind() != freelistPage || count < 0 || count > int64(ids.len()) {
		return nil, false
	}
	return ids[:8*count], true
}
