package damage_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

const (
	pageSize  = 8 << 10
	blockSize = 4 << 10
)

// A harm is one way to damage an image.
type harm struct {
	name  string
	apply func(*image)
}

// harms sorts them by kind, so that a short run can try some of each.
type harms map[string][]harm

func (h harms) add(kind string, place any, apply func(*image)) {
	h[kind] = append(h[kind], harm{fmt.Sprint(kind, " ", place), apply})
}

func (h harms) flip(kind string, at int, mask byte) {
	h.add(kind, fmt.Sprintf("%d+%d^%d", at/pageSize, at%pageSize, mask), func(im *image) { im.file[at] ^= mask })
}

// flipEach flips a low bit and any bit in each byte of a stretch.
func (h harms) flipEach(kind string, at, size int, random *rand.Rand) {
	for i := range size {
		h.flip(kind, at+i, 1<<random.IntN(8))
		if i%4 == 0 {
			h.flip(kind, at+i, 1)
		}
	}
}

// pagesOf has bbolt say what the pages are. It lists the first of each that overflows.
func pagesOf(t *testing.T, im image) (kinds map[int]string, end int) {
	db, err := bbolt.Open(im.write(t), 0, &bbolt.Options{ReadOnly: true, PreLoadFreelist: true})
	expect.OK(t, err)
	defer db.Close()
	kinds = map[int]string{}
	expect.OK(t, db.View(func(tx *bbolt.Tx) error {
		for ; ; end++ {
			info, err := tx.Page(end)
			if info == nil {
				return err
			}
			kinds[end] = info.Type
			if info.Type != "free" {
				end += info.OverflowCount
			}
		}
	}))
	return kinds, end
}

func harmsToFile(t *testing.T, sound image, random *rand.Rand) harms {
	h := harms{}
	kinds, end := pagesOf(t, sound)
	for id := range end {
		at := id * pageSize
		h.add("zeroed page", id, func(im *image) { clear(im.file[at : at+pageSize]) })
		cut := at + random.IntN(2)*random.IntN(pageSize)
		h.add("cut at", max(cut, 100), func(im *image) { im.file = im.file[:max(cut, 100)] })
		for range 4 {
			h.flip("any byte", at+random.IntN(pageSize), byte(1+random.IntN(255)))
		}
		h.aimAt(kinds[id], sound.file[at:], at, end, random)
	}
	h.add("zeroed meta pages", "0 and 1", func(im *image) { clear(im.file[:2*pageSize]) })
	return h
}

func (h harms) aimAt(kind string, page []byte, at, end int, random *rand.Rand) {
	native := binary.NativeEndian
	count := int(native.Uint16(page[10:]))
	point := func(kind string, place, to int) {
		h.add(kind, fmt.Sprintf("%d+%d to %d", at/pageSize, place, to), func(im *image) { native.PutUint64(im.file[at+place:], uint64(to)) })
	}
	switch kind {
	case "meta":
		h.flipEach("meta page", at+16*random.IntN(2), 64, random)
		return
	case "freelist":
		h.flipEach("freelist", at, 32, random)
		for to := range end {
			point("free page", 16+8*random.IntN(count), to)
		}
	case "branch":
		h.flipEach("branch element", at+16+16*random.IntN(count), 16, random)
		h.flipEach("branch key", at+16+16*count, 16, random)
		point("circle", 24, at/pageSize)
		for to := 0; to < end; to += 1 + random.IntN(2) {
			point("child", 24+16*random.IntN(count), to)
		}
	case "leaf":
		for i := range count {
			element := 16 + 16*i
			key := element + int(native.Uint32(page[element+4:]))
			value := key + int(native.Uint32(page[element+8:]))
			if page[element] == 1 {
				h.flip("bucket name", at+key+random.IntN(value-key), 1)
				h.flipEach("bucket head", at+value, min(int(native.Uint32(page[element+12:])), 32), random)
				for range 12 {
					point("bucket root", value, random.IntN(end))
				}
			} else if random.IntN(count) < 2 {
				h.flip("leaf element", at+element+random.IntN(16), 1<<random.IntN(8))
				h.flip("key", at+value-1, 1<<random.IntN(3))
			}
		}
	default:
		return
	}
	h.add("smaller count", at/pageSize, func(im *image) { native.PutUint16(im.file[at+10:], uint16(count-1)) })
	h.add("no count", at/pageSize, func(im *image) { native.PutUint16(im.file[at+10:], 0) })
	for _, place := range []int{0, 8, 10, 11, 12, 15} {
		h.flip("page head", at+place, 1<<random.IntN(8))
	}
}

// harmsToTail spares the last frame. Damage there looks like a write that was never acknowledged.
func harmsToTail(sound, other image, random *rand.Rand) harms {
	h := harms{}
	h.add("tail", "missing", func(im *image) { im.tail = nil })
	h.add("foreign tail", "", func(im *image) { im.tail = other.tail })
	for _, size := range []int{0, blockSize, 3*blockSize + 20, len(sound.tail) - 1} {
		h.add("tail cut at", size, func(im *image) { im.tail = im.tail[:size] })
	}
	h.add("zeroed frame", 0, func(im *image) { clear(im.tail[:blockSize]) })
	_, frames := framesOf(sound.tail)
	for _, at := range frames[max(len(frames)-lateJobs, 0) : len(frames)-1] {
		h.add("zeroed frame", at, func(im *image) { clear(im.tail[at : at+blockSize]) })
		for _, place := range []int{at + random.IntN(16), at + 16 + random.IntN(36), random.IntN(52)} {
			h.add("tail byte", place, func(im *image) { im.tail[place] ^= 4 })
		}
	}
	return h
}

// framesOf returns the offsets of a tail's frames, oldest first: those of the half that
// was in use, and the older ones, whose events the file may hold as well.
func framesOf(tail []byte) (older, inUse []int) {
	var frames []int
	for at := blockSize; at < len(tail); at += blockSize {
		if bytes.Equal(tail[at:at+8], tail[:8]) {
			frames = append(frames, at)
		}
	}
	firstEvent := func(at int) []byte { return tail[at+20 : at+28] }
	slices.SortFunc(frames, func(a, b int) int { return bytes.Compare(firstEvent(a), firstEvent(b)) })
	first := len(frames) - 1
	for first > 0 && (frames[first]-blockSize)%(len(tail)/2-blockSize/2) != 0 { // A half begins there.
		first--
	}
	return frames[:first], frames[first:]
}
