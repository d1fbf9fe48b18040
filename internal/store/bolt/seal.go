package bolt

import (
	"errors"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
)

// Pages can all be sound and a tree still be wrong: under another name, or with
// one of its own leaves for a root. So each tree's ends are recorded beside it: a
// table's in its seal, and those of the events in the file's extent.

// sealOf is what a table's bucket holds as its sequence number: a checksum of its name, and one of its ends.
func sealOf(table codec.Table, first, last []byte) uint64 {
	return uint64(table.Salt())<<32 | uint64(codec.Checksum(first, last))
}

// Seal records the ends of a table that a commit has changed.
func Seal(table codec.Table, bucket *bbolt.Bucket) error {
	var last []byte
	first, _ := bucket.Cursor().First()
	if first != nil { // Last cannot be relied on in a bucket that this transaction has emptied.
		last, _ = bucket.Cursor().Last()
	}
	return bucket.SetSequence(sealOf(table, first, last))
}

// Table finds a derived table, and the first time checks its seal.
func (ps *Pages) Table(table codec.Table) (Tree, error) {
	derived, err := ps.Part(DerivedBucket, DerivedTree)
	if err != nil {
		return Tree{}, err
	}
	t, err := ps.bucket(derived, []byte(table), tableTree, table)
	if _, checked := ps.Checked.tables.Load(table); checked || err != nil {
		return t, err
	}
	if t.Role == tableTree {
		err = ps.checkSeal(t)
	} else {
		err = ps.eachBucket(derived, checkName) // It may be there under another.
	}
	if err == nil {
		ps.Checked.tables.Store(table, true)
	}
	return t, err
}

func checkName(t Tree) error {
	if uint32(t.seal>>32) != t.table.Salt() {
		return fmt.Errorf("%w: the derived table %q was stored under another name", errs.ErrDerived, t.table)
	}
	return nil
}

func (ps *Pages) checkSeal(t Tree) error {
	first, last := Cursor{pages: ps, Tree: t}, Cursor{pages: ps, Tree: t}
	first.Seek(nil)
	last.Last()
	if first.Err != nil {
		return first.Err
	} else if last.Err != nil {
		return last.Err
	}
	var err error
	if t.inline != nil {
		err = t.checkRecords(t.inline)
	}
	if err == nil && t.seal != sealOf(t.table, first.Key, last.Key) {
		err = errors.New("its name or its ends are not those that were stored")
	}
	if err != nil {
		return fmt.Errorf("%w: the derived table %q: %w", errs.ErrDerived, t.table, err)
	}
	return nil
}

// PartRoles says what each of the file's parts holds, by its name.
var PartRoles = map[string]role{string(MetaBucket): MetaTree, string(EventsBucket): EventsTree, string(DerivedBucket): DerivedTree}

// eachBucket visits the file's parts, or the derived tables.
func (ps *Pages) eachBucket(parent Tree, visit func(Tree) error) error {
	c := Cursor{pages: ps, Tree: parent}
	for c.Seek(nil); c.Key != nil; c.Step(1) {
		r, known := PartRoles[string(c.Key)]
		if parent.Role == DerivedTree {
			r, known = tableTree, true
		}
		if !known || !c.atBucket() {
			return parent.damage(parent.root, nil, nil, fmt.Errorf("it lists the unknown %q", c.Key))
		}
		if err := visit(bucketIn(c.Value, r, codec.Table(c.Key))); err != nil {
			return err
		}
	}
	return c.Err
}

// CheckParts fails if the file lists a part that a queue does not have.
func (ps *Pages) CheckParts() error {
	return ps.eachBucket(Tree{root: ps.root}, func(Tree) error { return nil })
}
