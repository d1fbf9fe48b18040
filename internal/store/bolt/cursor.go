package bolt

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// maxDepth is more than a tree of any size needs, so only a cycle of pages reaches it.
const maxDepth = 32

var errMisplaced = errors.New("it does not belong where its parent page puts it")

// A Cursor walks a tree through sound pages only. Its key is nil at either end,
// and after an error.
type Cursor struct {
	pages      *Pages
	Tree       Tree
	Path       []Level
	Key, Value []byte
	Err        error
}

// A Level is one page on the way from the root to the cursor.
type Level struct {
	Page  Page
	Index int
	high  []byte // all of the page's keys are below it; nil if there is no bound
}

// NewCursor returns a cursor on t that is at no record yet.
func (ps *Pages) NewCursor(t Tree) Cursor { return Cursor{pages: ps, Tree: t} }

// Record returns the key under the cursor, followed by its value.
func (c *Cursor) Record() []byte { return c.Key[:len(c.Key)+len(c.Value)] }

func (c *Cursor) top() *Level { return &c.Path[len(c.Path)-1] }

func (c *Cursor) atBucket() bool { return c.top().Page.LeafElement(c.top().Index).Flags == 1 }

// start goes to the root, and reports whether the tree has any records.
func (c *Cursor) start() bool {
	c.Path, c.Key, c.Value, c.Err = c.Path[:0], nil, nil, nil
	root := c.Tree.inline
	if c.Tree.root != 0 {
		root, c.Err = c.pages.node(&c.Tree, c.Tree.root)
		if c.Err != nil {
			c.Err = c.Tree.damage(c.Tree.root, nil, nil, c.Err)
			return false
		}
	}
	if root == nil || root.Count() == 0 {
		return false
	}
	c.Path = append(c.Path, Level{Page: root})
	return true
}

// descend goes to the child under the cursor, which must begin with the key that its parent has for it.
func (c *Cursor) descend() bool {
	parent := c.top()
	id, low, high := parent.Page.child(parent.Index), parent.Page.key(parent.Index), parent.high
	if parent.Index+1 < parent.Page.Count() {
		high = parent.Page.key(parent.Index + 1)
	}
	p, err := c.pages.node(&c.Tree, id)
	if err == nil && (len(c.Path) == maxDepth || p.Count() == 0 || !bytes.Equal(p.key(0), low) ||
		high != nil && bytes.Compare(p.key(p.Count()-1), high) >= 0) {
		err = errMisplaced
	}
	if err != nil {
		c.Key, c.Value, c.Err = nil, nil, c.Tree.damage(id, low, high, err)
		return false
	}
	c.Path = append(c.Path, Level{Page: p, high: high})
	return true
}

// settle goes down to a record: the first below the cursor, or the last.
func (c *Cursor) settle(last bool) {
	for !c.top().Page.IsLeaf() {
		if !c.descend() {
			return
		}
		if top := c.top(); last {
			top.Index = top.Page.Count() - 1
		}
	}
	c.Key, c.Value = c.top().Page.record(c.top().Index)
}

// Last goes to the last record.
func (c *Cursor) Last() {
	if c.start() {
		c.top().Index = c.top().Page.Count() - 1
		c.settle(true)
	}
}

// Seek goes to the last record at or below key, or else to the first of all, and
// reports whether that has the key.
func (c *Cursor) Seek(key []byte) bool { return c.start() && c.seekBelow(key) }

// SeekNear is [Cursor.Seek] for a key that may be close to the last one in the same tree.
func (c *Cursor) SeekNear(key []byte) bool {
	for ; c.Key != nil && len(c.Path) > 1; c.Path = c.Path[:len(c.Path)-1] {
		if top := c.top(); bytes.Compare(top.Page.key(0), key) <= 0 && (top.high == nil || bytes.Compare(key, top.high) < 0) {
			return c.seekBelow(key)
		}
	}
	return c.Seek(key)
}

func (c *Cursor) seekBelow(key []byte) bool {
	for more := true; more; more = c.descend() {
		top := c.top()
		index, found := top.Page.search(key)
		top.Index = index
		if !found {
			top.Index = max(index-1, 0)
		}
		if top.Page.IsLeaf() {
			c.Key, c.Value = top.Page.record(top.Index)
			return found
		}
	}
	return false
}

// SeekFrom goes to the first record at or past key, going up (1) or down (-1).
func (c *Cursor) SeekFrom(key []byte, direction int) {
	c.Seek(key)
	if c.Key != nil && bytes.Compare(key, c.Key) == direction {
		c.Step(direction)
	}
}

// Step goes to the next record (1) or the one before (-1).
func (c *Cursor) Step(direction int) {
	for c.Key, c.Value = nil, nil; len(c.Path) > 0 && c.Err == nil; c.Path = c.Path[:len(c.Path)-1] {
		top := c.top()
		top.Index += direction
		if top.Index >= 0 && top.Index < top.Page.Count() {
			c.settle(direction < 0)
			return
		}
	}
}

// Visit reads the way to key, which is above the last one visited unless it is the first.
// For a deletion it also reads the pages that those on the way could be merged with.
func (c *Cursor) Visit(key []byte, deletes, first bool) {
	if !first && (c.Key == nil || c.top().high == nil || bytes.Compare(key, c.top().high) < 0) {
		return
	}
	c.Seek(key)
	if !deletes || c.Key == nil {
		return
	}
	for depth := 1; depth < len(c.Path); depth++ {
		for _, direction := range []int{-1, 1} {
			neighbour := Cursor{pages: c.pages, Tree: c.Tree, Path: slices.Clone(c.Path[:depth])}
			neighbour.Step(direction)
			c.Err = cmp.Or(c.Err, neighbour.Err)
		}
	}
}
