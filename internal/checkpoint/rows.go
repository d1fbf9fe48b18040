package checkpoint

import (
	"slices"
	"sort"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// Rows are stored in blocks, each for a span of neighbouring ids. Each finished state has a
// table of its own, so that a list of dead jobs reads no others and opening reads none of them.
const spanIDs = 128

// A rowTable is one of those tables.
type rowTable uint8

const (
	inUnfinished rowTable = iota
	inSucceeded
	inDead
	inCancelled
	rowTables
)

var (
	tableNames  = [rowTables]codec.Table{"unfinished", "succeeded", "dead", "cancelled"}
	tableStates = [rowTables]projection.State{inSucceeded: projection.Succeeded, projection.Dead, projection.Cancelled}
)

func tableFor(s projection.State) rowTable { return rowTable(max(slices.Index(tableStates[:], s), 0)) }

// FinishedRows looks up the rows of jobs that are not in memory. It keeps the last block
// of each table, so it must not be used across a checkpoint.
type FinishedRows struct {
	spans [rowTables]int64 // 1 + the number of each block's
	rows  [rowTables]index.Rows
}

// Row returns a job's row, or [errs.ErrNotFound].
func (f *FinishedRows) Row(id int64, r archive.Reader) (index.Row, error) {
	for table := inSucceeded; table < rowTables && id > 0; table++ {
		rows, err := f.block(table, id/spanIDs, r)
		if err != nil {
			return index.Row{}, err
		}
		if i := sort.Search(len(rows), func(i int) bool { return rows[i].ID >= id }); i < len(rows) && rows[i].ID == id {
			return rows[i], nil
		}
	}
	return index.Row{}, errs.NotFound(id)
}

func (f *FinishedRows) block(table rowTable, span int64, r archive.Reader) (index.Rows, error) {
	if f.spans[table] != 1+span {
		f.spans[table], f.rows[table] = 0, f.rows[table][:0]
		if _, err := r.Get(tableNames[table], codec.IntKey(span), &f.rows[table]); err != nil {
			return nil, err
		}
		f.spans[table] = 1 + span
	}
	return f.rows[table], nil
}

func (f *FinishedRows) reset() { clear(f.spans[:]) }

// Row returns a job's row, from memory or else from the tables.
func (l *Live) Row(id int64, r archive.Reader) (index.Row, error) {
	if job, found := l.Jobs.Get(id); found {
		return job.Row, nil
	}
	if id > l.LastJob {
		return index.Row{}, errs.NotFound(id)
	}
	return l.finished.Row(id, r)
}

// storeSpan writes the blocks of a span that are out of date, and lets its finished jobs leave memory.
func (l *Live) storeSpan(span *dirtySpan, r archive.Reader, batch *store.Batch) error {
	jobs := l.jobsOf(span.number)
	superseded := slices.Clone(span.pruned)
	for _, job := range jobs {
		superseded = append(superseded, job.ID)
		span.tables[tableFor(job.State)] = span.tables[tableFor(job.State)] || job.Changed
	}
	slices.Sort(superseded)
	for table := range rowTables {
		if !span.tables[table] {
			continue
		}
		rows := l.scratch[:0]
		for _, job := range jobs {
			if tableFor(job.State) == table {
				rows = append(rows, job.Row)
			}
		}
		if table != inUnfinished { // All unfinished jobs are in memory.
			stored, err := l.finished.block(table, span.number, r)
			if err != nil {
				return err
			}
			rows = mergeRows(rows, without(stored, superseded), false)
		}
		l.scratch = rows
		if len(rows) > 0 {
			batch.Put(tableNames[table], codec.IntKey(span.number), &l.scratch)
		} else {
			batch.Delete(tableNames[table], codec.IntKey(span.number))
		}
	}
	l.finished.reset()
	l.clean(span, jobs)
	return nil
}

// without deletes the rows with the given ids, which are in order.
func without(rows index.Rows, ids []int64) index.Rows {
	return slices.DeleteFunc(rows, func(row index.Row) bool {
		_, found := slices.BinarySearch(ids, row.ID)
		return found
	})
}

// mergeRows adds more to rows. Both are in id order, rising unless down is set.
func mergeRows(rows, more index.Rows, down bool) index.Rows {
	i := len(rows) - 1
	rows = append(rows, more...)
	for j := len(more) - 1; i >= 0 && j >= 0; {
		if rows[i].ID > more[j].ID != down {
			rows[i+j+1] = rows[i]
			i--
		} else {
			rows[i+j+1] = more[j]
			j--
		}
		if i < 0 {
			copy(rows, more[:j+1])
		}
	}
	return rows
}
