package projection

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/rewindq/rewindq/eventlog"
)

// A Walk visits all rows in id order, a bounded stretch at a time.
type Walk struct {
	Next int64 // the first id not yet visited
	End  int64 // if not 0, the first id not to visit
	Down bool
	Done bool
	// Wanted lets the walk skip the shelves of other states. Rows of any state may still come.
	Wanted func(State) bool
	// Checkpointed takes jobs that have not changed since the last checkpoint
	// from that checkpoint, and not from memory. Such a walk goes up.
	Checkpointed bool

	rows []Row // of the last stretch
}

// Step returns the rows of the next stretch, in order, having read at most n
// from memory and n from each shelf. They are valid until the next step.
func (w *Walk) Step(l *Live, archive Archive, n int) ([]Row, error) {
	sign := int64(1)
	if w.Down {
		sign = -1
	}
	rows := w.rows[:0]
	limit := cmp.Or(sign*w.End, math.MaxInt64)
	end, read := limit, 0 // The stretch ends before sign*id reaches end.
	inStretch := func(id int64) bool {
		read++
		if read > n {
			end = min(end, sign*id)
		}
		return sign*id < end
	}

	walkMemory := l.jobs.Ascend
	if w.Down {
		walkMemory = l.jobs.Descend
	}
	walkMemory(w.Next, func(id int64, job *entry) bool {
		if !inStretch(id) {
			return false
		}
		if w.fromMemory(job) && (w.Wanted == nil || w.Wanted(job.State)) {
			rows = append(rows, job.Row)
		}
		return true
	})
	inMemory := func(id int64) bool {
		job, found := l.jobs.Get(id)
		return found && w.fromMemory(job)
	}
	read = 0
	if w.Checkpointed {
		err := storedUnfinished(archive, w.Next, func(job *entry) bool {
			within := inStretch(job.ID)
			if within && !inMemory(job.ID) {
				rows = append(rows, job.Row)
			}
			return within
		})
		if err != nil {
			return nil, err
		}
	}
	for _, shelf := range finishedShelves {
		read = 0
		if w.Wanted != nil && !w.Wanted(shelfStates[shelf]) {
			continue
		}
		for stored := range archive.Scan(shelfTables[shelf], eventlog.IntKey(w.Next), w.Down) {
			id := stored.Key.Int()
			if !inStretch(id) {
				break
			}
			if inMemory(id) {
				continue
			}
			rows = append(rows, Row{ID: id})
			if err := stored.Decode(&rows[len(rows)-1]); err != nil {
				return nil, err
			}
		}
	}

	rows = slices.DeleteFunc(rows, func(r Row) bool { return sign*r.ID >= end })
	w.Next, w.Done, w.rows = sign*end, end == limit, rows
	sort.Sort(rowOrder{rows, sign})
	return rows, nil
}

func (w *Walk) fromMemory(job *entry) bool { return job.changed || !w.Checkpointed }

// rowOrder compares rows in place: they are too large to pass to a function.
type rowOrder struct {
	rows []Row
	sign int64
}

func (o rowOrder) Len() int           { return len(o.rows) }
func (o rowOrder) Less(i, j int) bool { return o.sign*o.rows[i].ID < o.sign*o.rows[j].ID }
func (o rowOrder) Swap(i, j int)      { o.rows[i], o.rows[j] = o.rows[j], o.rows[i] }
