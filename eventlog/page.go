package eventlog

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// bbolt trusts its pages. A wrong byte in one can hide records, send a search round
// in circles until the stack overflows, or free pages that are in use. So this package
// reads the pages itself, and checks each before bbolt is allowed to change it.

// A page is one of bbolt's, with those that it overflows into: a head, an element
// for each key, and then the keys and values, in order and without gaps.
type page []byte

const (
	pageHeadSize   = 16
	elementSize    = 16
	bucketHeadSize = 16 // a bucket's root page and its sequence number

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
)

var native = binary.NativeEndian

func (p page) id() int64     { return int64(native.Uint64(p)) }
func (p page) kind() uint16  { return native.Uint16(p[8:]) }
func (p page) count() int    { return int(native.Uint16(p[10:])) }
func (p page) length() int64 { return 1 + int64(native.Uint32(p[12:])) } // in pages
func (p page) isLeaf() bool  { return p.kind() == leafPage }

// An element locates a key and a value in its page.
type element struct {
	key, value, end int64
	flags           uint32 // 1 if the value is a bucket
}

func (p page) leafElement(i int) element {
	at := pageHeadSize + i*elementSize
	e := p[at : at+elementSize]
	key := int64(at) + int64(native.Uint32(e[4:]))
	value := key + int64(native.Uint32(e[8:]))
	return element{key, value, value + int64(native.Uint32(e[12:])), native.Uint32(e)}
}

func (p page) element(i int) element {
	if p.isLeaf() {
		return p.leafElement(i)
	}
	at := pageHeadSize + i*elementSize
	key := int64(at) + int64(native.Uint32(p[at:]))
	end := key + int64(native.Uint32(p[at+4:]))
	return element{key: key, value: end, end: end}
}

func (p page) key(i int) []byte {
	e := p.element(i)
	return p[e.key:e.value]
}

func (p page) record(i int) (key, value []byte) {
	e := p.leafElement(i)
	return p[e.key:e.value], p[e.value:e.end]
}

func (p page) child(i int) int64 { return int64(native.Uint64(p[pageHeadSize+i*elementSize+8:])) }

// search returns the place of the first key that is not below key, and whether they are equal.
func (p page) search(key []byte) (int, bool) {
	low, high := 0, p.count()
	for low < high {
		middle := (low + high) / 2
		switch order := bytes.Compare(p.key(middle), key); {
		case order == 0:
			return middle, true
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return low, false
}

var errLayout = errors.New("its records do not fit together")

// check fails unless p is a branch or a leaf as bbolt writes them, with fewer than slack bytes unused.
func (p page) check(slack int64) error {
	if len(p) < pageHeadSize || !p.isLeaf() && (p.kind() != branchPage || p.count() == 0) {
		return errors.New("it is neither a branch nor a leaf")
	}
	end := int64(pageHeadSize + p.count()*elementSize)
	if end > int64(len(p)) || p.count() == 0 && len(bytes.Trim(p[pageHeadSize:], "\x00")) > 0 {
		return errLayout
	}
	var before []byte
	for i := range p.count() {
		e := p.element(i)
		if e.key != end || e.end > int64(len(p)) || e.flags > 1 || e.flags == 1 && !isBucket(p[e.value:e.end]) {
			return errLayout
		}
		if bytes.Compare(before, p[e.key:e.value]) >= 0 {
			return errors.New("its keys are out of order")
		}
		before, end = p[e.key:e.value], e.end
	}
	if int64(len(p))-end >= slack {
		return errLayout
	}
	return nil
}

// isBucket reports whether value names a root page, or else holds a sound leaf.
func isBucket(value []byte) bool {
	if len(value) < bucketHeadSize {
		return false
	}
	inline := page(value[bucketHeadSize:])
	if native.Uint64(value) != 0 {
		return len(inline) == 0
	}
	return inline.check(1) == nil && inline.isLeaf()
}
