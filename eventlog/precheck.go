package eventlog

import (
	"bytes"
	"cmp"
	"slices"
)

// precheck reads every page that bbolt will read to make a commit. bbolt would copy
// what it makes of a bad page into a good one, and the damage could never be found again.
func (ps *pages) precheck(erased []int64, all ...edits) error {
	events, err := ps.part(eventsBucket, eventsTree)
	c := cursor{pages: ps, tree: events}
	c.last()
	for i := 0; i < len(erased) && c.err == nil; i++ {
		c.visit(IntKey(erased[i]), true, i == 0)
	}
	if err := cmp.Or(err, c.err); err != nil {
		return err
	}
	for _, e := range slices.Concat(all...) {
		c.tree, err = ps.table(e.table)
		if err != nil {
			return err
		}
		c.precheck(e)
		if c.err != nil {
			return c.err
		}
	}
	return nil
}

func (c *cursor) precheck(e *edit) {
	if e.dropped {
		for c.seek(nil); c.key != nil; {
			c.step(1)
		}
		return
	}
	deletes := slices.ContainsFunc(e.changes, func(ch change) bool { return ch.value == ch.end })
	for i := 0; i < len(e.changes) && c.err == nil; i++ {
		c.visit(e.key(e.changes[i]), deletes, i == 0)
	}
}

// visit reads the way to key, which is above the last one visited unless it is the first.
// For a deletion it also reads the pages that those on the way could be merged with.
func (c *cursor) visit(key []byte, deletes, first bool) {
	if !first && (c.key == nil || c.top().high == nil || bytes.Compare(key, c.top().high) < 0) {
		return
	}
	c.seek(key)
	if !deletes || c.key == nil {
		return
	}
	for depth := 1; depth < len(c.path); depth++ {
		for _, direction := range []int{-1, 1} {
			neighbour := cursor{pages: c.pages, tree: c.tree, path: slices.Clone(c.path[:depth])}
			neighbour.step(direction)
			c.err = cmp.Or(c.err, neighbour.err)
		}
	}
}
