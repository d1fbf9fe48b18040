package engine

import (
	"fmt"
	"log/slog"

	"github.com/rewindq/rewindq/internal/backend"
)

// decide carries out a command in memory. Its caller hears of it after the commit.
func (w *writer) decide(c *command) {
	if c.asking != nil {
		w.hear(c)
		return
	}
	w.answered = append(w.answered, c)
	d, request := &w.decider, *c.call.(backend.Write).RequestID()
	if request != "" {
		c.original, c.err = d.FindRequest(request, d.Archive)
		if c.original.Seq != 0 || c.err != nil {
			return
		}
	}
	if enqueue, ok := c.call.(*backend.Enqueue); ok && len(enqueue.Jobs) > 0 {
		w.skipIDsOfBackup()
	}
	d.Begin(request)
	defer d.End()
	switch call := c.call.(type) {
	case *backend.Enqueue:
		c.err = w.enqueue(c, call)
	case *backend.Retry:
		c.err = d.Retry(call.ID, 0)
	case *backend.Cancel:
		c.err = d.Cancel(call.ID)
	case *backend.Bulk:
		call.Reply = d.Bulk(call.Cancel, call.State, call.Jobs)
	case *backend.SetPaused:
		d.SetPaused(call.Queue, call.Paused)
	case *backend.SetLimit:
		d.SetLimit(call.Queue, call.PerKey, call.Limit)
	case *backend.SetSchedule:
		c.err = d.SetSchedule(&call.NewSchedule)
	case *backend.RemoveSchedule:
		c.err = d.RemoveSchedule(call.Name)
	case *backend.SetSchema:
		d.SetSchema(call.Task, call.Schema)
		w.warnOfHeldSchedules(call.Task)
	case *backend.SetRetention:
		d.SetRetention(call.Retention())
		nudge(w.retentionSet)
	case *unreadable:
		w.giveUp(call)
	case *pruneStep:
		call.Reply, call.damage = d.Prune(call.rows)
		w.unsaved = checkpointBytes // A replay from the last checkpoint would now meet gaps.
	default:
		c.err = fmt.Errorf("the writer has no case for %T", call)
	}
}

func (w *writer) warnOfHeldSchedules(task string) {
	for _, s := range w.live.Schedules() {
		if s.Task == task && s.Held != "" {
			w.config.Log(slog.LevelWarn, "rewindq: a schedule is held until its payload fits the schema",
				slog.String("schedule", s.Name), slog.String("why", s.Held))
		}
	}
}

// skipIDsOfBackup comes before a restored backup's first new job. In a cluster only this
// server may know of the backup, so it comes before all else, unless the cluster has gone on.
func (w *writer) skipIDsOfBackup() {
	end := w.log.Load().BackupEnd()
	if w.journal == nil || w.live.Seq() < end {
		w.decider.SkipIDsOfBackup(end)
	}
}
