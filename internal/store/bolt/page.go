package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// bbolt trusts its pages. A wrong byte in one can hide records, send a search round
// in circles until the stack overflows, or free pages that are in use. So this package
// reads the pages itself, and checks each before bbolt is allowed to change it.

// A Page is one of bbolt's, with those that it overflows into: a head, an element
// for each key, and then the keys and values, in order and without gaps.
type Page []byte

const (
	PageHeadSize   = 16
	ElementSize    = 16
	BucketHeadSize = 16 // a bucket's root page and its sequence number

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
)

var Native = binary.NativeEndian

func (p Page) ID() int64     { return int64(Native.Uint64(p)) }
func (p Page) kind() uint16  { return Native.Uint16(p[8:]) }
func (p Page) Count() int    { return int(Native.Uint16(p[10:])) }
func (p Page) Length() int64 { return 1 + int64(Native.Uint32(p[12:])) } // in pages
func (p Page) IsLeaf() bool  { return p.kind() == leafPage }

// An element locates a key and a value in its page.
type element struct {
	Key, Value, End int64
	Flags           uint32 // 1 if the value is a bucket
}

func (p Page) LeafElement(i int) element {
	at := PageHeadSize + i*ElementSize
	e := p[at : at+ElementSize]
	key := int64(at) + int64(Native.Uint32(e[4:]))
	value := key + int64(Native.Uint32(e[8:]))
	return element{key, value, value + int64(Native.Uint32(e[12:])), Native.Uint32(e)}
}

func (p Page) element(i int) element {
	if p.IsLeaf() {
		return p.LeafElement(i)
	}
	at := PageHeadSize + i*ElementSize
	key := int64(at) + int64(Native.Uint32(p[at:]))
	end := key + int64(Native.Uint32(p[at+4:]))
	return element{Key: key, Value: end, End: end}
}

func (p Page) key(i int) []byte {
	e := p.element(i)
	return p[e.Key:e.Value]
}

func (p Page) record(i int) (key, value []byte) {
	e := p.LeafElement(i)
	return p[e.Key:e.Value], p[e.Value:e.End]
}

func (p Page) child(i int) int64 { return int64(Native.Uint64(p[PageHeadSize+i*ElementSize+8:])) }

// search returns the place of the first key that is not below key, and whether they are equal.
func (p Page) search(key []byte) (int, bool) {
	low, high := 0, p.Count()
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
func (p Page) check(slack int64) error {
	if len(p) < PageHeadSize || !p.IsLeaf() && (p.kind() != branchPage || p.Count() == 0) {
		return errors.New("it is neither a branch nor a leaf")
	}
	end := int64(PageHeadSize + p.Count()*ElementSize)
	if end > int64(len(p)) || p.Count() == 0 && len(bytes.Trim(p[PageHeadSize:], "\x00")) > 0 {
		return errLayout
	}
	var before []byte
	for i := range p.Count() {
		e := p.element(i)
		if e.Key != end || e.End > int64(len(p)) || e.Flags > 1 || e.Flags == 1 && !isBucket(p[e.Value:e.End]) {
			return errLayout
		}
		if bytes.Compare(before, p[e.Key:e.Value]) >= 0 {
			return errors.New("its keys are out of order")
		}
		before, end = p[e.Key:e.Value], e.End
	}
	if int64(len(p))-end >= slack {
		return errLayout
	}
	return nil
}

// isBucket reports whether value names a root page, or else holds a sound leaf.
func isBucket(value []byte) bool {
	if len(value) < BucketHeadSize {
		return false
	}
	inline := Page(value[BucketHeadSize:])
	if Native.Uint64(value) != 0 {
		return len(inline) == 0
	}
	return inline.check(1) == nil && inline.IsLeaf()
}
