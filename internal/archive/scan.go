package archive

import (
	"cmp"
	"context"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store"
)

// One read of the file covers at most this much of the log.
const (
	PageEvents = 8 << 10
	pageBytes  = 8 << 20
)

// Scan visits the events numbered first to last a page at a time, so that no read
// lasts long, and calls between, if not nil, after each page.
func (read Source) Scan(ctx context.Context, first, last int64, visit func(*eventlog.Event, Reader) error, between func() error) error {
	return read.ScanOf(ctx, store.Selection{First: first, Last: last, Kinds: codec.AllKinds}, visit, between)
}

// ScanOf is [Source.Scan] for events of some kinds.
func (read Source) ScanOf(ctx context.Context, want store.Selection, visit func(*eventlog.Event, Reader) error, between func() error) error {
	for more := true; more && want.First <= want.Last; {
		more = false
		err := read(func(r Reader) error {
			seen := 0
			for event, err := range Decode(r.Entries(want)) {
				if err != nil {
					return err
				}
				want.First, seen = event.Seq+1, seen+1
				if err := visit(event, r); err != nil {
					return err
				}
				more = seen == PageEvents || r.BytesRead() > pageBytes
				if more {
					break
				}
			}
			return nil
		})
		err = cmp.Or(err, ctx.Err())
		if err == nil && between != nil {
			err = between()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
