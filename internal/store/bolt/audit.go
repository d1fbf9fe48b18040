package bolt

import (
	"fmt"

	"github.com/rewindq/rewindq/internal/errs"
)

// An Audit finds what each page of the file is for. It reads the branches, which are
// about one page in 300, and leaves the checking of leaves to whoever reads them.
type Audit struct {
	*Pages
	use []pageUse
}

type pageUse uint8

const (
	unaccounted pageUse = iota
	inUse
	free
)

// NewAudit fails if a page has two uses, so that a commit could overwrite what is still needed.
func NewAudit(ps *Pages, meta MetaPage) (*Audit, error) {
	c := &Audit{ps, make([]pageUse, ps.count())}
	c.use[0], c.use[1] = inUse, inUse
	if err := c.countTree(Tree{root: ps.root}); err != nil {
		return nil, err
	}
	if err := c.countFree(meta.Freelist()); err != nil {
		return nil, fmt.Errorf("%w: page %d, which lists the free pages: %w", errs.ErrDamaged, meta.Freelist(), err)
	}
	return c, nil
}

func (c *Audit) countTree(t Tree) error {
	if t.root != 0 {
		if t.root < 0 || t.root >= c.count() || c.use[t.root] != unaccounted {
			return t.damage(t.root, nil, nil, errMisplaced)
		}
		c.use[t.root] = inUse
	}
	if depth := c.depthOf(t); depth > 1 {
		walk := Cursor{pages: c.Pages, Tree: t}
		if !walk.start() {
			return walk.Err
		}
		if err := c.countChildren(&walk, depth); err != nil {
			return err
		}
	}
	if t.Role == RootTree || t.Role == DerivedTree {
		return c.eachBucket(t, c.countTree)
	}
	return nil
}

// depthOf takes any page that is no branch for a leaf, so that a bad leaf keeps no queue from opening.
func (c *Audit) depthOf(t Tree) int {
	depth := 1
	for p, err := c.at(t.root); err == nil && p.kind() == branchPage && depth < maxDepth; p, err = c.at(p.child(0)) {
		depth++
	}
	return depth
}

// countChildren counts the pages below the branch that walk is at. All leaves lie at the given depth.
func (c *Audit) countChildren(walk *Cursor, depth int) error {
	branch := walk.top().Page
	if branch.IsLeaf() {
		return walk.Tree.damage(branch.ID(), branch.key(0), walk.top().high, errMisplaced)
	}
	for i := range branch.Count() {
		id := branch.child(i)
		if id < 0 || id >= c.count() || c.use[id] != unaccounted {
			return walk.Tree.damage(branch.ID(), branch.key(0), walk.top().high, fmt.Errorf("it cannot lead to page %d", id))
		}
		c.use[id] = inUse
		if len(walk.Path)+1 == depth {
			continue
		}
		walk.top().Index = i
		if !walk.descend() {
			return walk.Err
		}
		if err := c.countChildren(walk, depth); err != nil {
			return err
		}
		walk.Path = walk.Path[:len(walk.Path)-1]
	}
	return nil
}

func (c *Audit) countFree(listID int64) error {
	list, err := c.at(listID)
	if err != nil {
		return err
	}
	ids, ok := list.Freelist()
	for id := listID; ok && id < listID+list.Length(); id++ {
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
func (c *Audit) overflowsInto(id int64) bool {
	before := id - 1
	for c.use[before] == unaccounted {
		before--
	}
	if c.use[before] == free {
		return false
	}
	p, err := c.at(before) // If it is bad, whoever reads it will say so.
	return err == nil && before+p.Length() > id
}

// CheckComplete fails if a page has no use, for then a tree may have lost it.
func (c *Audit) CheckComplete() error {
	for id := int64(2); id < c.count(); id++ {
		if c.use[id] != unaccounted {
			continue
		}
		before, err := c.at(id - 1)
		if err != nil || c.use[id-1] != inUse || before.Length() == 1 {
			return fmt.Errorf("%w: page %d is neither in use nor free", errs.ErrDamaged, id)
		}
		id += before.Length() - 2
	}
	return nil
}
