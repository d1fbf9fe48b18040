package eventlog

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"go.etcd.io/bbolt"
)

// pages is the mapped file as one transaction sees it.
type pages struct {
	data     []byte
	pageSize int64
	root     int64
	trust    *trust
}

// trust remembers which pages have passed their checks, so that each is checked once.
type trust struct {
	pages  []atomic.Uint64 // a bit for each; pages past these were written by this process
	tables sync.Map        // those whose seals hold
	// free lets a reader tell a page from an old copy of it. A writer has checked that at its start.
	free freelist
}

func newTrust(tx *bbolt.Tx) *trust {
	return &trust{pages: make([]atomic.Uint64, tx.Size()/int64(tx.DB().Info().PageSize)/64+1)}
}

// beginTrust returns the pages of a file that has just been opened.
func (l *Log) beginTrust(tx *bbolt.Tx, meta metaPage) pages {
	ps := pagesOf(tx, newTrust(tx))
	if list, err := ps.at(meta.freelist()); err == nil && tx.DB().IsReadOnly() {
		ps.trust.free, _ = list.freelist() // A reader can do without.
	}
	l.trust.Store(ps.trust)
	return ps
}

func (t *trust) has(id int64) bool {
	return id/64 >= int64(len(t.pages)) || t.pages[id/64].Load()&(1<<(id%64)) != 0
}

// pagesOf must be called before tx has changed anything.
func pagesOf(tx *bbolt.Tx, t *trust) pages {
	info := tx.DB().Info()
	start := *(**byte)(unsafe.Pointer(&info.Data)) // The mapping is not Go's memory, and stays while tx is open.
	return pages{unsafe.Slice(start, tx.Size()), int64(info.PageSize), int64(tx.Cursor().Bucket().Root()), t}
}

func (ps *pages) count() int64 { return int64(len(ps.data)) / ps.pageSize }

// at returns the page with the given id, if its head is right.
func (ps *pages) at(id int64) (page, error) {
	if id < 2 || id >= ps.count() {
		return nil, errors.New("the file has no such page")
	}
	p := page(ps.data[id*ps.pageSize:])
	if p.id() != id || p.length() > ps.count()-id {
		return nil, errors.New("it does not begin as that page should")
	}
	return p[:p.length()*ps.pageSize], nil
}

// node returns a sound branch or leaf of t.
func (ps *pages) node(t *tree, id int64) (page, error) {
	p, err := ps.at(id)
	if err != nil || ps.trust.has(id) {
		return p, err
	}
	if err := p.check(ps.pageSize); err != nil {
		return nil, err
	}
	if ps.trust.free.has(id) {
		return nil, errInUseAndFree
	}
	if err := t.checkRecords(p); err != nil {
		return nil, err
	}
	ps.trust.pages[id/64].Or(1 << (id % 64))
	return p, nil
}

// A tree is one bucket. The zero tree is one that does not exist, and reads as empty.
type tree struct {
	role   role
	table  Table
	root   int64
	inline page // in place of a root page
	seal   uint64
}

type role uint8

const (
	rootTree role = iota
	metaTree
	eventsTree
	derivedTree
	tableTree
)

// checkRecords tests a table's leaf whole, since a changed key would make its record seem absent.
// An event is tested when it is read, so that a bad one does not take its neighbours with it.
func (t *tree) checkRecords(p page) error {
	for i := 0; t.role == tableTree && p.isLeaf() && i < p.count(); i++ {
		if key, value := p.record(i); t.table.checked(key, value) == nil {
			return fmt.Errorf("record %x: %w", key, errChecksum)
		}
	}
	return nil
}

// damage names a bad page of t, whose keys lie from low up to high. Either may be nil.
func (t *tree) damage(id int64, low, high Key, cause error) error {
	kind, holds := ErrDamaged, "the list of the file's parts"
	switch t.role {
	case metaTree:
		holds = "the header"
	case derivedTree:
		kind, holds = ErrDerived, "the list of derived tables"
	case tableTree:
		kind, holds = ErrDerived, fmt.Sprintf("part of the derived table %q", t.table)
	case eventsTree:
		holds = fmt.Sprintf("the events from %d on", max(low.Int(), 1))
		if high != nil {
			holds = fmt.Sprintf("events %d to %d", max(low.Int(), 1), high.Int()-1)
		}
	}
	if errors.Is(cause, errInUseAndFree) {
		kind = ErrDamaged
	}
	return fmt.Errorf("%w: page %d, which holds %s: %w", kind, id, holds, cause)
}

// bucketIn returns the tree that a bucket's value describes.
func bucketIn(value []byte, r role, table Table) tree {
	t := tree{role: r, table: table, root: int64(native.Uint64(value)), seal: native.Uint64(value[8:])}
	if t.root == 0 {
		t.inline = value[bucketHeadSize:]
	}
	return t
}

// bucket finds a bucket in parent.
func (ps *pages) bucket(parent tree, name []byte, r role, table Table) (tree, error) {
	var path [2]level
	c := cursor{pages: ps, tree: parent, path: path[:0]}
	if !c.seek(name) {
		return tree{}, c.err
	}
	if !c.atBucket() {
		return tree{}, parent.damage(parent.root, nil, nil, errLayout)
	}
	return bucketIn(c.value, r, table), nil
}

// part finds one of the file's three parts.
func (ps *pages) part(name []byte, r role) (tree, error) {
	return ps.bucket(tree{root: ps.root}, name, r, "")
}
