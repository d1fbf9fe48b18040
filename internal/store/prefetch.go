package store

import (
	"sync/atomic"
	"unsafe"
)

// bbolt tells the system that its reads are random, so a scan of a file that is
// not cached would wait for the disk at every page. The log's pages mostly lie in
// order, so a scan asks for the stretch of the file that it is coming to.
const (
	stretchBytes = 2 << 20
	// prefetchAfter spares a short read, which would ask for far more than it needs.
	prefetchAfter = 3 // blocks
)

type prefetcher struct {
	on     bool
	blocks int // read so far
}

// prefetched holds 1 + the numbers of the stretches last asked for. A scan is many short reads, so they share it.
type prefetched [16]atomic.Int64

// ExpectScan says that the reader will go through much of the log, roughly in order.
func (r *Reader) ExpectScan() { r.prefetcher.on = true }

func (r *Reader) prefetch(value []byte) {
	p := &r.prefetcher
	p.blocks++
	if !p.on || p.blocks < prefetchAfter {
		return
	}
	offset := int64(uintptr(unsafe.Pointer(unsafe.SliceData(value))) - uintptr(unsafe.Pointer(unsafe.SliceData(r.pages.Data))))
	if offset < 0 || offset >= int64(len(r.pages.Data)) {
		return
	}
	stretch := offset / stretchBytes
	if r.log.prefetched[stretch%int64(len(prefetched{}))].Swap(stretch+1) != stretch+1 {
		willNeed(r.log.file, stretch*stretchBytes, 2*stretchBytes)
	}
}
