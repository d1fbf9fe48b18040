package sqlexport

import (
	"context"
	"iter"
	"math"

	"github.com/rewindq/rewindq/queue"
)

var deleteJobsSQL = []string{
	`DELETE FROM jobs WHERE id BETWEEN ? AND ?`,
	`DELETE FROM events WHERE job_id BETWEEN ? AND ?`,
	`DELETE FROM attempts WHERE job_id BETWEEN ? AND ?`,
}

// deleteJobs carries out a pruned event. Its jobs were gone before the span was
// read, so their rows can only have come from earlier spans.
func (t *translation) deleteJobs(pruned *queue.Event) {
	if t.after == 0 {
		return
	}
	jobs := pruned.Pruned
	if pruned.Folded != 0 && pruned.Folded <= t.shown { // It repeats prunes that the file has seen.
		jobs = nil
	}
	for _, ids := range jobs {
		for _, sql := range deleteJobsSQL {
			t.emit(statement{sql: sql, args: row{ids.First, ids.Last}})
		}
	}
	for _, seqs := range pruned.FoldedAway() {
		t.emit(statement{sql: `DELETE FROM events WHERE job_id IS NULL AND seq BETWEEN ? AND ?`, args: row{seqs.First, seqs.Last}})
	}
}

// sequel returns the span that has to follow this one before the tables show a
// moment of the queue, which is most often empty. A prune after the span's end may
// have taken rows from it, even half of a job's, and the next such moment then lies
// beyond that prune.
func (t *translation) sequel(ctx context.Context) (next span, err error) {
	next = span{t.last, t.last}
	if t.eventsRead == t.last-t.after && t.jobsMissed == 0 {
		return next, nil
	}
	for _, err := range t.prunesAfter(ctx, t.last) {
		if err == nil {
			next.last, err = t.head(ctx)
		}
		return next, err
	}
	return next, nil
}

func (s source) prunesAfter(ctx context.Context, seq int64) iter.Seq2[queue.Event, error] {
	return s.events(ctx, span{seq, math.MaxInt64}, queue.OfKind(queue.EventPruned))
}
