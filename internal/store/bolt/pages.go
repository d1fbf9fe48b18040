package bolt

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
)

// Pages is the mapped file as one transaction sees it.
type Pages struct {
	Data     []byte
	PageSize int64
	root     int64
	Checked  *Checked
}

// Checked remembers which pages have passed their checks, so that each is checked once.
type Checked struct {
	pages  []atomic.Uint64 // a bit for each; pages past these were written by this process
	tables sync.Map        // those whose seals hold
	// free lets a reader tell a page from an old copy of it. A writer has checked that at its start.
	free Freelist
}

func newChecked(tx *bbolt.Tx) *Checked {
	return &Checked{pages: make([]atomic.Uint64, tx.Size()/int64(tx.DB().Info().PageSize)/64+1)}
}

// Open returns the pages of a file that has just been opened, none of which has been checked.
func Open(tx *bbolt.Tx, meta MetaPage) Pages {
	ps := Of(tx, newChecked(tx))
	if list, err := ps.at(meta.Freelist()); err == nil && tx.DB().IsReadOnly() {
		ps.Checked.free, _ = list.Freelist() // A reader can do without.
	}
	return ps
}

// Reset returns a record in which no page has been checked.
func (t *Checked) Reset(tx *bbolt.Tx) *Checked {
	fresh := newChecked(tx)
	fresh.free = t.free
	return fresh
}

func (t *Checked) has(id int64) bool {
	return id/64 >= int64(len(t.pages)) || t.pages[id/64].Load()&(1<<(id%64)) != 0
}

// Of must be called before tx has changed anything.
func Of(tx *bbolt.Tx, t *Checked) Pages {
	info := tx.DB().Info()
	start := *(**byte)(unsafe.Pointer(&info.Data)) // The mapping is not Go's memory, and stays while tx is open.
	return Pages{unsafe.Slice(start, tx.Size()), int64(info.PageSize), int64(tx.Cursor().Bucket().Root()), t}
}

func (ps *Pages) count() int64 { return int64(len(ps.Data)) / ps.PageSize }

// at returns the page with the given id, if its head is right.
func (ps *Pages) at(id int64) (Page, error) {
	if id < 2 || id >= ps.count() {
		return nil, errors.New("the file has no such page")
	}
	p := Page(ps.Data[id*ps.PageSize:])
	if p.ID() != id || p.Length() > ps.count()-id {
		return nil, errors.New("it does not begin as that page should")
	}
	return p[:p.Length()*ps.PageSize], nil
}

// node returns a sound branch or leaf of t.
func (ps *Pages) node(t *Tree, id int64) (Page, error) {
	p, err := ps.at(id)
	if err != nil || ps.Checked.has(id) {
		return p, err
	}
	if err := p.check(ps.PageSize); err != nil {
		return nil, err
	}
	if ps.Checked.free.Has(id) {
		return nil, errInUseAndFree
	}
	if err := t.checkRecords(p); err != nil {
		return nil, err
	}
	ps.Checked.pages[id/64].Or(1 << (id % 64))
	return p, nil
}

// A Tree is one bucket. The zero tree is one that does not exist, and reads as empty.
type Tree struct {
	Role   role
	table  codec.Table
	root   int64
	inline Page // in place of a root page
	seal   uint64
}

type role uint8

// What a tree holds.
const (
	RootTree role = iota
	MetaTree
	EventsTree
	DerivedTree
	tableTree
)

// checkRecords tests a table's leaf whole, since a changed key would make its record seem absent.
// An event is tested when it is read, so that a bad one does not take its neighbours with it.
func (t *Tree) checkRecords(p Page) error {
	for i := 0; t.Role == tableTree && p.IsLeaf() && i < p.Count(); i++ {
		if key, value := p.record(i); t.table.Checked(key, value) == nil {
			return fmt.Errorf("record %x: %w", key, codec.ErrChecksum)
		}
	}
	return nil
}

// damage names a bad page of t, whose keys lie from low up to high. Either may be nil.
func (t *Tree) damage(id int64, low, high codec.Key, cause error) error {
	kind, holds := errs.ErrDamaged, "the list of the file's parts"
	switch t.Role {
	case MetaTree:
		holds = "the header"
	case DerivedTree:
		kind, holds = errs.ErrDerived, "the list of derived tables"
	case tableTree:
		kind, holds = errs.ErrDerived, fmt.Sprintf("part of the derived table %q", t.table)
	case EventsTree:
		holds = fmt.Sprintf("the events from %d on", max(low.Int(), 1))
		if high != nil {
			holds = fmt.Sprintf("events %d to %d", max(low.Int(), 1), high.Int()-1)
		}
	}
	if errors.Is(cause, errInUseAndFree) {
		kind = errs.ErrDamaged
	}
	return fmt.Errorf("%w: page %d, which holds %s: %w", kind, id, holds, cause)
}

// bucketIn returns the tree that a bucket's value describes.
func bucketIn(value []byte, r role, table codec.Table) Tree {
	t := Tree{Role: r, table: table, root: int64(Native.Uint64(value)), seal: Native.Uint64(value[8:])}
	if t.root == 0 {
		t.inline = value[BucketHeadSize:]
	}
	return t
}

// bucket finds a bucket in parent.
func (ps *Pages) bucket(parent Tree, name []byte, r role, table codec.Table) (Tree, error) {
	var path [2]Level
	c := Cursor{pages: ps, Tree: parent, Path: path[:0]}
	if !c.Seek(name) {
		return Tree{}, c.Err
	}
	if !c.atBucket() {
		return Tree{}, parent.damage(parent.root, nil, nil, errLayout)
	}
	return bucketIn(c.Value, r, table), nil
}

// Part finds one of the file's three parts.
func (ps *Pages) Part(name []byte, r role) (Tree, error) {
	return ps.bucket(Tree{root: ps.root}, name, r, "")
}

// PageSize is twice the usual size. bbolt writes each page with a system call of its own, so
// this makes large commits a sixth faster. A larger size would slow small commits.
const PageSize = 8 << 10

// The names of the file's three parts.
var (
	MetaBucket    = []byte("rewindq")
	EventsBucket  = []byte("events")
	DerivedBucket = []byte("derived")
)
