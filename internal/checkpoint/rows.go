package checkpoint

import (
	"cmp"
	"slices"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// Rows are stored by state. Each finished state has a table of its own, so that a
// list of dead jobs reads no others and opening reads none of them.
const (
	inNoTable uint8 = iota
	inUnfinished
	inSucceeded
	inDead
	inCancelled
)

var (
	rowTables   = [...]codec.Table{inUnfinished: "unfinished", "succeeded", "dead", "cancelled"}
	tableStates = [...]projection.State{inSucceeded: projection.Succeeded, projection.Dead, projection.Cancelled}
)

func tableFor(s projection.State) uint8 {
	if !s.Finished() {
		return inUnfinished
	}
	return uint8(slices.Index(tableStates[:], s))
}

// Row returns a job's row, from memory or else as [StoredRow] does.
func (l *Live) Row(id int64, r archive.Reader) (index.Row, error) {
	if job, found := l.Jobs.Get(id); found {
		return job.Row, nil
	}
	if id > l.LastJob {
		return index.Row{}, errs.NotFound(id)
	}
	return StoredRow(id, r)
}

// StoredRow returns the row of a job that is not in memory. Only the part that [index.Row.Fields] keeps is set.
func StoredRow(id int64, r archive.Reader) (index.Row, error) {
	for _, table := range rowTables[inSucceeded:] {
		row := index.Row{ID: id}
		if found, err := r.Get(table, codec.IntKey(id), &row); found {
			return row, err
		}
	}
	return index.Row{}, errs.NotFound(id)
}

func (l *Live) storeRows(batch *store.Batch) {
	slices.SortFunc(l.changed, func(a, b *index.Job) int { return cmp.Compare(a.ID, b.ID) })
	lastBlock := int64(-1)
	for _, job := range l.changed {
		from, to := job.Table, tableFor(job.State)
		if !job.Changed { // It was pruned.
			to = inNoTable
		}
		if block := job.ID / blockIDs; (from == inUnfinished || to == inUnfinished) && block != lastBlock {
			l.storeBlock(block, batch)
			lastBlock = block
		}
		if from > inUnfinished && from != to {
			batch.Delete(rowTables[from], codec.IntKey(job.ID))
		}
		if to > inUnfinished {
			batch.Put(rowTables[to], codec.IntKey(job.ID), &job.Row)
		}
		job.Table = to
	}
}
