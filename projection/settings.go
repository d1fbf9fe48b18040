package projection

import (
	"cmp"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// QueueSettings is what has been set on one named queue.
type QueueSettings struct {
	Queue  string         `json:"queue"`
	Paused bool           `json:"paused"`
	Limit  eventlog.Limit `json:"limit"`
	PerKey eventlog.Limit `json:"per_key"`
}

// QueueSettings lists the queues that are paused or limited, by name.
func (l *Live) QueueSettings() []QueueSettings {
	all := []QueueSettings{}
	for _, q := range l.queues {
		if s := (QueueSettings{q.name, q.paused, q.limit, q.perKey}); s != (QueueSettings{Queue: q.name}) {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b QueueSettings) int { return cmp.Compare(a.Queue, b.Queue) })
	return all
}

// isSetting reports whether events of a kind change a setting. They are never
// pruned, and each names the one before as its Prev.
func isSetting(kind eventlog.Kind) bool {
	switch kind {
	case eventlog.RetentionSet, eventlog.Paused, eventlog.Resumed, eventlog.LimitSet,
		eventlog.ScheduleSet, eventlog.ScheduleRemoved, eventlog.SchemaSet:
		return true
	}
	return false
}

func (l *Live) applySetting(e *eventlog.Event) {
	l.lastSetting = e.Seq
	switch e.Kind {
	case eventlog.RetentionSet:
		l.pruning.Retention = Retention{e.OlderThan.Duration(), e.Dead}
	case eventlog.Paused, eventlog.Resumed:
		q := l.queue(e.Queue)
		q.paused = e.Kind == eventlog.Paused
		if !q.paused {
			q.resumedAt = e.Time.UnixNano()
		}
		l.regate(q)
	case eventlog.LimitSet:
		if q := l.queue(e.Queue); e.PerKey {
			q.perKey = e.Limit
			l.regateAll()
		} else {
			q.limit = e.Limit
			l.regate(q)
		}
	case eventlog.ScheduleSet:
		l.setSchedule(*e)
	case eventlog.ScheduleRemoved:
		delete(l.schedules, e.Schedule)
		l.nextTick = 0
	case eventlog.SchemaSet:
		l.schemas = l.schemas.with(e.Task, e.Schema)
		l.recheckSchedules(e.Task)
	}
}

// LastSetting is the Seq of the latest event that changed a setting, or 0.
func (l *Live) LastSetting() int64 { return l.lastSetting }

// SettingsAt returns a state that holds only the settings as of the event numbered
// seq, given all events that ever changed one.
func SettingsAt(events []eventlog.Event, seq int64) *Live {
	l := NewLive()
	for i := 0; i < len(events) && events[i].Seq <= seq; i++ {
		l.applySetting(&events[i])
	}
	return l
}

// SetPaused pauses or resumes a queue.
func (d *Decider) SetPaused(queue string, paused bool) {
	if q := d.queues[queue]; paused && (q == nil || !q.paused) {
		d.emit(nil, &eventlog.Event{Kind: eventlog.Paused, Queue: queue})
	} else if !paused && q != nil && q.paused {
		d.emit(nil, &eventlog.Event{Kind: eventlog.Resumed, Queue: queue})
	}
}

// LongestPer bounds the window of a rate.
const LongestPer = 366 * 24 * time.Hour

// CheckLimit refuses a limit that would let no job start, or makes no sense.
func CheckLimit(limit eventlog.Limit) error {
	switch {
	case limit.Concurrency < 0:
		return Invalid("the concurrency is %d; it must be at least 1, or 0 for no limit", limit.Concurrency)
	case limit.Rate < 0 || limit.Rate == 0 && limit.Per != 0:
		return Invalid("the rate is %d per %s; it must be at least 1. To let no job start, pause the queue", limit.Rate, limit.Per)
	case limit.Rate > 0 && (limit.Per <= 0 || limit.Per.Duration() > LongestPer):
		return Invalid("the rate is %d per %s; its period must be above zero and at most a year", limit.Rate, limit.Per)
	}
	return nil
}

// SetLimit sets the limit of a queue, or of each key in it.
func (d *Decider) SetLimit(queue string, perKey bool, limit eventlog.Limit) {
	var current eventlog.Limit
	if q := d.queues[queue]; q != nil && perKey {
		current = q.perKey
	} else if q != nil {
		current = q.limit
	}
	if limit != current {
		d.emit(nil, &eventlog.Event{Kind: eventlog.LimitSet, Queue: queue, PerKey: perKey, Limit: limit})
	}
}
