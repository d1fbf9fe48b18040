package sqlexport

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/queue"
)

const startOver = "export to it afresh, or choose another path"

// backlog returns what the file lacks, having made sure that the queue's log
// continues it. That is asked before every transaction, because a queue can be
// restored from a backup while we wait for it.
func (m *mirror) backlog(ctx context.Context) (part span, err error) {
	var version int
	if err := m.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return part, err
	}
	if version < 1 || version > schemaVersion {
		return part, fmt.Errorf("its tables are version %d and this release writes version %d; %s", version, schemaVersion, startOver)
	}
	var queueID string
	if err := m.db.QueryRowContext(ctx, `SELECT queue_id, seq FROM rewindq_export`).Scan(&queueID, &part.after); err != nil {
		return part, fmt.Errorf("read its position: %w", err)
	}
	info, err := m.queue.Info(ctx)
	if err != nil {
		return part, err
	}
	if info.ID != queueID {
		return part, fmt.Errorf("%w (%s, not %s); %s", ErrOtherQueue, queueID, info.ID, startOver)
	}
	part.last, err = m.head(ctx)
	if err != nil {
		return part, err
	}
	if part.after > part.last {
		return part, diverged("it ends at event %d, and the queue at event %d", part.after, part.last)
	}
	return part, m.checkHistory(ctx, part.after)
}

func diverged(format string, seqs ...any) error {
	return fmt.Errorf("%w: %s; if the queue was restored from a backup, %s", ErrDiverged, fmt.Sprintf(format, seqs...), startOver)
}

// checkHistory compares the latest event that file and queue should share. It
// holds its time, so two histories that have parted do not agree on it by chance.
func (m *mirror) checkHistory(ctx context.Context, end int64) error {
	shared, err := m.lastKept(ctx, end)
	if err == nil && shared.Seq > 0 {
		err = m.checkEvent(ctx, &shared)
	}
	if err == nil && shared.Seq < end {
		err = m.checkPruned(ctx, span{shared.Seq, end})
	}
	return err
}

// lastKept returns the queue's latest event up to seq, or the zero Event.
func (m *mirror) lastKept(ctx context.Context, seq int64) (last queue.Event, _ error) {
	for width := int64(1); seq > 0 && last.Seq == 0; seq, width = seq-width, width*2 {
		for event, err := range m.events(ctx, span{max(seq-width, 0), seq}) {
			if err != nil {
				return last, err
			}
			last = event
		}
	}
	return last, nil
}

func (m *mirror) checkEvent(ctx context.Context, event *queue.Event) error {
	values, err := new(eventEncoder).row(event)
	if err != nil {
		return err
	}
	columns, data := values[:4], values[4].(string)
	const find = `SELECT data_json FROM events WHERE seq = ? AND time = ? AND kind = ? AND job_id IS ?`
	var stored string
	err = m.db.QueryRowContext(ctx, find, columns...).Scan(&stored)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !sameData(stored, data) {
		return diverged("they differ on event %d", event.Seq)
	}
	return err
}

// sameData compares two values of data_json by meaning, since releases order the keys differently.
func sameData(a, b string) bool {
	var first, second queue.Event
	return a == b || json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}

// checkPruned makes sure that the file's last events, which the queue lacks, have all been pruned since.
func (m *mirror) checkPruned(ctx context.Context, gap span) error {
	var ranges []eventlog.IDRange
	var folded eventlog.IDSet
	for event, err := range m.prunesAfter(ctx, gap.last) {
		if err != nil {
			return err
		}
		ranges = append(ranges, event.Pruned...)
		if event.Folded != 0 {
			folded = event.FoldedAway()
		}
	}
	pruned := eventlog.UnionOf(ranges)
	rows, err := m.db.QueryContext(ctx, `SELECT seq, ifnull(job_id, 0) FROM events WHERE seq > ?`, gap.after)
	if err != nil {
		return err
	}
	defer rows.Close()
	explained := false
	for rows.Next() {
		var seq, job int64
		if err := rows.Scan(&seq, &job); err != nil {
			return err
		}
		explained = pruned.Has(job) || job == 0 && folded.Has(seq)
		if !explained {
			break
		}
	}
	if explained || rows.Err() != nil {
		return rows.Err()
	}
	return diverged("they differ after event %d", gap.after)
}
