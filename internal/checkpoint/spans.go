package checkpoint

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/tidwall/btree"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// Jobs that are claimed out of order leave thousands of blocks with one changed row each, and to
// write them all would cost far more than the jobs did. So a checkpoint writes the blocks that have
// changed much, and a few that have waited longest. It appends the other changed rows to the loose
// table, and their jobs stay in memory until their blocks are written.
const looseTable codec.Table = "loose"

// A dirtySpan is one whose blocks are out of date.
type dirtySpan struct {
	number  int64
	changed int             // jobs
	tables  [rowTables]bool // those that may hold an old row of one
	pruned  []int64
	// firstLoose is the number of the first loose record that has one of its rows, or 0.
	firstLoose int64
}

// spans tracks the rows that have changed.
type spans struct {
	unsaved []*index.Job // since the last checkpoint
	dirty   btree.Map[int64, *dirtySpan]
	byAge   []*dirtySpan // those, longest dirty first
	// The loose table holds the records numbered from firstLoose up to nextLoose.
	firstLoose, nextLoose int64
}

// A looseRecord holds the rows that one checkpoint left out of their blocks. It voids the earlier loose rows of the spans that it stored.
type looseRecord struct {
	stored []int64
	rows   index.Rows
}

func (r *looseRecord) Fields(c *codec.Codec) {
	c.IDs(&r.stored)
	r.rows.Fields(c)
}

func (s *spans) spanOf(id int64) *dirtySpan {
	if n := len(s.byAge); n > 0 && s.byAge[n-1].number == id/spanIDs { // New jobs are all in the newest.
		return s.byAge[n-1]
	}
	span, _ := s.dirty.Get(id / spanIDs)
	if span == nil {
		span = &dirtySpan{number: id / spanIDs}
		s.dirty.Set(span.number, span)
		s.byAge = append(s.byAge, span)
	}
	return span
}

// markChanged takes a job and the state that it had before, which is empty if it is new.
func (s *spans) markChanged(job *index.Job, before projection.State) {
	if !job.Unsaved {
		job.Unsaved = true
		s.unsaved = append(s.unsaved, job)
	}
	if !job.Changed {
		job.Changed = true
		span := s.spanOf(job.ID)
		span.changed++
		span.tables[tableFor(before)] = span.tables[tableFor(before)] || before != ""
	}
}

// markPruned has the next checkpoint delete a row.
func (s *spans) markPruned(row *index.Row) {
	span := s.spanOf(row.ID)
	span.pruned = append(span.pruned, row.ID)
	span.tables[tableFor(row.State)] = true
}

func (l *Live) jobsOf(span int64) []*index.Job {
	jobs := l.spanJobs[:0]
	l.Jobs.Ascend(span*spanIDs, func(id int64, job *index.Job) bool {
		if id/spanIDs == span {
			jobs = append(jobs, job)
		}
		return id/spanIDs == span
	})
	l.spanJobs = jobs
	return jobs
}

// clean follows the storing of a span's jobs.
func (l *Live) clean(span *dirtySpan, jobs []*index.Job) {
	for _, job := range jobs {
		job.Changed = false
		if job.State.Finished() {
			l.Jobs.Delete(job.ID)
		}
	}
	l.dirty.Delete(span.number)
}

// storeRows saves every changed row, and writes the blocks of at least n spans.
func (l *Live) storeRows(n int, r archive.Reader, batch *store.Batch) error {
	var record looseRecord
	waiting := l.byAge[:0]
	for i, span := range l.byAge {
		if i >= n && span.changed < spanIDs/2 && len(span.pruned) == 0 {
			span.firstLoose = cmp.Or(span.firstLoose, l.nextLoose)
			waiting = append(waiting, span)
			continue
		}
		if err := l.storeSpan(span, r, batch); err != nil {
			return err
		}
		if span.firstLoose != 0 {
			record.stored = append(record.stored, span.number)
		}
	}
	clear(l.byAge[len(waiting):])
	l.byAge = waiting
	for _, job := range l.unsaved {
		if job.Changed {
			record.rows = append(record.rows, job.Row)
		}
	}
	l.storeLoose(&record, batch)
	return nil
}

func (s *spans) storeLoose(record *looseRecord, batch *store.Batch) {
	if len(s.byAge) > 0 && len(record.rows)+len(record.stored) > 0 {
		sort.Slice(record.rows, func(i, j int) bool { return record.rows[i].ID < record.rows[j].ID })
		batch.Put(looseTable, codec.IntKey(s.nextLoose), record)
		s.nextLoose++
	}
	for ; s.firstLoose < s.nextLoose && (len(s.byAge) == 0 || s.firstLoose < s.byAge[0].firstLoose); s.firstLoose++ {
		batch.Delete(looseTable, codec.IntKey(s.firstLoose))
	}
}

// A looseSpan holds a span's loose rows, by id.
type looseSpan struct {
	firstLoose int64
	rows       map[int64]index.Row
}

func (s *spans) readLoose(r archive.Reader) (map[int64]*looseSpan, error) {
	loose := map[int64]*looseSpan{}
	for stored := range r.Scan(looseTable, nil, false) {
		var record looseRecord
		if err := stored.Decode(&record); err != nil {
			return nil, err
		}
		for _, span := range record.stored {
			delete(loose, span)
		}
		for _, row := range record.rows {
			if loose[row.ID/spanIDs] == nil {
				loose[row.ID/spanIDs] = &looseSpan{stored.Key.Int(), map[int64]index.Row{}}
			}
			loose[row.ID/spanIDs].rows[row.ID] = row
		}
		if s.firstLoose == s.nextLoose {
			s.firstLoose = stored.Key.Int()
		}
		s.nextLoose = stored.Key.Int() + 1
	}
	return loose, nil
}

// restoreRows loads the unfinished jobs and the loose ones, and returns the number of those that are unfinished.
func (l *Live) restoreRows(r archive.Reader) (unfinished int64, _ error) {
	loose, err := l.readLoose(r)
	if err != nil {
		return 0, err
	}
	load := func(job *index.Job) {
		l.Load(job)
		if !job.State.Finished() {
			unfinished++
		}
	}
	for stored := range r.Scan(tableNames[inUnfinished], nil, false) {
		l.scratch = l.scratch[:0]
		if err := stored.Decode(&l.scratch); err != nil {
			return 0, err
		}
		newer := cmp.Or(loose[stored.Key.Int()], &looseSpan{}).rows
		for i := range l.scratch {
			if _, isLoose := newer[l.scratch[i].ID]; !isLoose {
				load(&index.Job{Row: l.scratch[i]})
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(loose)) {
		span := l.spanOf(number * spanIDs)
		span.changed, span.firstLoose = len(loose[number].rows), loose[number].firstLoose
		span.tables = [rowTables]bool{true, true, true, true}
		for _, id := range slices.Sorted(maps.Keys(loose[number].rows)) {
			load(&index.Job{Row: loose[number].rows[id], Changed: true})
		}
	}
	slices.SortStableFunc(l.byAge, func(a, b *dirtySpan) int { return cmp.Compare(a.firstLoose, b.firstLoose) })
	return unfinished, nil
}
