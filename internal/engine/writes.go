package engine

import (
	"context"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
)

func (e *Engine) newCommand(call backend.Call) *command {
	c := &command{call: call, size: 64, done: make(chan struct{})}
	switch call := call.(type) {
	case *backend.Enqueue:
		e.prepareEnqueue(c, call)
	case *backend.Bulk:
		c.size += 256 * len(call.Jobs)
	case *pruneStep:
		c.size = maxCommitBytes // It ends its commit: a later command would find its jobs still in the file.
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
	c := e.newCommand(call)
	if err := e.submit(c); err != nil {
		return err
	}
	answered := waitFor(ctx, c.done, backend.Forever)
	c.caller.Leave()
	if !answered {
		return backend.Abandoned(ctx)
	}
	return e.complete(ctx, c)
}

func (e *Engine) writeBatch(ctx context.Context, batch *backend.Batch) error {
	batch.Reply = make([]error, len(batch.Writes))
	commands := make([]*command, 0, len(batch.Writes))
	for i, write := range batch.Writes {
		batch.Reply[i] = backend.Check(write, e.config.Now())
		if batch.Reply[i] == nil {
			c := e.newCommand(write)
			c.caller.Leave() // Nobody is woken by it alone.
			commands = append(commands, c)
		}
	}
	if err := e.submit(commands...); err != nil {
		return err
	}
	for i := range batch.Reply {
		if batch.Reply[i] == nil {
			if !waitFor(ctx, commands[0].done, backend.Forever) {
				break
			}
			batch.Reply[i], commands = eventlog.Advise(e.complete(ctx, commands[0])), commands[1:]
		}
	}
	if ctx.Err() != nil {
		return backend.Abandoned(ctx)
	}
	return nil
}

// complete does the caller's part of a command that the writer has answered.
func (e *Engine) complete(ctx context.Context, c *command) error {
	if c.err == nil && c.original.Seq != 0 {
		c.err = e.answerAgain(ctx, c.call.(backend.Write), c.original)
	}
	if call, ok := c.call.(*backend.Enqueue); ok && c.err == nil && len(call.Reply.Duplicates) > 0 {
		return e.addExisting(&call.Reply)
	}
	return c.err
}
