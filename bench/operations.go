package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

const pageSize = 50

// A visit is one call's queue, and the things in it that the call is about.
type visit struct {
	*queue.Queue
	fixture
	turn             int // from 1; it makes each setting a change
	finished, queued int64
	seq              int64
	file             string // that does not exist yet
}

// An operation is one feature, as a command line and as the same call of the library.
type operation struct {
	name, args    string
	call          func(context.Context, visit) error
	whole         bool   // its work grows with the queue, so it runs once
	before, after string // operations that make it possible and undo it, off the clock
}

// operations are in an order in which none spoils a later one. The first does next to nothing.
var operations = []operation{
	{name: "nothing", args: "version", call: func(ctx context.Context, v visit) error { return errorOf(v.Info(ctx)) }},
	{name: "show", args: "show {finished}", call: func(ctx context.Context, v visit) error { return errorOf(v.Get(ctx, v.finished)) }},
	{name: "history", args: "replay {finished}", call: func(ctx context.Context, v visit) error { return errorOf(v.History(ctx, v.finished)) }},
	{name: "explain", args: "explain {queued}", call: func(ctx context.Context, v visit) error { return errorOf(v.Explain(ctx, v.queued)) }},
	{name: "list-page", args: "list --limit 50", call: listing(queue.Filter{Newest: true, Limit: pageSize})},
	{name: "list-dead", args: "list --limit 20 --state dead", call: listing(queue.Filter{Newest: true, Limit: 20, State: queue.Dead})},
	{name: "list-task", args: "list --limit 50 --task send_email --queue default", call: listing(queue.Filter{Newest: true, Limit: pageSize, Task: "send_email", Queue: queue.DefaultQueue})},
	{name: "list-key", args: "list --key " + rareKey, call: listing(queue.Filter{Key: rareKey})},
	{name: "list-search", args: "list --search refused", whole: true, call: listing(queue.Filter{Search: "refused"})},
	{name: "list-all", args: "list", whole: true, call: func(ctx context.Context, v visit) error { return expectItems(v.List(ctx, queue.Filter{}), v.jobs) }},
	{name: "stats", args: "stats", call: func(ctx context.Context, v visit) error { return errorOf(v.Stats(ctx)) }},
	{name: "stats-at", args: "stats --at {seq}", call: func(ctx context.Context, v visit) error { return errorOf(v.At(queue.AtSeq(v.seq)).Stats(ctx)) }},
	{name: "errors", args: "errors", whole: true, call: func(ctx context.Context, v visit) error { return errorOf(v.Errors(ctx, queue.ErrorFilter{})) }},
	{name: "events-page", args: "events --from {seq} --limit 50", call: func(ctx context.Context, v visit) error { return readSome(v.Events(ctx, v.seq), pageSize) }},
	{name: "events-all", args: "events", whole: true, call: func(ctx context.Context, v visit) error { return readSome(v.Events(ctx, 0), 0) }},
	{name: "workers", args: "workers", call: func(ctx context.Context, v visit) error { return errorOf(v.Workers(ctx)) }},
	{name: "export", args: "export {file}", whole: true, call: func(ctx context.Context, v visit) error { return errorOf(sqlexport.Export(ctx, v.Queue, v.file)) }},
	{name: "backup", args: "backup {file}", whole: true, call: func(ctx context.Context, v visit) error { return v.Backup(ctx, v.file) }},
	{name: "verify", args: "verify", whole: true, call: func(ctx context.Context, v visit) error { return v.Verify(ctx) }},
	{name: "cancel-one", args: "cancel {queued}", after: "retry-one", call: func(ctx context.Context, v visit) error { return v.Cancel(ctx, v.queued) }},
	{name: "retry-one", args: "retry {queued}", before: "cancel-one", call: func(ctx context.Context, v visit) error { return v.Retry(ctx, v.queued) }},
	{name: "cancel-all", args: "cancel --all --queue " + laterQueue, whole: true, after: "retry-all", call: inBulk((*queue.Queue).CancelAll, queue.Filter{Queue: laterQueue})},
	{name: "retry-all", args: "retry --all --state cancelled", whole: true, before: "cancel-all", call: inBulk((*queue.Queue).RetryAll, queue.Filter{State: queue.Cancelled})},
	{name: "enqueue-one", args: "enqueue noop --kw order=1", call: func(ctx context.Context, v visit) error { return errorOf(v.Enqueue(ctx, "noop", order{Order: 1})) }},
	{name: "enqueue-many", args: "enqueue noop --from {batch}", call: func(ctx context.Context, v visit) error {
		return errorOf(queue.NewTask[any]("noop").EnqueueMany(ctx, v.Queue, mixedBatch))
	}},
	{name: "pause", args: "pause " + laterQueue, after: "resume", call: func(ctx context.Context, v visit) error { return v.Pause(ctx, laterQueue) }},
	{name: "resume", args: "resume " + laterQueue, before: "pause", call: func(ctx context.Context, v visit) error { return v.Resume(ctx, laterQueue) }},
	{name: "limit", args: "limit " + laterQueue + " --per-key --concurrency {turn}", call: func(ctx context.Context, v visit) error {
		return v.SetLimit(ctx, laterQueue, queue.Limit{PerKey: true, Concurrency: v.turn})
	}},
	{name: "schedule", args: "schedule add report {turn}h noop", call: func(ctx context.Context, v visit) error {
		return v.SetSchedule(ctx, queue.Schedule{Name: "report", Cron: queue.Every(time.Duration(v.turn) * time.Hour), Job: queue.Request{Task: "noop"}})
	}},
	{name: "schema", args: "schema task{turn} {schema}", call: func(ctx context.Context, v visit) error {
		return v.SetSchema(ctx, fmt.Sprint("task", v.turn), []byte(payloadSchema))
	}},
	{name: "prune", args: "prune --older-than 1ms", whole: true, call: func(ctx context.Context, v visit) error {
		pruned, err := v.Prune(ctx, queue.PruneOptions{OlderThan: time.Millisecond})
		return errors.Join(err, expect("jobs pruned", pruned, finishedOf(v.jobs)-finishedOf(v.jobs)/deadEvery))
	}},
	{name: "compact", args: "compact", whole: true, call: func(ctx context.Context, v visit) error { return v.Compact(ctx) }},
}

func listing(filter queue.Filter) func(context.Context, visit) error {
	return func(ctx context.Context, v visit) error { return readSome(v.List(ctx, filter), 0) }
}

func inBulk(change func(*queue.Queue, context.Context, queue.Filter, ...queue.BulkOption) (queue.BulkResult, error), filter queue.Filter) func(context.Context, visit) error {
	return func(ctx context.Context, v visit) error {
		result, err := change(v.Queue, ctx, filter)
		return errors.Join(err, expect("jobs changed", result.Jobs, v.jobs-finishedOf(v.jobs)))
	}
}

// readSome reads up to limit items, or all if that is 0, and fails if there is none.
func readSome[T any](items iter.Seq2[T, error], limit int) error {
	read := 0
	for _, err := range items {
		read++
		if err != nil || read == limit {
			return err
		}
	}
	if read == 0 {
		return errors.New("the answer is empty")
	}
	return nil
}
