package engine

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// The methods here make the engine a [calls.Owner].

// View implements [query.Source].
func (e *Engine) View(f func(*query.View) error) error {
	e.mu.RLock()
	v := query.View{Live: e.live, Lock: e.mu.RLocker()}
	defer v.Unlock()
	if e.unavailable != nil {
		return e.unavailable
	}
	v.Head, v.Horizon = e.live.Seq, e.live.Horizon
	if !e.config.ReadOnly {
		v.Workers = &e.workers
	}
	return e.file.Load().Read(func(r *store.Reader) error {
		v.Reader = archive.Reader{Reader: r}
		return f(&v)
	})
}

// Advance implements [query.Source]. It moves due jobs in the index, so it needs the write lock.
func (e *Engine) Advance() time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := e.Now()
	if e.unavailable == nil {
		e.live.Advance(now)
	}
	return now
}

// Now is the queue's time.
func (e *Engine) Now() time.Time { return e.config.Now() }

// Config is what the queue was opened with.
func (e *Engine) Config() *backend.Config { return e.config }

// Schemas are those of the last commit, or nil.
func (e *Engine) Schemas() *settings.Schemas { return e.schemas.Load() }

// Info identifies the queue, unless it cannot answer.
func (e *Engine) Info(_ context.Context, c *backend.Info) error {
	return e.View(func(*query.View) error {
		c.Reply = projection.Info{ID: e.id, Format: store.Format, Version: buildinfo.Rewindq()}
		return nil
	})
}

// Measure returns the engine's measurements.
func (e *Engine) Measure(_ context.Context, c *backend.Measure) error {
	return e.View(func(v *query.View) error {
		c.Reply = e.meter.Report(v.Live.Totals())
		return nil
	})
}
