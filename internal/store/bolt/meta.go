package bolt

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"sort"

	"github.com/rewindq/rewindq/internal/errs"
)

// A MetaPage is one of bbolt's first two, which commits overwrite in turn.
type MetaPage []byte

// MetaSize is how much of a meta page is used.
const MetaSize = 80

// Root is the page that lists the file's parts.
func (m MetaPage) Root() int64 { return int64(Native.Uint64(m[32:])) }

// Freelist is the page that lists the free ones.
func (m MetaPage) Freelist() int64 { return int64(Native.Uint64(m[48:])) }

// Pages is the number of pages in use or free.
func (m MetaPage) Pages() int64 { return int64(Native.Uint64(m[56:])) }
func (m MetaPage) txid() uint64 { return Native.Uint64(m[64:]) }

// Sound reports whether its checksum matches.
func (m MetaPage) Sound() bool {
	sum := fnv.New64a()
	sum.Write(m[PageHeadSize : MetaSize-8])
	return sum.Sum64() == Native.Uint64(m[MetaSize-8:])
}

// NewestMeta returns the newer of the meta pages that are sound, or nil. It also
// fails unless both are: bbolt makes do with either, and would silently drop the last commit.
func NewestMeta(file io.ReaderAt, pageSize int64) (newest MetaPage, failure error) {
	for number := range int64(2) {
		m := make(MetaPage, MetaSize)
		switch _, err := file.ReadAt(m, number*pageSize); {
		case err != nil && !errors.Is(err, io.EOF):
			failure = err
		case !m.Sound():
			failure = fmt.Errorf("%w: page %d fails its checksum, so the last commit may be missing", errs.ErrDamaged, number)
		case newest == nil || m.txid() > newest.txid():
			newest = m
		}
	}
	return newest, failure
}

// A Freelist holds the ids of the pages that commits may overwrite, in order.
type Freelist []byte

var errInUseAndFree = errors.New("it is in use, and yet listed as free")

func (f Freelist) len() int       { return len(f) / 8 }
func (f Freelist) id(i int) int64 { return int64(Native.Uint64(f[8*i:])) }

// Has reports whether a page is free.
func (f Freelist) Has(id int64) bool {
	i := sort.Search(f.len(), func(i int) bool { return f.id(i) >= id })
	return i < f.len() && f.id(i) == id
}

// Freelist returns the list that p holds, and whether it is one.
func (p Page) Freelist() (Freelist, bool) {
	ids, count := Freelist(p[PageHeadSize:]), int64(p.Count())
	if count == 0xFFFF { // The real count did not fit.
		ids, count = ids[8:], ids.id(0)
	}
	if p.kind() != freelistPage || count < 0 || count > int64(ids.len()) {
		return nil, false
	}
	return ids[:8*count], true
}
