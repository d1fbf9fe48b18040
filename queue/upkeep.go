package queue

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// PruneOptions names the jobs that [Queue.Prune] deletes.
type PruneOptions struct {
	OlderThan time.Duration // how long ago they must have finished
	Dead      bool          // also dead jobs, which are otherwise kept for someone to look into
	DryRun    bool          // only count them
}

// Prune deletes succeeded and cancelled jobs with all their history, and returns
// their number. It works in small commits while the queue goes on, and if it is
// interrupted, each job is whole or gone. Their ids are never used again, and their
// space is: only [Queue.Compact] makes the file smaller. A job is kept while a
// kept child of it has not succeeded and, in a queue with a rate, for one period of that.
//
// Afterwards, [Queue.At] and [Queue.Events] return [ErrPruned] for the part of the
// log that has gaps. From there on, they answer as if those jobs had never been.
func (q *Queue) Prune(ctx context.Context, options PruneOptions) (int64, error) {
	call := &backend.Prune{OlderThan: new(Seconds(options.OlderThan)), Dead: options.Dead, DryRun: options.DryRun}
	return answer(ctx, q, call, &call.Reply.Jobs)
}

// Retention says which finished jobs a queue prunes by itself. The zero Retention,
// which is the default, keeps everything.
type Retention struct {
	OlderThan time.Duration // how long ago they must have finished
	Dead      bool          // also dead jobs, which are otherwise kept for someone to look into
}

// SetRetention stores the setting in the queue, and whichever process has the file
// then keeps to it. Setting the same value again changes nothing.
func (q *Queue) SetRetention(ctx context.Context, keep Retention) error {
	return q.do(ctx, &backend.SetRetention{Retention: projection.Retention{OlderThan: Seconds(keep.OlderThan), Dead: keep.Dead}})
}

// Retention returns the queue's setting.
func (q *Queue) Retention(ctx context.Context) (Retention, error) {
	settings, err := q.Settings(ctx)
	return RetentionOf(settings), err
}

// RetentionOf returns what to pass to [Queue.SetRetention] for the retention in some settings.
func RetentionOf(s Settings) Retention {
	return Retention{OlderThan: s.Retention.OlderThan.Duration(), Dead: s.Retention.Dead}
}

// Compact gives the space of pruned jobs back to the file system. It copies the
// log to a new file, for which the disk needs room, while the queue goes on; then
// it puts that file in the old one's place. If it is interrupted, nothing has changed.
func (q *Queue) Compact(ctx context.Context) error { return q.do(ctx, &backend.Rewrite{}) }

// Rebuild derives everything in the file afresh from its events. Compacting does
// just that, so this is [Queue.Compact] under the name that one looks for when
// [Queue.Verify] finds a difference. If [Open] itself fails, see [Repair].
func (q *Queue) Rebuild(ctx context.Context) error { return q.Compact(ctx) }

// Repair makes [Open] rebuild a queue that it would otherwise refuse with
// [ErrDamaged]. That works if the damage is not in the events themselves.
func Repair() OpenOption { return func(c *openSettings) { c.Repair = true } }
