package store

import (
	"slices"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// bbolt would copy what it makes of a bad page into a good one, and the damage could
// never be found again. So a commit first reads every page that bbolt will.

// precheckBlocks takes the keys that are to be deleted, in order.
func precheckBlocks(c *bolt.Cursor, deleted []int64) error {
	c.Last()
	for i := 0; i < len(deleted) && c.Err == nil; i++ {
		c.Visit(codec.IntKey(deleted[i]), true, i == 0)
	}
	return c.Err
}

func precheckTables(ps *bolt.Pages, all ...edits) error {
	for _, e := range slices.Concat(all...) {
		tree, err := ps.Table(e.table)
		if err != nil {
			return err
		}
		c := ps.NewCursor(tree)
		precheckEdit(&c, e)
		if c.Err != nil {
			return c.Err
		}
	}
	return nil
}

func precheckEdit(c *bolt.Cursor, e *edit) {
	if e.dropped {
		for c.Seek(nil); c.Key != nil; {
			c.Step(1)
		}
		return
	}
	deletes := slices.ContainsFunc(e.changes, func(ch change) bool { return ch.value == ch.end })
	for i := 0; i < len(e.changes) && c.Err == nil; i++ {
		c.Visit(e.key(e.changes[i]), deletes, i == 0)
	}
}
