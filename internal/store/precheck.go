package store

import (
	"cmp"
	"slices"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// precheck reads every page that bbolt will read to make a commit. bbolt would copy
// what it makes of a bad page into a good one, and the damage could never be found again.
func precheck(ps *bolt.Pages, erased []int64, all ...edits) error {
	events, err := ps.Part(bolt.EventsBucket, bolt.EventsTree)
	c := ps.NewCursor(events)
	c.Last()
	for i := 0; i < len(erased) && c.Err == nil; i++ {
		c.Visit(codec.IntKey(erased[i]), true, i == 0)
	}
	if err := cmp.Or(err, c.Err); err != nil {
		return err
	}
	for _, e := range slices.Concat(all...) {
		c.Tree, err = ps.Table(e.table)
		if err != nil {
			return err
		}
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
