package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// A disk hangs once a step has taken hangLimit longer than its size explains.
const (
	hangLimit   = 5 * time.Second
	slowestDisk = 1 << 20  // bytes a second
	bulkBytes   = 64 << 20 // what one step of a copy or a checkpoint can write
)

var errHung = fmt.Errorf("%w: this server's disk does not answer; use another server", errs.ErrUnavailable)

// A diskWatch times the steps on a server's disk.
type diskWatch struct {
	onHang      func()
	batch       atomic.Int64 // the size of the latest, in bytes
	maintenance atomic.Int64 // compactions and checks under way, which slow all steps

	mu      sync.Mutex
	overdue int
	working context.Context // ends when the disk hangs, and is replaced when it answers again
	hang    func()
}

func newDiskWatch(onHang func()) *diskWatch {
	d := &diskWatch{onHang: onHang}
	d.working, d.hang = context.WithCancel(context.Background())
	return d
}

// hung returns a channel that is closed once the disk hangs.
func (d *diskWatch) hung() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.working.Done()
}

func (d *diskWatch) hangs() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.overdue > 0
}

func (d *diskWatch) around(inner store.Interceptor) store.Interceptor {
	return func(step store.Step, do func() error) error {
		size := d.batch.Load()
		if step == store.WriteBulk || d.maintenance.Load() > 0 {
			size += bulkBytes
		}
		counted := make(chan struct{})
		timer := time.AfterFunc(hangLimit+time.Duration(size/slowestDisk)*time.Second, func() {
			d.countOverdue(1)
			close(counted)
			d.onHang()
		})
		defer func() {
			if !timer.Stop() {
				<-counted
				d.countOverdue(-1)
			}
		}()
		return inner(step, do)
	}
}

func (d *diskWatch) countOverdue(change int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.overdue += change
	if d.overdue > 0 {
		d.hang()
	} else {
		d.working, d.hang = context.WithCancel(context.Background())
	}
}

// unlessHung stops waiting for call when the disk hangs, since nothing can interrupt it there.
func (d *diskWatch) unlessHung(ctx context.Context, changes bool, call func(context.Context) error) error {
	if d.hangs() {
		return errHung
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcome := make(chan error, 1)
	go func() { outcome <- call(ctx) }()
	select {
	case err := <-outcome:
		return err
	case <-d.hung():
		if changes {
			return fmt.Errorf("%w: %w", errs.ErrOutcomeUnknown, errHung)
		}
		return errHung
	}
}

// resignForHungDisk gives up the lead. The server follows again once its disk answers.
func (n *node) resignForHungDisk() {
	n.config.Log(slog.LevelWarn, "rewindq: this server's disk hangs, so it takes no part in the cluster until that answers again")
	if t := n.leading(); t != nil {
		t.resign(errHung)
	}
}
