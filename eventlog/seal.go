package eventlog

import (
	"errors"
	"fmt"

	"go.etcd.io/bbolt"
)

// Pages can all be sound and a tree still be wrong: under another name, or with
// one of its own leaves for a root. So each tree's ends are recorded beside it: a
// table's in its seal, and those of the events in the [extent].

// sealOf is what a table's bucket holds as its sequence number: a checksum of its name, and one of its ends.
func sealOf(table Table, first, last []byte) uint64 {
	return uint64(table.salt())<<32 | uint64(checksum(first, last))
}

func seal(table Table, bucket *bbolt.Bucket) error {
	var last []byte
	first, _ := bucket.Cursor().First()
	if first != nil { // Last cannot be relied on in a bucket that this transaction has emptied.
		last, _ = bucket.Cursor().Last()
	}
	return bucket.SetSequence(sealOf(table, first, last))
}

// table finds a derived table, and the first time checks its seal.
func (ps *pages) table(table Table) (tree, error) {
	derived, err := ps.part(derivedBucket, derivedTree)
	if err != nil {
		return tree{}, err
	}
	t, err := ps.bucket(derived, []byte(table), tableTree, table)
	if _, checked := ps.trust.tables.Load(table); checked || err != nil {
		return t, err
	}
	if t.role == tableTree {
		err = ps.checkSeal(t)
	} else {
		err = ps.eachBucket(derived, checkName) // It may be there under another.
	}
	if err == nil {
		ps.trust.tables.Store(table, true)
	}
	return t, err
}

func checkName(t tree) error {
	if uint32(t.seal>>32) != t.table.salt() {
		return fmt.Errorf("%w: the derived table %q was stored under another name", ErrDerived, t.table)
	}
	return nil
}

func (ps *pages) checkSeal(t tree) error {
	first, last := cursor{pages: ps, tree: t}, cursor{pages: ps, tree: t}
	first.seek(nil)
	last.last()
	if first.err != nil {
		return first.err
	} else if last.err != nil {
		return last.err
	}
	var err error
	if t.inline != nil {
		err = t.checkRecords(t.inline)
	}
	if err == nil && t.seal != sealOf(t.table, first.key, last.key) {
		err = errors.New("its name or its ends are not those that were stored")
	}
	if err != nil {
		return fmt.Errorf("%w: the derived table %q: %w", ErrDerived, t.table, err)
	}
	return nil
}

var partRoles = map[string]role{string(metaBucket): metaTree, string(eventsBucket): eventsTree, string(derivedBucket): derivedTree}

// eachBucket visits the file's parts, or the derived tables.
func (ps *pages) eachBucket(parent tree, visit func(tree) error) error {
	c := cursor{pages: ps, tree: parent}
	for c.seek(nil); c.key != nil; c.step(1) {
		r, known := partRoles[string(c.key)]
		if parent.role == derivedTree {
			r, known = tableTree, true
		}
		if !known || !c.atBucket() {
			return parent.damage(parent.root, nil, nil, fmt.Errorf("it lists the unknown %q", c.key))
		}
		if err := visit(bucketIn(c.value, r, Table(c.key))); err != nil {
			return err
		}
	}
	return c.err
}
