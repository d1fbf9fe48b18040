package eventlog

import (
	"bytes"
	"fmt"
	"iter"
)

// A Stored record is one that a scan has reached and not yet decoded.
type Stored struct {
	Key   Key // valid as long as the reader
	table Table
	value []byte
	codec *Codec
}

// Decode fills into, which must be zero.
func (s Stored) Decode(into Record) error {
	err := errChecksum
	if body := s.table.checked(s.Key, s.value); body != nil {
		err = s.codec.decode(body, into)
	}
	if err != nil {
		return badRecord(ErrDerived, fmt.Sprintf("record %x of the derived table %q", []byte(s.Key), s.table), err)
	}
	return nil
}

// Get fills into with a table's record, and reports whether there is one. After an
// error it reports that there is, so that damage is never taken for absence.
func (r *Reader) Get(table Table, key Key, into Record) (bool, error) {
	if newer := r.pending.tables.find(table); newer != nil {
		if i := newer.seek(key, false); i < len(newer.changes) && bytes.Equal(newer.key(newer.changes[i]), key) {
			if value := newer.value(newer.changes[i]); len(value) > 0 {
				return true, Stored{key, table, value, r.codec}.Decode(into)
			}
			return false, nil
		} else if newer.dropped {
			return false, nil
		}
	}
	c := &r.records
	c.pages = &r.pages
	c.tree, c.err = r.table(table)
	if c.err != nil || !c.seek(key) {
		return c.err != nil, c.err
	}
	return true, Stored{key, table, c.value, r.codec}.Decode(into)
}

var noEdit = &edit{}

// Scan yields a table's records from the given key on, up or down. At a bad page it
// ends the whole [Log.Read], which returns the error.
func (r *Reader) Scan(table Table, from Key, down bool) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		newer, sign := r.pending.tables.find(table), 1
		if newer == nil {
			newer = noEdit
		}
		if down {
			sign = -1
		}
		filed := cursor{pages: &r.pages}
		if !newer.dropped {
			filed.tree, filed.err = r.table(table)
			abortOn(filed.err)
			filed.seekFrom(from, sign)
		}
		for i := newer.seek(from, down); ; {
			abortOn(filed.err)
			order := 1 // of the pending key against the file's
			if i >= 0 && i < len(newer.changes) {
				order = -1
				if filed.key != nil {
					order = sign * bytes.Compare(newer.key(newer.changes[i]), filed.key)
				}
			}
			stored := Stored{filed.key, table, filed.value, r.codec}
			if order <= 0 {
				stored.Key, stored.value = newer.key(newer.changes[i]), newer.value(newer.changes[i])
				i += sign
			}
			deleted := order <= 0 && len(stored.value) == 0
			if stored.Key == nil || !deleted && !yield(stored) {
				return
			}
			if order >= 0 {
				filed.step(sign)
			}
		}
	}
}

func (r *Reader) table(table Table) (t tree, err error) {
	t, known := r.tables[table]
	if !known && !r.oldFormat {
		t, err = r.pages.table(table)
		if err != nil {
			return t, err
		}
		if r.tables == nil {
			r.tables = map[Table]tree{}
		}
		r.tables[table] = t
	}
	return t, nil
}

// CheckTable tests the checksums of at most n records, from the given key on. It
// returns the key to go on from, or nil at the table's end.
func (r *Reader) CheckTable(table Table, from Key, n int) (Key, error) {
	for stored := range r.Scan(table, from, false) {
		n--
		if n < 0 {
			return bytes.Clone(stored.Key), nil
		}
		if err := stored.Decode(noFields{}); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

type noFields struct{}

func (noFields) Fields(*Codec) {}
