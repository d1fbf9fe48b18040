package queue

import (
	"context"
	"iter"

	"github.com/rewindq/rewindq/internal/backend"
)

type eventRequest = backend.Events

// An EventOption changes what [Queue.Events] yields.
type EventOption func(*eventRequest)

// Follow goes on yielding events as they happen, until the context ends.
func Follow() EventOption { return func(c *eventRequest) { c.Wait = backend.Forever } }

// Kept reads on through the gaps that pruning has left, where [Queue.Events] would
// return [ErrPruned]. A job that is pruned meanwhile may appear in part; a later
// event of kind [EventPruned] then names it, and the events go on as far as that.
func Kept() EventOption { return func(c *eventRequest) { c.Kept = true } }

// OfKind yields only events of the given kinds. An empty list that is not nil matches none.
func OfKind(kinds ...Kind) EventOption { return func(c *eventRequest) { c.Kinds = kinds } }

// OfJob yields only the events of one job.
func OfJob(id int64) EventOption { return func(c *eventRequest) { c.Job = id } }

// OfTask yields only the events of a task and its jobs.
func OfTask(name string) EventOption { return func(c *eventRequest) { c.Task = name } }

// OfQueue yields only the events of a named queue and its jobs.
func OfQueue(name string) EventOption { return func(c *eventRequest) { c.Queue = name } }

// Events yields the log in order, from the event numbered from (0 and 1 both mean
// the start) to the last that existed when it began, with no gap and no
// repeat. It reads a page at a time and holds nothing in between, so a slow reader
// holds nobody up. An error is the last thing that it yields.
func (q *Queue) Events(ctx context.Context, from int64, options ...EventOption) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		request := backend.Events{From: from}
		for _, option := range options {
			option(&request)
		}
		for end := int64(-1); end < 0 || request.From <= end || request.Wait > 0; {
			call := request
			page, err := answer(ctx, q, &call, &call.Reply)
			if err != nil {
				yield(Event{}, err)
				return
			}
			if end < 0 {
				end = page.Head
			}
			end = max(end, page.LastPrune) // Both end a command, so no command is yielded in part.
			for _, event := range page.Events {
				if event.Seq > end && request.Wait == 0 || !yield(event, nil) {
					return
				}
			}
			request.From, request.Reply.Events = page.Next, page.Events[:0]
		}
	}
}
