package eventlog

import (
	"bytes"
	"fmt"
	"iter"

	"go.etcd.io/bbolt"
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
	if err := s.codec.decodeValue(s.Key, s.value, into); err != nil {
		return badRecord(fmt.Sprintf("record %x of the derived table %q", []byte(s.Key), s.table), err)
	}
	return nil
}

// Get fills into with a table's record, and reports whether there is one.
func (r *Reader) Get(table Table, key Key, into Record) (bool, error) {
	for stored := range r.Scan(table, key, false) {
		if bytes.Equal(stored.Key, key) {
			return true, stored.Decode(into)
		}
		break
	}
	return false, nil
}

var noEdit = &edit{}

// Scan yields a table's records from the given key on, up or down.
func (r *Reader) Scan(table Table, from Key, down bool) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		newer, sign := r.pending.tables.find(table), 1
		if newer == nil {
			newer = noEdit
		}
		if down {
			sign = -1
		}
		filed := tableCursor{down: down}
		if !newer.dropped {
			filed.seek(r.bucket(table), from)
		}
		for i := newer.seek(from, down); ; {
			order := 1 // of the pending key against the file's
			if i >= 0 && i < len(newer.changes) {
				if order = -1; filed.key != nil {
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
				filed.step()
			}
		}
	}
}

// bucket returns nil for a table that has never had a record.
func (r *Reader) bucket(table Table) *bbolt.Bucket {
	bucket, known := r.tables[table]
	if !known {
		if bucket = r.tx.Bucket(derivedBucket); bucket != nil {
			bucket = bucket.Bucket([]byte(table))
		}
		if r.tables == nil {
			r.tables = map[Table]*bbolt.Bucket{}
		}
		r.tables[table] = bucket
	}
	return bucket
}

// A tableCursor walks a bucket in one direction. Its key is nil at the end.
type tableCursor struct {
	cursor     *bbolt.Cursor
	down       bool
	key, value []byte
}

func (c *tableCursor) seek(bucket *bbolt.Bucket, from Key) {
	if bucket == nil {
		return
	}
	c.cursor = bucket.Cursor()
	if c.key, c.value = c.cursor.Seek(from); c.down && c.key == nil {
		c.key, c.value = c.cursor.Last()
	} else if c.down && !bytes.Equal(c.key, from) {
		c.step()
	}
}

func (c *tableCursor) step() {
	if c.down {
		c.key, c.value = c.cursor.Prev()
	} else {
		c.key, c.value = c.cursor.Next()
	}
}

// CheckTable tests the checksums of at most n records, from the given key on. It
// returns the key to go on from, or nil at the table's end.
func (r *Reader) CheckTable(table Table, from Key, n int) (Key, error) {
	for stored := range r.Scan(table, from, false) {
		if n--; n < 0 {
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
