// Package sqlexport copies a queue into plain SQLite tables, named jobs, events
// and attempts: once with [Export], or continuously with [Follow].
package sqlexport

import (
	"context"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/queue"
)

// A Summary says what an export holds.
type Summary struct {
	Jobs   int64 `json:"jobs"`
	Events int64 `json:"events"`
	Seq    int64 `json:"seq"` // the file shows the queue just after this event
}

// Export writes one moment of q, which may be running, to a SQLite file at path,
// in bounded memory. Whatever happens, path holds what it held or the whole export.
//
// A new file has mode 0600. An earlier export, of any queue, is replaced and passes
// on its owner and mode. Anything else is left alone, with [ErrNotExport], as is a
// file that another Export or a [Follow] is writing, with [ErrBusy].
func Export(ctx context.Context, q *queue.Queue, path string, options ...Option) (Summary, error) {
	var summary Summary
	dst, err := claim(path)
	if err == nil {
		defer dst.release()
		summary, err = newSource(q, options).export(ctx, dst, rollbackJournal)
	}
	if err != nil {
		return Summary{}, fmt.Errorf("export to %s: %w", path, err)
	}
	return summary, nil
}

func (s source) export(ctx context.Context, dst *destination, journal pragma) (Summary, error) {
	draft, err := files.NewDraft(dst.path)
	if err != nil {
		return Summary{}, err
	}
	defer draft.Discard()
	summary, err := s.fill(ctx, draft.Path, journal)
	if err != nil {
		return Summary{}, err
	}
	return summary, dst.publish(draft)
}

// fill writes the whole queue into the empty file at path.
func (s source) fill(ctx context.Context, path string, journal pragma) (summary Summary, err error) {
	info, err := s.queue.Info(ctx)
	if err != nil {
		return summary, err
	}
	head, err := s.head(ctx)
	if err != nil {
		return summary, err
	}
	db, err := open(path, draftSettings)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := createTables(ctx, db, info.ID); err != nil {
		return summary, err
	}
	summary.Seq, err = s.advance(ctx, db, span{0, head})
	if err != nil {
		return summary, err
	}
	const count = `SELECT (SELECT count(*) FROM jobs), (SELECT count(*) FROM events)`
	if err := db.QueryRowContext(ctx, count).Scan(&summary.Jobs, &summary.Events); err != nil {
		return summary, err
	}
	return summary, journal.set(ctx, db)
}

// Test for these with [errors.Is]. After each of them the file holds what it held.
var (
	// ErrNotExport means that something other than an export is at the path.
	ErrNotExport = errors.New("it is not a rewindq export")
	// ErrBusy means that another [Export] or [Follow] is writing the file.
	ErrBusy = errors.New("another export is writing or following it")
	// ErrOtherQueue means that [Follow] was given the export of another queue.
	ErrOtherQueue = errors.New("it is the export of another queue")
	// ErrDiverged means that [Follow] was given a file with events that the queue
	// does not have, as happens when the queue is restored from a backup.
	ErrDiverged = errors.New("it has diverged from the queue")
)
