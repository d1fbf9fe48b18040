package engine

import (
	"context"
	"fmt"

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
		if c.original, c.err = d.FindRequest(request, d.Archive); c.original != 0 || c.err != nil {
			return
		}
	}
	d.Begin(request)
	defer d.End()
	switch call := c.call.(type) {
	case *backend.Enqueue:
		call.Reply, c.err = d.Enqueue(call.Jobs)
	case *backend.Retry:
		c.err = d.Retry(call.ID)
	case *backend.Cancel:
		c.err = d.Cancel(call.ID)
	case *backend.SetRetention:
		d.SetRetention(call.Retention())
		nudge(w.retentionSet)
	case *pruneStep:
		call.Reply = d.Prune(call.rows)
		w.unsaved = checkpointBytes // A replay from the last checkpoint would now meet gaps.
	default:
		c.err = fmt.Errorf("the writer has no case for %T", call)
	}
}

func newCommand(call backend.Call) *command {
	c := &command{call: call, size: 64, done: make(chan struct{})}
	if enqueue, ok := call.(*backend.Enqueue); ok {
		c.size = enqueue.Size() + 64*len(enqueue.Jobs)
	}
	return c
}

func (e *Engine) submit(commands ...*command) error {
	if e.config.ReadOnly {
		return backend.ErrReadOnly
	}
	return e.inbox.add(commands...)
}

func (e *Engine) write(ctx context.Context, call backend.Write) error {
	c := newCommand(call)
	if err := e.submit(c); err != nil {
		return err
	}
	return e.await(ctx, c)
}

func (e *Engine) writeBatch(ctx context.Context, batch *backend.Batch) error {
	batch.Reply = make([]error, len(batch.Writes))
	commands := make([]*command, 0, len(batch.Writes))
	for i, write := range batch.Writes {
		if batch.Reply[i] = backend.Check(write, e.config.Now()); batch.Reply[i] == nil {
			commands = append(commands, newCommand(write))
		}
	}
	if err := e.submit(commands...); err != nil {
		return err
	}
	for i := range batch.Reply {
		if batch.Reply[i] == nil {
			batch.Reply[i], commands = e.await(ctx, commands[0]), commands[1:]
		}
	}
	if ctx.Err() != nil {
		return backend.Abandoned(ctx)
	}
	return nil
}

func (e *Engine) await(ctx context.Context, c *command) error {
	select {
	case <-c.done:
	case <-ctx.Done():
		return backend.Abandoned(ctx)
	}
	if c.err == nil && c.original != 0 {
		return e.answerAgain(c.call.(backend.Write), c.original)
	}
	return c.err
}
