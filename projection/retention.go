package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Retention says which finished jobs may be deleted, with all their history.
type Retention struct {
	// OlderThan is how long ago a job must have finished.
	OlderThan time.Duration
	// Dead includes dead jobs, which are otherwise kept for someone to look into.
	Dead bool
}

// Covers reports whether jobs in a state may be deleted.
func (r Retention) Covers(s State) bool { return s.Finished() && (s != Dead || r.Dead) }

// Expired reports whether a job may be deleted now.
func (r Retention) Expired(row *Row, now time.Time) bool {
	return r.Covers(row.State) && now.Sub(timeOf(row.ChangedAt)) >= r.OlderThan
}

// Retention is the queue's setting. Its OlderThan is 0 if everything is kept.
func (l *Live) Retention() Retention { return l.pruning.Retention }

// SetRetention changes the queue's setting.
func (d *Decider) SetRetention(r Retention) {
	if r != d.pruning.Retention {
		d.emit(nil, &eventlog.Event{Kind: eventlog.RetentionSet, OlderThan: eventlog.Seconds(r.OlderThan), Dead: r.Dead})
	}
}
