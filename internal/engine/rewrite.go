package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"time"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/store"
)

// RewriteSuffix names the copy, so that the next owner can remove one that a crash left.
const RewriteSuffix = ".rewrite"

// A rewrite is a copy of the queue that is to take its place.
type rewrite struct {
	*Copier
	draft *files.Draft
}

func startRewrite(config *backend.Config, id string) (*rewrite, error) {
	path := config.Path
	draft, err := files.NewNamedDraft(path+RewriteSuffix, path)
	if err != nil {
		return nil, err
	}
	copier, err := NewCopier(draft.Path, id)
	if err == nil {
		copier.log.Intercept, copier.every = config.Intercept, config.CheckpointEvery
		err = files.CopyAccess(draft.Path, path)
		if err == nil {
			return &rewrite{copier, draft}, nil
		}
		_ = copier.Close()
	}
	draft.Discard()
	return nil, err
}

func (r *rewrite) catchUp(ctx context.Context, read archive.Source, last int64) error {
	return read.Scan(ctx, r.live.Seq+1, last, r.Add, nil)
}

// copyRequests keeps the request ids of jobs that have been pruned. If their tables are
// damaged, the copy makes do with the ids in its events.
func (r *rewrite) copyRequests(ctx context.Context, from *Engine) error {
	var requests *checkpoint.RequestCopy
	err := from.View(func(v *query.View) error {
		if v.Horizon > 0 {
			requests = v.Live.CopyRequests()
		}
		return nil
	})
	if err != nil || requests == nil {
		return err
	}
	for done := false; !done; {
		var batch store.Batch
		err := query.Reads(from)(func(old archive.Reader) (err error) {
			done, err = requests.Step(old, &batch, archive.PageEvents)
			return err
		})
		if errors.Is(err, errs.ErrDerived) {
			return nil
		}
		if err := cmp.Or(err, ctx.Err(), r.log.CommitToFile(&batch)); err != nil {
			return err
		}
	}
	requests.Finish(r.live)
	return nil
}

// replace puts the finished copy in the place of old, which its caller must close.
func (r *rewrite) replace(old *store.File) error {
	if old.Moved() {
		return errs.ErrMoved
	}
	stop := old.StopWriting
	if runtime.GOOS == "windows" { // It cannot replace an open file.
		stop = old.Close
	}
	if err := stop(); err != nil {
		return err
	}
	return r.draft.Replace()
}

func (r *rewrite) discard() {
	_ = r.Close()
	r.draft.Discard()
}

// Rewrite copies while the queue goes on, and stops the writer only for the last few events.
func (e *Engine) Rewrite(ctx context.Context, _ *backend.Rewrite) error {
	return e.withMaintenanceLock(ctx, func() error { return e.rewrite(ctx) })
}

func (e *Engine) rewrite(ctx context.Context) error {
	if e.config.ReadOnly {
		return errs.ErrReadOnly
	}
	r, err := startRewrite(e.config, e.id)
	if err != nil {
		return err
	}
	defer r.discard()
	if err := r.copyRequests(ctx, e); err != nil {
		return err
	}
	if err := r.approach(ctx, e); err != nil {
		return err
	}
	r.live.Activate()
	r.live.PrepareToClose() // All that can be done now is not left for when the writer waits.
	if err := cmp.Or(r.flush(), r.committed(), r.approach(ctx, e)); err != nil {
		return err
	}
	old, err := e.switchTo(ctx, r)
	if old != nil {
		_ = old.Close() // Nothing is left to write.
	}
	return err
}

// approach copies until few events are left, or it is not gaining on the writer.
func (r *rewrite) approach(ctx context.Context, e *Engine) error {
	const few = 1024
	for lag := int64(math.MaxInt64); ; {
		head, err := query.Head(e)
		behind := head - r.live.Seq
		if err == nil {
			err = r.catchUp(ctx, query.Reads(e), head)
		}
		if err != nil || behind < few || behind >= lag {
			return err
		}
		lag = behind
	}
}

// switchTo returns the old file, if that is to be closed.
func (e *Engine) switchTo(ctx context.Context, r *rewrite) (replaced *store.File, _ error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.unavailable != nil {
		return nil, e.unavailable
	}
	old := e.file.Load()
	if err := r.catchUp(ctx, archive.Of(old), e.live.Seq); err != nil {
		return nil, err
	}
	if err := reached(r.live, e.live.Seq); err != nil {
		return nil, err
	}
	// Closing would empty the tail too, but a failure there would take the queue down.
	if err := errors.Join(r.finishLike(old), old.FlushTail()); err != nil {
		return nil, err
	}
	defer e.inbox.wake()
	err := r.replace(old)
	var log *store.File
	if err == nil {
		log, err = openFile(e.config)
	}
	if err != nil {
		// Either file is the whole queue. The writer loads whichever is there.
		_ = old.Close()
		e.replaced = !errors.Is(err, errs.ErrMoved)
		e.unavailable = fmt.Errorf("%w: replace %s: %w", errs.ErrUnavailable, e.config.Path, err)
		return nil, e.unavailable
	}
	e.file.Store(log)
	e.live = r.live
	return old, nil
}

// rewriteClosed rebuilds a queue that cannot be loaded, because its format is old or its derived tables are damaged.
func rewriteClosed(config *backend.Config) error {
	old, err := archive.Open(config.Path, true) // Opening for writing may be what fails.
	if err != nil {
		return err
	}
	r, err := startRewrite(config, old.ID())
	if err != nil {
		return errors.Join(err, old.Close())
	}
	defer r.discard()
	err = r.copyAll(config, old)
	if err == nil {
		err = r.finishLike(old)
	}
	if err == nil {
		err = r.replace(old)
	}
	return errors.Join(err, old.Close())
}

// copyAll logs its progress, since the queue answers nobody meanwhile.
func (r *rewrite) copyAll(config *backend.Config, old *store.File) error {
	const every = 2 * time.Second
	logged := time.Now()
	return archive.Of(old).Scan(context.Background(), 1, math.MaxInt64, r.Add, func() error {
		if time.Since(logged) >= every {
			logged = time.Now()
			config.Log(slog.LevelWarn, "rewindq: still copying the queue", slog.Int64("event", r.live.Seq), slog.Int64("of", old.LastStored()))
		}
		return nil
	})
}
