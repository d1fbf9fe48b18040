package archive

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store"
)

// PageEvents is the most events, or records of a table, that one read of the file covers.
const PageEvents = 8 << 10

// A scan decodes its events in pages that stay in the processor's cache.
const (
	scanPageEvents = 512
	scanPageBytes  = 4 << 20
)

// A page is some of a scan's events, or the error that ends it.
type page struct {
	events []eventlog.Event
	err    error
}

var pages = sync.Pool{New: func() any { return &page{events: make([]eventlog.Event, 0, scanPageEvents)} }}

// Scan visits the events numbered first to last a page at a time, so that no read
// lasts long, and calls between, if not nil, after each page.
func (read Source) Scan(ctx context.Context, first, last int64, visit func(*eventlog.Event) error, between func() error) error {
	return read.ScanOf(ctx, store.Selection{First: first, Last: last, Kinds: codec.AllKinds}, visit, between)
}

// ScanOf is [Source.Scan] for events of some kinds. Another goroutine decodes the next pages meanwhile.
func (read Source) ScanOf(ctx context.Context, want store.Selection, visit func(*eventlog.Event) error, between func() error) error {
	if want.First > want.Last {
		return nil
	}
	var stopped atomic.Bool
	decoded := make(chan *page, 8)
	go func() {
		defer close(decoded)
		for more := true; more && !stopped.Load(); {
			p := pages.Get().(*page)
			p.err = read(func(r Reader) (err error) {
				more, err = p.fill(r, &want)
				return err
			})
			more = more && p.err == nil
			decoded <- p
		}
	}()
	var err error
	for p := range decoded {
		if err == nil {
			err = cmp.Or(p.visit(visit), p.err, ctx.Err())
		}
		if err == nil && between != nil {
			err = between()
		}
		stopped.Store(err != nil)
		p.events = p.events[:0]
		pages.Put(p)
	}
	return err
}

// fill moves the selection's start past the events that it takes.
func (p *page) fill(r Reader, want *store.Selection) (more bool, _ error) {
	for e, err := range r.Entries(*want) {
		if err != nil {
			return false, err
		}
		n := len(p.events)
		if err := eventlog.Complete(e, &p.events[:n+1][n]); err != nil {
			return false, err
		}
		p.events, want.First = p.events[:n+1], e.Seq+1
		if n+1 == scanPageEvents || r.BytesRead() > scanPageBytes {
			return true, nil
		}
	}
	return false, nil
}

func (p *page) visit(visit func(*eventlog.Event) error) error {
	for i := range p.events {
		if err := visit(&p.events[i]); err != nil {
			return err
		}
	}
	return nil
}
