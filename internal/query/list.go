package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

const (
	pageJobs  = 1024 // the most in a reply
	pageBytes = 4 << 20
	// A page that a few stretches do not fill is searched on all cores, in up to pageParts parts of partIDs each.
	firstSteps = 4
	pageParts  = 64
	partIDs    = 8192
)

// StretchRows is the most rows that a walk copies while the writer waits.
const StretchRows = 512

// A listing finds the jobs that match a filter, a stretch at a time.
type listing struct {
	*projection.Filter
	walk    checkpoint.Walk
	stretch int
	named   []int64 // unless nil, the only jobs that the next step considers
	search  *search
	upTo    int64 // the last event to consider
	jobs    []projection.Job
	limit   int // of those
	bytes   int // that they hold
}

// List returns one page of the jobs that match a filter.
func List(ctx context.Context, s Source, c *backend.List) error {
	l := listing{
		Filter: &c.Filter, named: c.IDs, search: newSearch(c.Search), upTo: math.MaxInt64,
		jobs: emptied(c.Reply.Jobs), limit: min(cmp.Or(c.Limit, pageJobs), pageJobs),
	}
	c.Reply = backend.JobPage{}
	l.walk = checkpoint.Walk{Next: c.From, Down: c.Newest, Wanted: func(s projection.State) bool { return admitsState(&c.Filter, s) }}
	l.stretch = min(l.limit, StretchRows)
	if c.Newest && c.From == 0 {
		l.walk.Next = math.MaxInt64
	}
	if c.Newest { // A job comes after its parents.
		l.walk.End = min(c.Parent, l.walk.Next)
	} else {
		l.walk.Next = max(c.From, c.Parent)
	}
	if c.At != nil {
		if err := l.usePastPoint(ctx, s, c.At); err != nil {
			return err
		}
		c.Reply.At = &projection.Point{Seq: l.upTo}
	}
	if err := l.fill(ctx, s); err != nil {
		return err
	}
	c.Reply.Jobs = l.jobs
	if !l.walk.Done {
		c.Reply.Next = l.walk.Next
	}
	return nil
}

func (l *listing) fill(ctx context.Context, s Source) error {
	for step := 0; !l.walk.Done && !l.full(); step++ {
		if step == firstSteps && l.IDs == nil && l.Key == "" {
			return l.fillInParallel(ctx, s)
		}
		if l.IDs == nil && l.Key != "" {
			if err := s.View(l.lookUpKey); err != nil {
				return err
			}
		}
		if err := cmp.Or(ctx.Err(), s.View(l.step)); err != nil {
			return err
		}
		l.stretch = StretchRows
	}
	return nil
}

// usePastPoint turns the listing to a past point.
func (l *listing) usePastPoint(ctx context.Context, s Source, at *projection.Point) (err error) {
	l.upTo, _, err = locate(s, at)
	if err != nil {
		return err
	}
	// A job that has succeeded never changes again, but any other may have been in any state.
	if l.State != projection.Succeeded {
		l.walk.Wanted = nil
	}
	if l.Newest && l.From == 0 {
		l.walk.Next, err = lastJobBy(ctx, s, l.upTo)
	}
	return err
}

// lastJobBy returns an id that no job enqueued by event seq exceeds, and every later job does.
func lastJobBy(ctx context.Context, s Source, seq int64) (low int64, _ error) {
	for high := int64(math.MaxInt64 / 2); low < high; {
		middle := (low + high + 1) / 2
		next, err := FirstRow(ctx, s, checkpoint.Walk{Next: middle})
		switch {
		case err != nil:
			return 0, err
		case next.ID == 0 || next.First > seq:
			high = middle - 1
		default:
			low = next.ID
		}
	}
	return low, nil
}

// FirstRow returns the first row of a walk, or the zero row if it has none.
func FirstRow(ctx context.Context, s Source, walk checkpoint.Walk) (first index.Row, err error) {
	for n := 1; first.ID == 0 && !walk.Done && err == nil; n = StretchRows {
		err = cmp.Or(ctx.Err(), s.View(func(v *View) error {
			rows, err := v.Step(&walk, n)
			if len(rows) > 0 {
				first = rows[0]
			}
			return err
		}))
	}
	return first, err
}

// Step unlocks the view, and returns the next stretch of a walk.
func (v *View) Step(walk *checkpoint.Walk, n int) ([]index.Row, error) {
	walk.Copy(v.Live, n)
	v.Unlock()
	return walk.Merge(v.Reader)
}

func (l *listing) full() bool { return len(l.jobs) >= l.limit || l.bytes >= pageBytes }

func (l *listing) step(v *View) error {
	rows, err := l.nextRows(v)
	if err == nil && l.IDs == nil {
		err = v.complete(l.upTo)
	}
	if dense(rows) {
		v.ExpectScan()
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		switch row := &rows[i]; {
		case row.First > l.upTo && !l.Newest:
			l.walk.Done = true
			return nil
		case l.full() || i > 0 && v.BytesRead() > 4*pageBytes:
			l.walk.Next, l.walk.Done = row.ID, false
			return nil
		default:
			err = l.consider(v, row)
		}
	}
	return err
}

// nextRows unlocks the view.
func (l *listing) nextRows(v *View) ([]index.Row, error) {
	ids := l.named
	if ids == nil {
		return v.Step(&l.walk, l.stretch)
	}
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), l.alreadyVisited)
	if l.Newest {
		slices.Reverse(ids)
	}
	l.walk.Done = len(ids) <= pageJobs
	if !l.walk.Done {
		l.walk.Next = ids[pageJobs]
		ids = ids[:pageJobs]
	}
	rows, err := v.rows(ids...)
	return slices.DeleteFunc(rows, func(row index.Row) bool { return row.ID == 0 }), err
}

// lookUpKey finds more of the key's jobs than one step takes, if there are that many.
func (l *listing) lookUpKey(v *View) error {
	lookup := v.Live.Lookup(checkpoint.KeyName(l.Key))
	v.Unlock()
	ids, err := lookup.Jobs(l.walk.Next, l.Newest, pageJobs+1, v.Reader)
	l.named = append([]int64{}, ids...)
	return err
}

func (l *listing) alreadyVisited(id int64) bool {
	if l.Newest {
		return id > l.walk.Next
	}
	return id < l.walk.Next
}

// consider adds a job to the page if it matches. Most are ruled out by their rows alone.
func (l *listing) consider(v *View, row *index.Row) error {
	if row.First > l.upTo || !admitsNames(l.Filter, row) {
		return nil
	}
	if row.Last > l.upTo {
		then, err := v.rowAt(row, l.upTo)
		if err != nil {
			return err
		}
		*row = then
	}
	if !admitsMoment(l.Filter, row) {
		return nil
	}
	if may, err := l.search.mayMatch(row, v.Reader); !may || err != nil {
		return ofJob(row.ID, err)
	}
	job, err := v.job(row)
	if err == nil && l.search.matches(&job) {
		l.add(&job)
	}
	return err
}

func (l *listing) add(job *projection.Job) {
	l.jobs = append(l.jobs, *job)
	l.bytes += len(job.Payload) + len(job.Result) + len(job.LastError)
}

// dense reports whether rows are many and close together, so that their events are too.
func dense(rows []index.Row) bool {
	if len(rows) < StretchRows/2 {
		return false
	}
	first, last := rows[0].ID, rows[len(rows)-1].ID
	return max(first-last, last-first) < 4*int64(len(rows))
}

// emptied reuses the memory of the caller's last page. It is never nil, which JSON would show as null.
func emptied[T any](page []T) []T {
	if page == nil {
		return []T{}
	}
	return page[:0]
}
