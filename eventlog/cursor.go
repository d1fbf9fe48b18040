package eventlog

import (
	"bytes"
	"errors"
)

// maxDepth is more than a tree of any size needs, so only a circle of pages reaches it.
const maxDepth = 32

var errMisplaced = errors.New("it does not belong where its parent page puts it")

// A cursor walks a tree through sound pages only. Its key is nil at either end,
// and after an error.
type cursor struct {
	pages      *pages
	tree       tree
	path       []level
	key, value []byte
	err        error
}

type level struct {
	page  page
	index int
	high  []byte // all of the page's keys are below it; nil if there is no bound
}

func (c *cursor) top() *level { return &c.path[len(c.path)-1] }

func (c *cursor) atBucket() bool { return c.top().page.leafElement(c.top().index).flags == 1 }

// start goes to the root, and reports whether the tree has any records.
func (c *cursor) start() bool {
	c.path, c.key, c.value, c.err = c.path[:0], nil, nil, nil
	root := c.tree.inline
	if c.tree.root != 0 {
		root, c.err = c.pages.node(&c.tree, c.tree.root)
		if c.err != nil {
			c.err = c.tree.damage(c.tree.root, nil, nil, c.err)
			return false
		}
	}
	if root == nil || root.count() == 0 {
		return false
	}
	c.path = append(c.path, level{page: root})
	return true
}

// descend goes to the child under the cursor, which must begin with the key that its parent has for it.
func (c *cursor) descend() bool {
	parent := c.top()
	id, low, high := parent.page.child(parent.index), parent.page.key(parent.index), parent.high
	if parent.index+1 < parent.page.count() {
		high = parent.page.key(parent.index + 1)
	}
	p, err := c.pages.node(&c.tree, id)
	if err == nil && (len(c.path) == maxDepth || p.count() == 0 || !bytes.Equal(p.key(0), low) ||
		high != nil && bytes.Compare(p.key(p.count()-1), high) >= 0) {
		err = errMisplaced
	}
	if err != nil {
		c.key, c.value, c.err = nil, nil, c.tree.damage(id, low, high, err)
		return false
	}
	c.path = append(c.path, level{page: p, high: high})
	return true
}

// settle goes down to a record: the first below the cursor, or the last.
func (c *cursor) settle(last bool) {
	for !c.top().page.isLeaf() {
		if !c.descend() {
			return
		}
		if top := c.top(); last {
			top.index = top.page.count() - 1
		}
	}
	c.key, c.value = c.top().page.record(c.top().index)
}

func (c *cursor) last() {
	if c.start() {
		c.top().index = c.top().page.count() - 1
		c.settle(true)
	}
}

// seek goes to the last record at or below key, or else to the first of all, and
// reports whether that has the key.
func (c *cursor) seek(key []byte) bool { return c.start() && c.seekBelow(key) }

// seekNear is seek for a key that may be close to the last one in the same tree.
func (c *cursor) seekNear(key []byte) bool {
	for ; c.key != nil && len(c.path) > 1; c.path = c.path[:len(c.path)-1] {
		if top := c.top(); bytes.Compare(top.page.key(0), key) <= 0 && (top.high == nil || bytes.Compare(key, top.high) < 0) {
			return c.seekBelow(key)
		}
	}
	return c.seek(key)
}

func (c *cursor) seekBelow(key []byte) bool {
	for more := true; more; more = c.descend() {
		top := c.top()
		index, found := top.page.search(key)
		top.index = index
		if !found {
			top.index = max(index-1, 0)
		}
		if top.page.isLeaf() {
			c.key, c.value = top.page.record(top.index)
			return found
		}
	}
	return false
}

// seekFrom goes to the first record at or past key, going up (1) or down (-1).
func (c *cursor) seekFrom(key []byte, direction int) {
	c.seek(key)
	if c.key != nil && bytes.Compare(key, c.key) == direction {
		c.step(direction)
	}
}

// step goes to the next record (1) or the one before (-1).
func (c *cursor) step(direction int) {
	for c.key, c.value = nil, nil; len(c.path) > 0 && c.err == nil; c.path = c.path[:len(c.path)-1] {
		top := c.top()
		top.index += direction
		if top.index >= 0 && top.index < top.page.count() {
			c.settle(direction < 0)
			return
		}
	}
}
