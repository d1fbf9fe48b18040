package sqlexport

import (
	"context"

	"github.com/rewindq/rewindq/queue"
)

const (
	jobsPerList     = 1024
	eventsPerReport = 4096
)

// A translation turns a span of the log into the statements that take a file
// from the span's start to its end.
type translation struct {
	source
	span
	emit         func(statement)
	jobs, events *inserter
	attempts     *attempts
	encoder      eventEncoder
	changed      []int64 // jobs whose rows are yet to be read
	eventsRead   int64
	jobsMissed   int // pruned between reading their events and their rows
}

func (s source) translation(part span, emit func(statement)) *translation {
	return &translation{
		source: s, span: part, emit: emit,
		jobs:     newInserter("INSERT OR REPLACE INTO jobs", len(jobColumns), emit),
		events:   newInserter("INSERT INTO events", 5, emit),
		attempts: newAttempts(part, emit),
	}
}

func (t *translation) run(ctx context.Context) error {
	for event, err := range t.source.events(ctx, t.span) {
		if err == nil {
			err = t.addEvent(&event)
		}
		if err == nil && len(t.changed) == jobsPerList {
			err = t.addChangedJobs(ctx)
		}
		if err != nil {
			return err
		}
	}
	if err := t.addChangedJobs(ctx); err != nil {
		return err
	}
	t.jobs.flush()
	t.events.flush()
	t.attempts.flush()
	if t.after == 0 { // Sorting the first rows once is quicker than indexing each.
		t.emit(statement{sql: indexesSQL})
	}
	t.emit(statement{sql: `UPDATE rewindq_export SET seq = ?`, args: row{t.last}})
	return nil
}

func (t *translation) addEvent(e *queue.Event) error {
	values, err := t.encoder.row(e)
	if err != nil {
		return err
	}
	t.events.add(values)
	t.attempts.add(e)
	if e.Kind == queue.EventPruned {
		t.deleteJobs(e)
	}
	if e.Job != 0 && e.Prev <= t.after { // The job's first event in the span.
		t.changed = append(t.changed, e.Job)
	}
	t.eventsRead++
	if t.eventsRead%eventsPerReport == 0 && e.Seq < t.last {
		t.emit(statement{reached: e.Seq})
	}
	return nil
}

// addChangedJobs asks the queue how the span left them, so that what an event
// does to a job is not written a second time here.
func (t *translation) addChangedJobs(ctx context.Context) error {
	if len(t.changed) == 0 {
		return nil
	}
	t.jobsMissed += len(t.changed)
	for job, err := range t.queue.At(queue.AtSeq(t.last)).List(ctx, queue.Filter{IDs: t.changed}) {
		if err != nil {
			return err
		}
		t.jobs.add(jobRow(&job, jobColumns))
		t.jobsMissed--
	}
	t.changed = t.changed[:0]
	return nil
}
