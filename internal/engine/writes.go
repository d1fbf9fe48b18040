package engine

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/txn"
)

// commandBytes is roughly what any command adds to a commit.
const commandBytes = 64

func (e *Engine) newCommand(call backend.Write) *command {
	entry := calls.Of(call)
	return &command{call: call, entry: entry, size: commandBytes + entry.Prepare(e, call), done: make(chan struct{})}
}

func (e *Engine) submit(commands ...*command) error {
	if e.config.ReadOnly {
		return errs.ErrReadOnly
	}
	return e.inbox.add(commands...)
}

// await hands a command to the writer, and returns once it has been answered.
func (e *Engine) await(ctx context.Context, c *command) error {
	if err := e.submit(c); err != nil {
		return err
	}
	answered := waitFor(ctx, c.done, backend.Forever)
	c.caller.Leave()
	if !answered {
		return e.giveUp(ctx, c)
	}
	return c.err
}

// giveUp returns the error of a caller whose context has ended. The outcome is
// unknown only if the writer has taken one of its commands.
func (e *Engine) giveUp(ctx context.Context, commands ...*command) error {
	if e.inbox.withdraw(commands...) {
		return ctx.Err()
	}
	return errs.Abandoned(ctx)
}

// writeOwn has the writer carry out a command of the engine itself.
func (e *Engine) writeOwn(ctx context.Context, size int, decide func(*txn.Txn)) error {
	return e.await(ctx, &command{decide: decide, size: size, done: make(chan struct{})})
}

func (e *Engine) write(ctx context.Context, call backend.Write) error {
	c := e.newCommand(call)
	if err := e.await(ctx, c); err != nil {
		return err
	}
	return e.finish(ctx, c)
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
	unanswered := commands
	for i := range batch.Reply {
		if batch.Reply[i] == nil {
			if !waitFor(ctx, unanswered[0].done, backend.Forever) {
				break
			}
			batch.Reply[i], unanswered = errs.Advise(e.finish(ctx, unanswered[0])), unanswered[1:]
		}
	}
	if ctx.Err() != nil {
		return e.giveUp(ctx, commands...)
	}
	return nil
}

// finish does the caller's part of a command that the writer has answered.
func (e *Engine) finish(ctx context.Context, c *command) error {
	var earlier *query.Earlier
	if c.err == nil && c.earlier.Seq != 0 {
		earlier, c.err = query.EarlierCommand(e, c.earlier)
	}
	if c.err != nil {
		return c.err
	}
	return c.entry.Finish(ctx, e, c.call, earlier)
}
