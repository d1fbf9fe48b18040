// Package queue is a background-job queue in one file that remembers every
// change to every job.
//
// A job that has been acknowledged is on disk and runs at least once, so its
// handler must be safe to repeat. Package worker runs the handlers, and package
// queuetest gives tests a queue whose clock they control.
//
//   - To begin: [Open], [NewTask] and [Task.Enqueue].
//   - To tie jobs together: [Key], [Unique], [Idempotent] and [After].
//   - To set rules: [Queue.SetLimit], [Queue.SetSchedule], [Queue.SetSchema] and [Queue.Pause].
//   - To learn what happened: [Queue.History], [Queue.Explain], [Queue.Errors], [Queue.At] and [Queue.Events].
//   - To look after the file: [Queue.SetRetention], [Queue.Backup], [Queue.Verify] and [Salvage].
package queue

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/share"
)

// A Queue is an open queue, from [Open]. It is safe for concurrent use. A change is on
// disk when its method returns nil. Setting a pause, limit, schedule, schema or retention
// to the value that it has changes nothing, so a program can set its own at each start.
type Queue struct {
	holder //nolint:unused // backend.HandleOf uses it.
}

type (
	holder       = backend.Holder //nolint:unused // It names the field of a Queue.
	openSettings = backend.Config
)

// An OpenOption changes how [Open] opens a queue.
type OpenOption func(*openSettings)

// ReadOnly opens a queue only to look at it. Nothing is created or written, no
// writer is ever held up, and a file or folder without write permission will do.
// Calls that would write return [ErrReadOnly]. Only a read that short-lived writers keep
// overtaking makes this process the owner, if it may write the file, until that read ends.
func ReadOnly() OpenOption { return func(c *openSettings) { c.ReadOnly = true } }

// MustExist makes [Open] fail, and create nothing, if there is no queue at the path.
func MustExist() OpenOption { return func(c *openSettings) { c.MustExist = true } }

// WithLogger sets where the queue and its workers log. The default is
// [slog.Default], and nil discards everything.
func WithLogger(logger *slog.Logger) OpenOption {
	if logger == nil {
		logger = slog.New(slog.DiscardHandler)
	}
	return func(c *openSettings) { c.Logger = logger }
}

// WithToken sets the token for a queue that is opened by its URL.
func WithToken(token string) OpenOption { return func(c *openSettings) { c.Token = token } }

// Open opens the queue in the file at path, which it creates with mode 0600 if
// needed. It never changes a file that is not a queue.
//
// Any number of processes on one machine may open the same path at once. For
// others, path can be the http or https URL of a server: see [WithToken]. A list of
// URLs with commas names the servers of a cluster, and calls go to one that answers.
func Open(path string, options ...OpenOption) (*Queue, error) {
	config := backend.DefaultConfig()
	for _, option := range options {
		option(&config)
	}
	b, err := share.Open(path, &config)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", share.Printable(path), errs.Advise(err))
	}
	return backend.New[Queue](b, &config), nil
}

// Close finishes the writes in progress and closes the queue. Later calls return
// [ErrClosed]. Let workers' Run return first, or their jobs count as lost.
func (q *Queue) Close() error { return q.handle().Backend.Close() }

// Yield prepares this process to be suspended, as by Ctrl-Z. It hands the file to
// any other process that wants it, and holds back all calls until resume is
// called. A process that is suspended without it may stall the others.
func (q *Queue) Yield() (resume func()) {
	if yielder, ok := q.handle().Backend.(share.Yielder); ok {
		return yielder.Yield()
	}
	return func() {} // A server of a cluster keeps its file.
}

// Info identifies the queue.
func (q *Queue) Info(ctx context.Context) (Info, error) {
	call := &backend.Info{}
	return answer(ctx, q, call, &call.Reply)
}

// Verify checks every page and every record's checksum, replays the whole log, and compares the
// outcome with the checkpoint and the live state. It returns [ErrDamaged] if
// anything differs. The queue goes on working meanwhile.
func (q *Queue) Verify(ctx context.Context) error { return q.do(ctx, &backend.Verify{}) }

// Workers lists the workers that are connected, and what each is running.
func (q *Queue) Workers(ctx context.Context) ([]WorkerStatus, error) {
	call := &backend.Workers{}
	return answer(ctx, q, call, &call.Reply.Workers)
}

func (q *Queue) handle() *backend.Handle { return backend.HandleOf(q) }

func (q *Queue) do(ctx context.Context, call backend.Call) error {
	return q.handle().Backend.Do(ctx, call)
}

// answer makes a call and returns the part of its reply that reply points to.
func answer[R any](ctx context.Context, q *Queue, call backend.Call, reply *R) (none R, err error) {
	if err := q.do(ctx, call); err != nil {
		return none, err // An abandoned call's reply may yet be written to.
	}
	return *reply, nil
}
