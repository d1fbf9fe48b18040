package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
)

// ErrForked means that a replica holds an event that differs from the cluster's.
var ErrForked = errors.New("the file's history differs from the cluster's")

// Ingest stores whole commands that a leader has decided. Those that the file
// already holds are compared with it. After an error the engine is of no use.
func (e *Engine) Ingest(ctx context.Context, run codec.Run) error {
	ingest := func() error { return e.ingest(archive.Decode(run.Entries()), false) }
	select {
	case e.maintenance <- struct{}{}:
		defer func() { <-e.maintenance }()
		return ingest()
	default:
	}
	for event, err := range archive.Decode(run.Entries()) { // A long verify or compact holds up only a pruning.
		if err == nil && event.Kind == eventlog.Pruned {
			return e.withMaintenanceLock(ctx, ingest)
		}
	}
	return ingest()
}

// IngestKept is [Engine.Ingest] for the events that another server keeps, with the
// gaps that pruning has left. If they break off, a new engine can go on from the file's last.
func (e *Engine) IngestKept(ctx context.Context, events iter.Seq2[*eventlog.Event, error]) error {
	return e.withMaintenanceLock(ctx, func() error { return e.ingest(events, true) })
}

func (e *Engine) ingest(events iter.Seq2[*eventlog.Event, error], gaps bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.unavailable != nil {
		return e.unavailable
	}
	c := newCopier(e.file.Load(), e.live)
	c.unsaved, c.sawAllPrunes = e.ingested, !gaps
	err := c.takeAll(events, gaps)
	if err == nil && gaps {
		err = c.flush() // A replay must not meet a gap before the event that explains it.
	}
	err = errors.Join(err, c.committed())
	if err == nil {
		e.ingested = c.unsaved + c.batch.Size()
		err = c.log.Commit(c.batch)
	}
	e.unavailable = err
	return err
}

// takeAll commits only between commands, so that a crash leaves none in part.
func (c *Copier) takeAll(events iter.Seq2[*eventlog.Event, error], gaps bool) error {
	for event, err := range events {
		switch next := c.live.Seq + 1; {
		case err != nil:
		case event.Seq < next:
			err = c.compare(event)
		case event.Seq > next && !gaps:
			err = fmt.Errorf("%w: the file ends at event %d, and the cluster goes on with %d", ErrForked, next-1, event.Seq)
		default:
			err = c.take(event)
			if err == nil && !event.Continued {
				err = c.flushIfDue()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Copier) compare(theirs *eventlog.Event) error {
	return c.read(func(r archive.Reader) error {
		if !r.Has(theirs.Seq) { // It was pruned.
			return nil
		}
		var ours eventlog.Event
		if err := r.Event(theirs.Seq, &ours); err != nil {
			return err
		}
		if !bytes.Equal(archive.RunOf(&ours), archive.RunOf(theirs)) {
			return fmt.Errorf("%w at event %d", ErrForked, theirs.Seq)
		}
		return nil
	})
}
