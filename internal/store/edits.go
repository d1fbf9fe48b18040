package store

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rewindq/rewindq/internal/codec"
)

// edits are one commit's changes to the derived tables.
type edits []*edit

// An edit holds the changes to one table. Once sealed, it does not change.
type edit struct {
	table              codec.Table
	dropped, scattered bool
	changes            []change
	data               []byte
}

// A change is a key and then a value in its edit's data. No value deletes.
type change struct{ key, value, end int }

func (es edits) find(table codec.Table) *edit {
	for _, e := range es {
		if e.table == table {
			return e
		}
	}
	return nil
}

func (es *edits) of(table codec.Table) *edit {
	e := es.find(table)
	if e == nil {
		e = &edit{table: table}
		*es = append(*es, e)
	}
	return e
}

func (e *edit) add(c change) { e.changes = append(e.changes, c) }

func (e *edit) key(c change) codec.Key { return e.data[c.key:c.value] }

// value is empty for a deletion.
func (e *edit) value(c change) []byte { return e.data[c.value:c.end] }

// seal leaves the last change to each key, in key order: bbolt takes quadratic time over unsorted keys.
func (es edits) seal(data []byte) {
	for _, e := range es {
		e.data = data
		order := func(a, b change) int { return bytes.Compare(e.key(a), e.key(b)) }
		if !slices.IsSortedFunc(e.changes, order) {
			slices.SortFunc(e.changes, func(a, b change) int { return cmp.Or(order(a, b), a.key-b.key) })
		}
		kept := e.changes[:0]
		for i, c := range e.changes {
			if i+1 == len(e.changes) || order(c, e.changes[i+1]) != 0 {
				kept = append(kept, c)
			}
		}
		e.changes = kept
	}
}

// seek returns the place of the first change at or past key, going up or down.
func (e *edit) seek(key codec.Key, down bool) int {
	i, found := slices.BinarySearchFunc(e.changes, key, func(c change, key codec.Key) int { return bytes.Compare(e.key(c), key) })
	if down && !found {
		i--
	}
	return i
}
