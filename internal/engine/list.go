package engine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

const (
	pageJobs    = 1024 // the most in a reply
	pageBytes   = 4 << 20
	stretchRows = 512 // the most read from each source while the writer waits
	pageSteps   = 256 // the most stretches searched for one reply
)

// A listing fills one page of a list.
type listing struct {
	*backend.List
	walk    projection.Walk
	matches func(*projection.Job) bool
	limit   int
	bytes   int
	upTo    int64 // the last event to consider
}

func (e *Engine) list(ctx context.Context, c *backend.List) error {
	c.Reply = backend.JobPage{Jobs: emptied(c.Reply.Jobs)}
	l := listing{List: c, matches: c.Searcher(), limit: min(cmp.Or(c.Limit, pageJobs), pageJobs), upTo: math.MaxInt64}
	l.walk = projection.Walk{Next: c.From, Down: c.Newest, Wanted: c.AdmitsState}
	if c.Newest && c.From == 0 {
		l.walk.Next = math.MaxInt64
	}
	if c.Newest { // A job comes after its parents.
		l.walk.End = min(c.Parent, l.walk.Next)
	} else {
		l.walk.Next = max(c.From, c.Parent)
	}
	if c.At != nil {
		if err := e.view(l.goBack); err != nil {
			return err
		}
	}
	for step := 0; step < pageSteps && !l.walk.Done && !l.full(); step++ {
		if err := cmp.Or(ctx.Err(), e.view(l.step)); err != nil {
			return err
		}
	}
	if !l.walk.Done {
		c.Reply.Next = l.walk.Next
	}
	return nil
}

// goBack turns the listing to a past point.
func (l *listing) goBack(v *view) (err error) {
	l.upTo, _, err = v.locate(l.At)
	if err != nil {
		return err
	}
	l.Reply.At = &backend.Point{Seq: l.upTo}
	// A job that has succeeded never changes again, but any other may have been in any state.
	if l.State != projection.Succeeded {
		l.walk.Wanted = nil
	}
	if l.Newest && l.From == 0 {
		l.walk.Next, err = v.lastJobBy(l.upTo)
	}
	return err
}

// lastJobBy returns an id that no job enqueued by event seq exceeds, and every later job does.
func (v *view) lastJobBy(seq int64) (_ int64, failure error) {
	id := sort.Search(int(v.live.LastJob()), func(i int) bool {
		for walk := (projection.Walk{Next: int64(i) + 1}); !walk.Done && failure == nil; {
			var rows []projection.Row
			rows, failure = walk.Step(v.live, v, 1)
			if len(rows) > 0 {
				return rows[0].First > seq
			}
		}
		return true
	})
	return int64(id), failure
}

func (l *listing) full() bool { return len(l.Reply.Jobs) >= l.limit || l.bytes >= pageBytes }

func (l *listing) step(v *view) error {
	if l.IDs == nil {
		if err := v.complete(l.upTo); err != nil {
			return err
		}
	}
	rows, err := l.nextRows(v)
	v.leaveMemory()
	if dense(rows) {
		v.ExpectScan()
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		switch row := &rows[i]; {
		case row.First > l.upTo && !l.Newest:
			l.walk.Done = true
			return nil
		case l.full() || v.BytesRead() > 4*pageBytes:
			l.walk.Next, l.walk.Done = row.ID, false
			return nil
		default:
			err = l.consider(v, row)
		}
	}
	return err
}

func (l *listing) nextRows(v *view) ([]projection.Row, error) {
	if l.IDs == nil {
		return l.walk.Step(v.live, v, stretchRows)
	}
	ids := slices.DeleteFunc(slices.Clone(l.IDs), func(id int64) bool {
		return id != l.walk.Next && id < l.walk.Next != l.Newest
	})
	slices.Sort(ids)
	ids = slices.Compact(ids)
	if l.Newest {
		slices.Reverse(ids)
	}
	l.walk.Done = len(ids) <= pageJobs
	if !l.walk.Done {
		ids, l.walk.Next = ids[:pageJobs], ids[pageJobs]
	}
	var rows []projection.Row
	for _, id := range ids {
		if row, err := v.live.Row(id, v); err == nil {
			rows = append(rows, row)
		} else if !errors.Is(err, projection.ErrNotFound) {
			return nil, err
		}
	}
	return rows, nil
}

// consider adds a job to the page if it matches. Most are ruled out by their rows alone.
func (l *listing) consider(v *view, row *projection.Row) error {
	changedSince := row.Last > l.upTo
	if row.First > l.upTo || !l.AdmitsNames(row) || !changedSince && !l.Admits(row) {
		return nil
	}
	events, err := v.eventsUpTo(row, l.upTo)
	if err != nil {
		return err
	}
	if changedSince {
		if then, err := projection.FoldRow(events); err != nil || !l.Admits(&then) {
			return err
		}
	}
	job, err := projection.Fold(events)
	if err == nil && l.matches(&job) {
		l.Reply.Jobs = append(l.Reply.Jobs, job)
		l.bytes += len(job.Payload) + len(job.Result) + len(job.LastError)
	}
	return err
}

// dense reports whether rows are many and close together, so that their events are too.
func dense(rows []projection.Row) bool {
	if len(rows) < stretchRows/2 {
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
