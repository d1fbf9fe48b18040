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

	rows     []index.Row // of the stretch
	inMemory []int64     // the positions of its jobs in memory, whose stored rows are out of date
	size     int         // the most rows that the stretch takes from memory, or from one table
	end      int64       // the position before which the stretch ends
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

// source returns a test of whether the next id of one source lies in the stretch.
func (w *Walk) source() func(id int64) bool {
	read := 0
	return func(id int64) bool {
		read++
		if read > w.size {
			w.end = min(w.end, w.position(id))
		}
		return w.position(id) < w.end
	}
}

// Step returns the rows of the next stretch, in order, having read at most n from
// memory and n from each table. They are valid until the next step.
func (w *Walk) Step(l *Live, r archive.Reader, n int) ([]index.Row, error) {
	w.Copy(l, n)
	return w.Merge(r)
}

// Copy is the part of a step that needs the live state.
func (w *Walk) Copy(l *Live, n int) {
	w.rows, w.inMemory = w.rows[:0], w.inMemory[:0]
	w.size, w.end = n, w.limit()
	walk, inStretch := l.Jobs.Ascend, w.source()
	if w.Down {
		walk = l.Jobs.Descend
	}
	walk(w.Next, func(id int64, job *index.Job) bool {
		within := inStretch(id)
		if within && (job.Changed || !w.Checkpointed) {
			w.inMemory = append(w.inMemory, w.position(id))
			if w.wants(job.State) {
				w.rows = append(w.rows, job.Row)
			}
		}
		return within
	})
}

func (w *Walk) isInMemory(id int64) bool {
	_, found := slices.BinarySearch(w.inMemory, w.position(id))
	return found
}

// Merge completes a step. The reader must be of the commit that [Walk.Copy] saw.
func (w *Walk) Merge(r archive.Reader) ([]index.Row, error) {
	for table := inUnfinished; table <= inCancelled; table++ {
		var err error
		if table == inUnfinished && w.Checkpointed {
			err = w.mergeUnfinished(r)
		} else if table != inUnfinished && w.wants(tableStates[table]) {
			err = w.mergeFinished(r, rowTables[table])
		}
		if err != nil {
			return nil, err
		}
	}
	w.rows = slices.DeleteFunc(w.rows, func(row index.Row) bool { return w.position(row.ID) >= w.end })
	w.Next, w.Done = w.position(w.end), w.end == w.limit()
	sort.Slice(w.rows, func(i, j int) bool { return w.position(w.rows[i].ID) < w.position(w.rows[j].ID) })
	return w.rows, nil
}

func (w *Walk) mergeUnfinished(r archive.Reader) error {
	inStretch := w.source()
	return storedUnfinished(r, w.Next, func(job *index.Job) bool {
		within := inStretch(job.ID)
		if within && !w.isInMemory(job.ID) {
			w.rows = append(w.rows, job.Row)
		}
		return within
	})
}

func (w *Walk) mergeFinished(r archive.Reader, table codec.Table) error {
	inStretch := w.source()
	for stored := range r.Scan(table, codec.IntKey(w.Next), w.Down) {
		id := stored.Key.Int()
		if !inStretch(id) {
			break
		}
		if w.isInMemory(id) {
			continue
		}
		w.rows = append(w.rows, index.Row{ID: id})
		if err := stored.Decode(&w.rows[len(w.rows)-1]); err != nil {
			return err
		}
	}
	return nil
}
