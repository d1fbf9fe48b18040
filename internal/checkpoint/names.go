package checkpoint

import (
	"encoding/binary"
	"slices"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
)

// The names table finds the jobs that have a name, such as a key, for four bytes each. A name's hash
// picks one of 16 parts. In each part, a record for every 8,192 ids lists postings: 19 more bits of
// a hash, and the place of a job among those ids. So a lookup reads a sixteenth of the table, in order.
const (
	namesTable  codec.Table = "names"
	nameParts               = 16
	placeBits               = 13
	placeMask               = 1<<placeBits - 1
	postingSize             = 4
)

// A Name is a value of one of a job's fields, hashed.
type Name uint32

// KeyName is the name of the jobs that have a key.
func KeyName(key string) Name { return Name(codec.Checksum([]byte("key\x00"), []byte(key))) }

func namesOf(row *index.Row) []Name {
	if row.Key() == "" {
		return nil
	}
	return []Name{KeyName(row.Key())}
}

func (n Name) record(id int64) nameRecord { return nameRecord{byte(n % nameParts), id >> placeBits} }

func (n Name) posting(id int64) uint32 { return uint32(n)&^placeMask | uint32(id&placeMask) }

type nameRecord struct {
	part byte
	span int64
}

func (r nameRecord) key() codec.Key { return append(codec.Key{r.part}, codec.IntKey(r.span)...) }

// A nameChange is what a record has gained and lost since the last checkpoint.
type nameChange struct {
	added   []byte
	removed map[uint32]bool
}

type names map[nameRecord]*nameChange

func (ns names) of(record nameRecord) *nameChange {
	if ns[record] == nil {
		ns[record] = &nameChange{removed: map[uint32]bool{}}
	}
	return ns[record]
}

func (ns names) add(row *index.Row) {
	for _, name := range namesOf(row) {
		change := ns.of(name.record(row.ID))
		change.added = binary.BigEndian.AppendUint32(change.added, name.posting(row.ID))
	}
}

func (ns names) remove(row *index.Row) {
	for _, name := range namesOf(row) {
		ns.of(name.record(row.ID)).removed[name.posting(row.ID)] = true
	}
}

func (ns names) checkpoint(r archive.Reader, batch *store.Batch) error {
	for record, change := range ns {
		var stored, kept blob
		if _, err := r.Get(namesTable, record.key(), &stored); err != nil {
			return err
		}
		for posting := range slices.Chunk(append(stored, change.added...), postingSize) {
			if !change.removed[binary.BigEndian.Uint32(posting)] {
				kept = append(kept, posting...)
			}
		}
		if len(kept) > 0 {
			batch.Put(namesTable, record.key(), &kept)
		} else {
			batch.Delete(namesTable, record.key())
		}
	}
	return nil
}

// appendJobs adds the ids of those of a record's jobs that may have the name.
func (n Name) appendJobs(ids []int64, span int64, postings []byte) []int64 {
	for ; len(postings) >= postingSize; postings = postings[postingSize:] {
		if posting := binary.BigEndian.Uint32(postings); posting&^placeMask == n.posting(0) {
			ids = append(ids, span<<placeBits|int64(posting&placeMask))
		}
	}
	return ids
}

// A Lookup finds the jobs that have a name, and about one in eight million of the others.
type Lookup struct {
	name   Name
	recent []int64
}

// Lookup copies what the table lacks.
func (l *Live) Lookup(name Name) Lookup {
	lookup := Lookup{name: name}
	for record, change := range l.names {
		if record.part == name.record(0).part {
			lookup.recent = name.appendJobs(lookup.recent, record.span, change.added)
		}
	}
	return lookup
}

// Jobs returns ids in no order. They include at least the first n from the given id on, up or down.
// The reader must be of the commit that [Live.Lookup] saw.
func (l Lookup) Jobs(from int64, down bool, n int, r archive.Reader) ([]int64, error) {
	var ids []int64
	first := l.name.record(from)
	for stored := range r.Scan(namesTable, first.key(), down) {
		if stored.Key[0] != first.part || len(ids) >= n {
			break
		}
		var postings blob
		if err := stored.Decode(&postings); err != nil {
			return nil, err
		}
		span := stored.Key[1:].Int()
		ids = l.name.appendJobs(ids, span, postings)
		if span == first.span {
			n += len(ids) // They may all lie before from.
		}
	}
	return append(ids, l.recent...), nil
}
