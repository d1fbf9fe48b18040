package sqlexport

import (
	"maps"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

const endAttemptSQL = `UPDATE attempts SET finished_at = ?, outcome = ?, cause = ?, error = ?
	WHERE job_id = ? AND outcome = 'running'`

// attempts pairs each claim in a span with the event that ends it, so that most
// rows are written once.
type attempts struct {
	rows    *inserter
	running map[int64]row // the first columns, by job
	resumed bool          // the table may hold attempts that began before the span
}

func newAttempts(part span, emit func(statement)) *attempts {
	return &attempts{newInserter("INSERT INTO attempts", 8, emit), map[int64]row{}, part.after > 0}
}

func (a *attempts) add(e *queue.Event) {
	switch e.Kind {
	case queue.EventClaimed:
		a.running[e.Job] = row{e.Job, int64(e.Attempt), orNull(e.Worker), timeText(e.Time)}
	case queue.EventSucceeded, queue.EventFailed, queue.EventReleased, queue.EventCancelled:
		end := row{timeText(e.Time), string(e.Kind), orNull(string(e.Cause)), orNull(e.Error)}
		if start, ok := a.running[e.Job]; ok {
			delete(a.running, e.Job)
			a.rows.add(append(start, end...))
		} else if a.resumed {
			a.rows.emit(statement{sql: endAttemptSQL, args: append(end, e.Job)})
		}
	}
}

// flush ends the span.
func (a *attempts) flush() {
	for _, job := range slices.Sorted(maps.Keys(a.running)) {
		a.rows.add(append(a.running[job], nil, "running", nil, nil))
	}
	a.rows.flush()
}
