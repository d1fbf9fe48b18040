package sqlexport

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/queue"
)

const (
	// followPause lets a busy queue's commands share a transaction, and spaces out retries.
	followPause = 100 * time.Millisecond
	// transactionEvents keeps the write-ahead log short while a mirror catches up.
	transactionEvents = 32 << 10
)

// Follow keeps the SQLite file at path current with q until ctx ends, and then
// returns nil. It starts with an [Export] if there is no file, and otherwise goes on
// from where an earlier Export or Follow ended, even by a crash.
//
// Other processes can read the file throughout, and always see the queue as it was
// after some whole command. Follow waits while the queue is unavailable. It refuses
// what Export does, and also with [ErrOtherQueue] and [ErrDiverged].
func Follow(ctx context.Context, q *queue.Queue, path string, options ...Option) error {
	if err := newSource(q, options).follow(ctx, path); err != nil && ctx.Err() == nil {
		return fmt.Errorf("follow into %s: %w", path, err)
	}
	return nil
}

func (s source) follow(ctx context.Context, path string) error {
	dst, err := claim(path)
	if err != nil {
		return err
	}
	defer dst.release()
	if err := persist(ctx, func() error { return s.exportIfMissing(ctx, dst) }); err != nil {
		return err
	}
	m := mirror{source: s, path: dst.path}
	m.file, err = os.Stat(dst.path)
	if err != nil {
		return err
	}
	m.db, err = open(dst.path, mirrorSettings)
	if err != nil {
		return err
	}
	defer m.db.Close()
	return persist(ctx, func() error { return m.keepCurrent(ctx) })
}

func (s source) exportIfMissing(ctx context.Context, dst *destination) error {
	exists, err := holdsExport(dst.path)
	if err == nil && !exists {
		_, err = s.export(ctx, dst, writeAheadLog)
	}
	return err
}

// persist calls try again for as long as it fails for a reason that can pass.
func persist(ctx context.Context, try func() error) error {
	for {
		if err := try(); !errors.Is(err, queue.ErrUnavailable) && !isLocked(err) {
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(followPause):
		return nil
	}
}

// A mirror is an export that is open to be kept current.
type mirror struct {
	source
	db   *sql.DB
	path string
	file fs.FileInfo
}

// keepCurrent returns only with an error.
func (m *mirror) keepCurrent(ctx context.Context) error {
	if _, err := m.backlog(ctx); err != nil { // A file that is refused keeps its journal mode.
		return err
	}
	if err := writeAheadLog.set(ctx, m.db); err != nil {
		return err
	}
	if err := m.addColumns(ctx); err != nil {
		return fmt.Errorf("add this release's columns: %w", err)
	}
	for {
		if err := m.step(ctx); err != nil {
			return err
		}
	}
}

// step commits one transaction, or waits until there is something to commit.
func (m *mirror) step(ctx context.Context) error {
	if !files.StillAt(m.path, m.file) {
		return errors.New("the file was deleted or replaced; follow again to go on")
	}
	backlog, err := m.backlog(ctx)
	if err != nil {
		return err
	}
	if backlog.empty() {
		m.report(backlog.last, backlog.last)
		return m.awaitEvent(ctx, backlog.last)
	}
	part, err := m.firstTransaction(ctx, backlog)
	if err != nil {
		return err
	}
	ofBacklog := m.source
	ofBacklog.report = func(done, total int64) { m.report(done, max(total, backlog.last)) }
	reached, err := ofBacklog.advance(ctx, m.db, part)
	if err != nil || reached < backlog.last {
		return err
	}
	return pause(ctx)
}

func (m *mirror) awaitEvent(ctx context.Context, after int64) error {
	for _, err := range m.events(ctx, span{after, math.MaxInt64}, queue.Follow()) {
		return err
	}
	return nil
}

// firstTransaction cuts a long backlog short, at the end of a command.
func (m *mirror) firstTransaction(ctx context.Context, backlog span) (span, error) {
	for event, err := range m.events(ctx, span{backlog.after + transactionEvents, backlog.last}) {
		if err != nil || !event.Continued {
			return span{backlog.after, event.Seq}, err
		}
	}
	return backlog, nil
}
