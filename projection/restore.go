package projection

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
)

// RestoreSummary returns the state at the last checkpoint without its jobs, or
// that of an empty log if there was no checkpoint.
func RestoreSummary(archive Archive) (*Live, error) {
	l := NewLive()
	var text blob
	if found, err := archive.Get(summaryTable, summaryKey, &text); !found || err != nil {
		return l, err
	}
	s := l.summary()
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("%w: its checkpoint: %w", eventlog.ErrDerived, err)
	}
	l.seq, l.checkpointed, l.lastJob, l.requests.requestTurn = s.Seq, s.Seq, s.LastJob, s.Requests
	l.pruning, l.snapshotted, l.idempotent.from = s.Pruning, s.Snapshotted, s.UnfiledKeys
	for name, tally := range s.Pruned {
		l.queue(name).pruned = tally
	}
	for name, tally := range s.Queues {
		l.queue(name).tally = tally
	}
	for name, at := range s.Resumed {
		l.queue(name).resumedAt = at
	}
	l.totals.set(s.Totals)
	l.lastSkip = s.LastSkip
	l.lastSetting = s.LastSetting
	for _, set := range s.Settings {
		q := l.queue(set.Queue)
		q.paused, q.limit, q.perKey = set.Paused, set.Limit, set.PerKey
	}
	for task, text := range s.Schemas {
		l.schemas = l.schemas.with(task, text)
		l.recheckSchedules(task)
	}
	for _, claim := range s.Claims {
		l.addClaim(claim)
	}
	return l, nil
}

// Restore returns the state at the last checkpoint.
func Restore(archive Archive) (*Live, error) {
	l, err := RestoreSummary(archive)
	if err != nil || l.seq == 0 {
		return l, err
	}
	if err := cmp.Or(l.rates.restore(archive), l.idempotent.restore(l.seq, archive)); err != nil {
		return nil, err
	}
	l.regateAll()
	err = storedUnfinished(archive, 0, func(job *entry) bool {
		l.admit(job)
		l.bind(job)
		l.reindex(job)
		return true
	})
	if err != nil {
		return nil, err
	}
	if all := l.total(); int64(l.jobs.Len()) != all.Queued+all.Running+all.Retrying+all.Waiting {
		return nil, fmt.Errorf("%w: its checkpoint holds %d unfinished jobs and counts another number",
			eventlog.ErrDerived, l.jobs.Len())
	}
	return l, nil
}

func (l *Live) total() Counts {
	var all census
	for _, q := range l.queues {
		all.add(q.tally, 1)
	}
	return all.counts()
}
