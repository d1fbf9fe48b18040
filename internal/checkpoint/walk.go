package checkpoint

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// A Walk visits all rows in id order, a bounded stretch at a time.
type Walk struct {
	Next int64 // the first id not yet visited
	End  int64 // if not 0, the first id not to visit
	Down bool
	Done bool
	// Wanted, if set, selects rows by their state.
	Wanted func(projection.State) bool
	// Checkpointed takes jobs that have not changed since the last checkpoint
	// from that checkpoint, and not from memory. Such a walk goes up.
	Checkpointed bool

	rows     index.Rows // of the stretch
	stored   index.Rows // of one table
	inMemory []int64    // the positions of its jobs in memory, whose stored rows are out of date
	size     int        // about the most rows that the stretch takes from memory, or from one table
	end      int64      // the position before which the stretch ends
}

// position rises along the walk.
func (w *Walk) position(id int64) int64 {
	if w.Down {
		return -id
	}
	return id
}

func (w *Walk) limit() int64 { return cmp.Or(w.position(w.End), math.MaxInt64) }

func (w *Walk) wants(s projection.State) bool { return w.Wanted == nil || w.Wanted(s) }

// Step returns the rows of the next stretch, in order, having read about n from
// memory and n from each table at most. They are valid until the next step.
func (w *Walk) Step(l *Live, r archive.Reader, n int) ([]index.Row, error) {
	w.Copy(l, n)
	return w.Merge(r)
}

// Copy is the part of a step that needs the live state.
func (w *Walk) Copy(l *Live, n int) {
	w.rows, w.inMemory = w.rows[:0], w.inMemory[:0]
	w.size, w.end = n, w.limit()
	if w.Checkpointed || !slices.ContainsFunc(unfinishedStates, w.wants) { // It can pass over the backlog.
		w.copyChanged(l)
	} else {
		w.copyFrom(l, w.Next, func(int64) bool { return true })
	}
}

var unfinishedStates = slices.DeleteFunc(projection.States(), func(s projection.State) bool { return s.Finished() || s == projection.Failed })

func (w *Walk) copyChanged(l *Live) {
	walk := l.dirty.Ascend
	if w.Down {
		walk = l.dirty.Descend
	}
	walk(w.Next/spanIDs, func(span int64, _ *dirtySpan) bool {
		from := w.startOf(span)
		if w.position(from) < w.end {
			w.copyFrom(l, from, func(id int64) bool { return id/spanIDs == span })
		}
		return w.position(from) < w.end
	})
}

// startOf returns the first id of a span that the walk has yet to visit.
func (w *Walk) startOf(span int64) int64 {
	if w.Down {
		return min(span*spanIDs+spanIDs-1, w.Next)
	}
	return max(span*spanIDs, w.Next)
}

func (w *Walk) copyFrom(l *Live, from int64, while func(id int64) bool) {
	walk := l.Jobs.Ascend
	if w.Down {
		walk = l.Jobs.Descend
	}
	walk(from, func(id int64, job *index.Job) bool {
		if len(w.inMemory) == w.size {
			w.end = min(w.end, w.position(id))
		}
		if w.position(id) >= w.end || !while(id) {
			return false
		}
		if job.Changed || !w.Checkpointed {
			w.inMemory = append(w.inMemory, w.position(id))
			if w.wants(job.State) {
				w.rows = append(w.rows, job.Row)
			}
		}
		return true
	})
}

// Merge completes a step. The reader must be of the commit that [Walk.Copy] saw.
func (w *Walk) Merge(r archive.Reader) ([]index.Row, error) {
	for table := range rowTables {
		if table == inUnfinished && !w.Checkpointed || table != inUnfinished && !w.wants(tableStates[table]) {
			continue
		}
		if err := w.readTable(r, table); err != nil {
			return nil, err
		}
		if len(w.stored) > len(w.rows) {
			w.rows, w.stored = w.stored, w.rows
		}
		w.rows = mergeRows(w.rows, w.stored, w.Down)
	}
	w.rows = w.rows[:w.before(w.rows, w.end)]
	w.Next, w.Done = w.position(w.end), w.end == w.limit()
	return w.rows, nil
}

// before counts the rows that lie before a position.
func (w *Walk) before(rows index.Rows, position int64) int {
	return sort.Search(len(rows), func(i int) bool { return w.position(rows[i].ID) >= position })
}

// readTable fills stored with whole blocks, apart from the rows that the walk has passed or has taken from memory.
func (w *Walk) readTable(r archive.Reader, table rowTable) error {
	w.stored = w.stored[:0]
	for block := range r.Scan(tableNames[table], codec.IntKey(w.Next/spanIDs), w.Down) {
		start := w.position(w.startOf(block.Key.Int()))
		if len(w.stored) >= w.size {
			w.end = min(w.end, start)
		}
		if start >= w.end {
			break
		}
		had := len(w.stored)
		if err := block.Decode(&w.stored); err != nil {
			return err
		}
		if w.Down {
			slices.Reverse(w.stored[had:])
		}
		w.stored = slices.Delete(w.stored, had, had+w.before(w.stored[had:], start))
	}
	if len(w.inMemory) > 0 {
		w.stored = slices.DeleteFunc(w.stored, func(row index.Row) bool {
			_, found := slices.BinarySearch(w.inMemory, w.position(row.ID))
			return found
		})
	}
	return nil
}
