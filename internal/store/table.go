package store

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// A Stored record is one that a scan has reached and not yet decoded.
type Stored struct {
	Key   codec.Key // valid as long as the reader
	table codec.Table
	value []byte
}

// Decode fills into, which must be zero.
func (s Stored) Decode(into codec.Record) error {
	if err := s.table.Decode(s.Key, s.value, into); err != nil {
		return errs.BadRecord(errs.ErrDerived, fmt.Sprintf("record %x of the derived table %q", []byte(s.Key), s.table), err)
	}
	return nil
}

// Get fills into with a table's record, and reports whether there is one. After an
// error it reports that there is, so that damage is never taken for absence.
func (r *Reader) Get(table codec.Table, key codec.Key, into codec.Record) (bool, error) {
	if newer := r.pending.tables.find(table); newer != nil {
		if i := newer.seek(key, false); i < len(newer.changes) && bytes.Equal(newer.key(newer.changes[i]), key) {
			if value := newer.value(newer.changes[i]); len(value) > 0 {
				return true, Stored{key, table, value}.Decode(into)
			}
			return false, nil
		} else if newer.dropped {
			return false, nil
		}
	}
	c := &r.records
	c.Tree, c.Err = r.table(table)
	if c.Err != nil || !c.Seek(key) {
		return c.Err != nil, c.Err
	}
	return true, Stored{key, table, c.Value}.Decode(into)
}

var noEdit = &edit{}

// Scan yields a table's records from the given key on, up or down. At a bad page it
// ends the whole [File.Read], which returns the error.
func (r *Reader) Scan(table codec.Table, from codec.Key, down bool) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		newer, sign := r.pending.tables.find(table), 1
		if newer == nil {
			newer = noEdit
		}
		if down {
			sign = -1
		}
		inFile := r.pages.NewCursor(bolt.Tree{})
		if !newer.dropped {
			inFile.Tree, inFile.Err = r.table(table)
			abortOn(inFile.Err)
			inFile.SeekFrom(from, sign)
		}
		for i := newer.seek(from, down); ; {
			abortOn(inFile.Err)
			order := 1 // of the pending key against the file's
			if i >= 0 && i < len(newer.changes) {
				order = -1
				if inFile.Key != nil {
					order = sign * bytes.Compare(newer.key(newer.changes[i]), inFile.Key)
				}
			}
			stored := Stored{inFile.Key, table, inFile.Value}
			if order <= 0 {
				stored.Key, stored.value = newer.key(newer.changes[i]), newer.value(newer.changes[i])
				i += sign
			}
			deleted := order <= 0 && len(stored.value) == 0
			if stored.Key == nil || !deleted && !yield(stored) {
				return
			}
			if order >= 0 {
				inFile.Step(sign)
			}
		}
	}
}

func (r *Reader) table(table codec.Table) (t bolt.Tree, err error) {
	t, known := r.tables[table]
	if !known && !r.log.oldTables && r.log.format == Format {
		t, err = r.pages.Table(table)
		if err != nil {
			return t, err
		}
		if r.tables == nil {
			r.tables = map[codec.Table]bolt.Tree{}
		}
		r.tables[table] = t
	}
	return t, nil
}

// CheckTable tests the checksums of at most n records, from the given key on. It
// returns the key to go on from, or nil at the table's end.
func (r *Reader) CheckTable(table codec.Table, from codec.Key, n int) (codec.Key, error) {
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

func (noFields) Fields(*codec.Codec) {}
