// Package bolt reads and checks the pages of a bbolt file.
//
// bbolt trusts its pages. A wrong byte in one can hide records, make a search loop
// until the stack overflows, or free pages that are in use. So each page is checked
// here before bbolt is allowed to change it.
package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// A Page is one of bbolt's, with those that it overflows into: a head, an element
// for each key, and then the keys and values, in order and without gaps.
type Page []byte

// The layout of a page.
const (
	PageHeadSize   = 16
	ElementSize    = 16
	BucketHeadSize = 16 // a bucket's root page and its sequence number

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
)

// Native is the byte order of a page.
var Native = binary.NativeEndian

// ID is the page's number, as its head states it.
func (p Page) ID() int64 { return int64(Native.Uint64(p)) }

// Count is the number of its elements.
func (p Page) Count() int { return int(Native.Uint16(p[10:])) }

// Length is the number of pages that it takes.
func (p Page) Length() int64 { return 1 + int64(Native.Uint32(p[12:])) }

// IsLeaf reports whether it holds records.
func (p Page) IsLeaf() bool { return p.kind() == leafPage }

func (p Page) kind() uint16 { return Native.Uint16(p[8:]) }

// An Element locates a key and a value in its page.
type Element struct {
	Key, Value, End int64
	Flags           uint32 // 1 if the value is a bucket
}

// LeafElement reads an element as a leaf's, whatever the page's head says.
func (p Page) LeafElement(i int) Element {
	at := PageHeadSize + i*ElementSize
	e := p[at : at+ElementSize]
	key := int64(at) + int64(Native.Uint32(e[4:]))
	value := key + int64(Native.Uint32(e[8:]))
	return Element{key, value, value + int64(Native.Uint32(e[12:])), Native.Uint32(e)}
}

func (p Page) element(i int) Element {
	if p.IsLeaf() {
		return p.LeafElement(i)
	}
	at := PageHeadSize + i*ElementSize
	key := int64(at) + int64(Native.Uint32(p[at:]))
	end := key + int64(Native.Uint32(p[at+4:]))
	return Element{Key: key, Value: end, End: end}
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
