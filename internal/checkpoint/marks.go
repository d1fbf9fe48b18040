package checkpoint

import (
	"bytes"
	"iter"
	"slices"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
)

// A job's events lead only backwards. So a long history has marks: the job's row at
// every 256th event, under its id and that event's Seq. A read of it starts at the nearest.
const (
	marksTable codec.Table = "marks"
	markEvery  uint32      = 256
	// shortHistory is how many events are read before marks are looked for.
	shortHistory = 16
)

// pairKey is the key of a record that belongs to the job with the given id.
func pairKey(id, n int64) codec.Key { return append(codec.IntKey(id), codec.IntKey(n)...) }

// ofJob yields such records, up or down from one, with the second number of each key.
func ofJob(r archive.Reader, table codec.Table, id, from int64, down bool) iter.Seq2[int64, store.Stored] {
	return func(yield func(int64, store.Stored) bool) {
		for stored := range r.Scan(table, pairKey(id, from), down) {
			rest, found := bytes.CutPrefix(stored.Key, codec.IntKey(id))
			if !found || !yield(codec.Key(rest).Int(), stored) {
				return
			}
		}
	}
}

func (l *Live) storeMarks(batch *store.Batch) {
	for i := range l.marks {
		batch.Put(marksTable, pairKey(l.marks[i].ID, l.marks[i].Last), new(l.marks[i:i+1]))
	}
}

func (l *Live) forgetMarks(row *index.Row, r archive.Reader, batch *store.Batch) {
	if row.Events < markEvery {
		return
	}
	l.marks = slices.DeleteFunc(l.marks, func(mark index.Row) bool { return mark.ID == row.ID })
	for _, stored := range ofJob(r, marksTable, row.ID, 0, false) {
		batch.Delete(marksTable, stored.Key)
	}
}

// EventsAfter returns the Seqs of a job's next events after seq, in order, given its latest. Of a
// long history it returns only some, and none only if there are no more.
func EventsAfter(row *index.Row, seq int64, r archive.Reader) ([]int64, error) {
	last := row.Last
	if row.Events >= markEvery {
		last = nextMark(row.ID, seq, last, r)
	}
	return seqsBetween(seq, last, r)
}

// nextMark returns the Seq of a job's first mark after seq, or last if that is earlier.
func nextMark(id, seq, last int64, r archive.Reader) int64 {
	for mark := range ofJob(r, marksTable, id, seq+1, false) {
		return min(mark, last)
	}
	return last
}

// seqsBetween lists a job's events after the Seq after, up to the one numbered last.
func seqsBetween(after, last int64, r archive.Reader) (seqs []int64, _ error) {
	if last <= after {
		return nil, nil
	}
	for head, err := range r.Chain(last) {
		if err != nil {
			return nil, err
		}
		seqs = append(seqs, head.Seq)
		if head.Prev <= after {
			break
		}
	}
	slices.Reverse(seqs)
	return seqs, nil
}

// Replay returns the row that a job's events up to the one numbered seq lead to. It finds them from the
// job's event numbered last, and ignores later ones. The row is zero if there are none, and may lack its lists.
func Replay(last, seq int64, r archive.Reader) (index.Row, error) {
	var seqs []int64
	for head, err := range r.Chain(last) {
		if err != nil {
			return index.Row{}, err
		}
		if len(seqs) == shortHistory {
			return rowFromMark(head.Job, last, min(seq, last), r)
		}
		seqs = append(seqs, head.Seq)
	}
	slices.Reverse(seqs)
	return applyAll(index.Row{}, seqs, seq, r)
}

func rowFromMark(id, last, seq int64, r archive.Reader) (index.Row, error) {
	mark := index.Rows{{}}
	for _, stored := range ofJob(r, marksTable, id, seq, true) {
		if err := stored.Decode(&mark); err != nil {
			return index.Row{}, err
		}
		break
	}
	start := mark[len(mark)-1]
	seqs, err := seqsBetween(start.Last, nextMark(id, seq, last, r), r)
	if err != nil {
		return index.Row{}, err
	}
	return applyAll(start, seqs, seq, r)
}

// applyAll moves a row on by those of the listed events that are numbered upTo or lower.
func applyAll(row index.Row, seqs []int64, upTo int64, r archive.Reader) (index.Row, error) {
	for e, err := range r.Each(slices.DeleteFunc(seqs, func(seq int64) bool { return seq > upTo })) {
		if err == nil {
			err = row.Apply(e)
		}
		if err != nil {
			return index.Row{}, err
		}
	}
	return row, nil
}
