package eventlog

import (
	"fmt"
	"io/fs"
	"sync"

	"go.etcd.io/bbolt"
)

// A census finds what each page of the file is for. It reads the branches, which are
// about one page in 300, and leaves the checking of leaves to whoever reads them.
type census struct {
	*pages
	use []pageUse
}

type pageUse uint8

const (
	unaccounted pageUse = iota
	inUse
	free
)

// takeCensus fails if a page has two uses, so that a commit could overwrite what is still needed.
func takeCensus(ps *pages, meta metaPage) (*census, error) {
	c := &census{ps, make([]pageUse, ps.count())}
	c.use[0], c.use[1] = inUse, inUse
	if err := c.countTree(tree{root: ps.root}); err != nil {
		return nil, err
	}
	if err := c.countFree(meta.freelist()); err != nil {
		return nil, fmt.Errorf("%w: page %d, which lists the free pages: %w", ErrDamaged, meta.freelist(), err)
	}
	return c, nil
}

func (c *census) countTree(t tree) error {
	if t.root != 0 {
		if t.root < 0 || t.root >= c.count() || c.use[t.root] != unaccounted {
			return t.damage(t.root, nil, nil, errMisplaced)
		}
		c.use[t.root] = inUse
	}
	if depth := c.depthOf(t); depth > 1 {
		walk := cursor{pages: c.pages, tree: t}
		if !walk.start() {
			return walk.err
		}
		if err := c.countChildren(&walk, depth); err != nil {
			return err
		}
	}
	if t.role == rootTree || t.role == derivedTree {
		return c.eachBucket(t, c.countTree)
	}
	return nil
}

// depthOf takes any page that is no branch for a leaf, so that a bad leaf keeps no queue from opening.
func (c *census) depthOf(t tree) int {
	depth := 1
	for p, err := c.at(t.root); err == nil && p.kind() == branchPage && depth < maxDepth; p, err = c.at(p.child(0)) {
		depth++
	}
	return depth
}

// countChildren counts the pages below the branch that walk is at. All leaves lie at the given depth.
func (c *census) countChildren(walk *cursor, depth int) error {
	branch := walk.top().page
	if branch.isLeaf() {
		return walk.tree.damage(branch.id(), branch.key(0), walk.top().high, errMisplaced)
	}
	for i := range branch.count() {
		id := branch.child(i)
		if id < 0 || id >= c.count() || c.use[id] != unaccounted {
			return walk.tree.damage(branch.id(), branch.key(0), walk.top().high, fmt.Errorf("it cannot lead to page %d", id))
		}
		c.use[id] = inUse
		if len(walk.path)+1 == depth {
			continue
		}
		walk.top().index = i
		if !walk.descend() {
			return walk.err
		}
		if err := c.countChildren(walk, depth); err != nil {
			return err
		}
		walk.path = walk.path[:len(walk.path)-1]
	}
	return nil
}

func (c *census) countFree(listID int64) error {
	list, err := c.at(listID)
	if err != nil {
		return err
	}
	ids, ok := list.freelist()
	for id := listID; ok && id < listID+list.length(); id++ {
		ok, c.use[id] = c.use[id] == unaccounted, inUse
	}
	if !ok {
		return errLayout
	}
	for i := range ids.len() {
		id := ids.id(i)
		if id < 0 || id >= c.count() || c.use[id] != unaccounted || c.overflowsInto(id) {
			return fmt.Errorf("it lists page %d, which is not free", id)
		}
		c.use[id] = free
	}
	return nil
}

// overflowsInto reports whether the nearest page in use before id reaches that far.
func (c *census) overflowsInto(id int64) bool {
	before := id - 1
	for c.use[before] == unaccounted {
		before--
	}
	if c.use[before] == free {
		return false
	}
	p, err := c.at(before) // If it is bad, whoever reads it will say so.
	return err == nil && before+p.length() > id
}

// checkComplete fails if a page has no use, for then a tree may have lost it.
func (c *census) checkComplete() error {
	for id := int64(2); id < c.count(); id++ {
		if c.use[id] != unaccounted {
			continue
		}
		before, err := c.at(id - 1)
		if err != nil || c.use[id-1] != inUse || before.length() == 1 {
			return fmt.Errorf("%w: page %d is neither in use nor free", ErrDamaged, id)
		}
		id += before.length() - 2
	}
	return nil
}

// census must be called while no commit is under way, and calls proceed once they may go on.
func (l *Log) census(proceed func(), then func(*census) error) error {
	return l.Read(func(r *Reader) error {
		meta, err := newestMeta(l.file, r.pages.pageSize)
		proceed()
		if err != nil {
			return err
		}
		c, err := takeCensus(&r.pages, meta)
		if err != nil {
			return err
		}
		return then(c)
	})
}

// CheckPages fails unless each page of the file has exactly one use. It must not be called during a read.
func (l *Log) CheckPages() error {
	l.mu.Lock()
	unlock := sync.OnceFunc(l.mu.Unlock)
	defer unlock()
	if l.closed {
		return fs.ErrClosed
	}
	_ = l.finishMove() // What it failed to store is still pending.
	return l.census(unlock, (*census).checkComplete)
}

// Distrust makes later reads check each page afresh.
func (l *Log) Distrust() error {
	return guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error {
			t := newTrust(tx)
			t.free = l.trust.Load().free
			l.trust.Store(t)
			return nil
		})
	})
}
