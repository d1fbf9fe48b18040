// Package calls holds one entry for each call: its name on the wire, and how the process that has the file carries it out.
package calls

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/txn"
)

// ByName holds every entry. To add a call, add its type to package backend, its entry here and a method to package queue.
var ByName = byName(
	write[*backend.Enqueue]{
		name: "enqueue", prepare: prepareEnqueue, decide: decideEnqueue, resend: resendEnqueue, finish: addExisting,
	}.entry().large(),
	write[*backend.Retry]{
		name:   "retry",
		decide: func(t *txn.Txn, c *backend.Retry) error { return t.Try(t.Rules.Retry(c.ID, 0)) },
		began:  func(c *backend.Retry, e *eventlog.Event) bool { return e.Kind == eventlog.Retried && e.Job == c.ID },
	}.entry(),
	write[*backend.Cancel]{
		name:   "cancel",
		decide: func(t *txn.Txn, c *backend.Cancel) error { return t.Try(t.Rules.Cancel(c.ID)) },
		began:  func(c *backend.Cancel, e *eventlog.Event) bool { return e.Kind == eventlog.Cancelled && e.Job == c.ID },
	}.entry(),
	write[*backend.Bulk]{name: "bulk", prepare: prepareBulk, decide: decideBulk, resend: resendBulk}.entry(),
	write[*backend.SetPaused]{
		name:   "set_paused",
		decide: func(t *txn.Txn, c *backend.SetPaused) error { return t.Try(t.Rules.SetPaused(c.Queue, c.Paused), nil) },
	}.entry(),
	write[*backend.SetLimit]{
		name: "set_limit",
		decide: func(t *txn.Txn, c *backend.SetLimit) error {
			return t.Try(t.Rules.SetLimit(c.Queue, c.PerKey, c.Limit), nil)
		},
	}.entry(),
	write[*backend.SetSchedule]{
		name:   "set_schedule",
		decide: func(t *txn.Txn, c *backend.SetSchedule) error { return t.Try(t.Rules.SetSchedule(&c.NewSchedule)) },
	}.entry(),
	write[*backend.RemoveSchedule]{
		name:   "remove_schedule",
		decide: func(t *txn.Txn, c *backend.RemoveSchedule) error { return t.Try(t.Rules.RemoveSchedule(c.Name)) },
	}.entry(),
	write[*backend.SetSchema]{
		name:   "set_schema",
		decide: func(t *txn.Txn, c *backend.SetSchema) error { return t.Try(t.Rules.SetSchema(c.Task, c.Schema), nil) },
		finish: warnOfHeldSchedules,
	}.entry(),
	write[*backend.SetRetention]{
		name:   "set_retention",
		decide: func(t *txn.Txn, c *backend.SetRetention) error { return t.Try(t.Rules.SetRetention(c.Retention), nil) },
	}.entry(),

	read("get", query.Get),
	read("list", query.List),
	read("history", query.History),
	read("events", query.Events),
	read("stats", query.Stats),
	read("explain", query.Explain),
	read("errors", query.Errors),
	read("activity", query.Activity),
	read("settings", query.Settings),
	read("workers", query.Workers),

	ofOwner("info", Owner.Info, nil),
	ofOwner("measure", Owner.Measure, nil),
	ofOwner("verify", Owner.Verify, nil),
	ofOwner("exchange", Owner.Exchange, func(*backend.Exchange) bool { return true }).large(),
	ofOwner("rewrite", Owner.Rewrite, func(*backend.Rewrite) bool { return true }),
	ofOwner("prune", Owner.Prune, func(c *backend.Prune) bool { return !c.DryRun }),
)
