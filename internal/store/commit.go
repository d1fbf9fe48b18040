package store

import (
	"bytes"
	"io/fs"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// A bbolt commit costs two syncs. So a busy log acknowledges a small batch after
// one write and one sync to its tail, and moves many batches into bbolt at once,
// while it goes on. The order that makes this safe:
//
//  1. The tail is on disk, with a new epoch, before the header names that epoch.
//  2. A batch goes to the tail only while the header does.
//  3. A half of the tail is reused only after its move has ended well.
//  4. The header drops the epoch in the commit that stores the tail's last events.
const (
	// quietAfter is the pause after which the file alone is the whole queue again.
	quietAfter = time.Second
	// busyAfter small commits without such a pause make a tail worth its making.
	busyAfter = 8
)

// The committer is the part of a [File] that only its writer has.
type committer struct {
	mu         sync.Mutex
	tail       *wal.Tail // nil until it is first needed
	tailInUse  bool
	move       *move // the latest, until its end has been seen
	packer     block.Packer
	streak     int
	lastCommit time.Time
	quiet      *time.Timer
	failed     bool // the last commit to the file did, so the header there may not be ours
	closed     bool
}

// A move is a commit to bbolt in the background.
type move struct {
	events int
	ended  chan error
}

// Commit stores the whole batch, and returns once its events are on disk. A crash
// may yet undo its changes to tables, all together. After an error the log holds
// all of the batch or none, and only reopening it tells which.
func (l *File) Commit(b *Batch) error {
	return l.commit(b, func() error {
		run := b.events
		small := len(run) > 0 && wal.FrameSize(run) <= wal.MaxFrameSize && len(b.packed) == 0 && !b.sweeps
		if time.Since(l.lastCommit) > quietAfter {
			l.streak = 0
		}
		l.lastCommit = time.Now()
		if small {
			l.streak++
		}
		if l.tailInUse && small && b.newestKind <= l.header.newestKind {
			return l.commitToTail(run, b.tables)
		}
		if !l.tailInUse && l.streak >= busyAfter && l.header.Epoch == 0 {
			return l.commitAndStartTail(b)
		}
		return l.commitToFile(WriteFile, b)
	})
}

// CommitToFile is [File.Commit] for a log that is being copied into, and needs no tail.
func (l *File) CommitToFile(b *Batch) error {
	return l.commit(b, func() error { return l.commitToFile(WriteBulk, b) })
}

func (l *File) commit(b *Batch, store func() error) error {
	if b.err != nil || b.Empty() {
		return b.err // Even an empty commit would cost a sync.
	}
	b.tables.seal(b.records)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fs.ErrClosed
	}
	err := store()
	if err == nil && l.Moved() {
		return errs.ErrMoved
	}
	return err
}

func (l *File) commitToTail(run codec.Run, tables edits) error {
	if !l.tail.HasRoom(run) {
		if err := l.startMove(nil); err != nil {
			return err
		}
	}
	if err := l.Intercept(WriteTail, func() error { return l.tail.Append(run) }); err != nil {
		l.tailInUse = false
		return err
	}
	l.pending.Store(l.pending.Load().with(bytes.Clone(run)))
	if !wal.Exists(l.tail.File.Name()) { // Someone has deleted it.
		l.tail.Discard()
		l.tail, l.tailInUse = nil, false
		return l.commitToFile(WriteFile, &Batch{tables: tables})
	}
	if len(tables) > 0 {
		return l.startMove(tables)
	}
	return nil
}

func (l *File) startMove(tables edits) error {
	if err := l.finishMove(); err != nil {
		return err
	}
	p := *l.pending.Load()
	p.tables = tables
	l.pending.Store(&p)
	l.tail.SwitchHalf()
	m, h := &move{events: len(p.events), ended: make(chan error, 1)}, l.header
	l.move = m
	go func() { m.ended <- l.Intercept(MoveTail, func() error { return l.store(&p, &Batch{}, h) }) }()
	return nil
}

func (l *File) finishMove() error {
	m := l.move
	l.move = nil
	if m == nil {
		return nil
	}
	if err := <-m.ended; err != nil {
		l.tailInUse = false
		return err
	}
	l.pending.Store(l.pending.Load().without(m.events))
	return nil
}

// commitToFile stores all that is pending, and then b, in one bbolt commit.
func (l *File) commitToFile(step Step, b *Batch) error {
	_ = l.finishMove() // What it failed to store is still pending.
	h := l.header
	h.newestKind, h.Epoch = max(h.newestKind, b.newestKind), 0
	if l.tailInUse {
		h.Epoch = l.tail.Epoch
	}
	err := l.Intercept(step, func() error { return l.store(l.pending.Load(), b, h) })
	l.failed = err != nil
	if l.failed {
		l.tailInUse = false
		return err
	}
	if l.header.Epoch != 0 && l.tail == nil && !l.Moved() { // The tail was another writer's.
		removeOldTail(l.file.Name()+wal.Suffix, h.ID)
	}
	l.header = h
	l.pending.Store(&pending{})
	return nil
}

func (l *File) commitAndStartTail(b *Batch) error {
	err := l.Intercept(StartTail, func() (err error) {
		if l.tail == nil {
			l.tail, err = wal.Create(l.file.Name())
			if err != nil {
				return err
			}
		}
		return l.tail.Restart(l.header.ID)
	})
	l.tailInUse = err == nil
	if l.tailInUse {
		l.quiet = time.AfterFunc(quietAfter, l.flushIfQuiet)
	} else {
		l.streak = -100 * busyAfter // The log works without a tail, and need not try again soon.
	}
	return l.commitToFile(WriteFile, b)
}

func (l *File) flushIfQuiet() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if left := quietAfter - time.Since(l.lastCommit); left > 0 && l.tailInUse {
		l.quiet.Reset(left)
	} else if l.tailInUse {
		_ = l.flushTail() // The tail keeps its events, and the next commit tries again.
	}
}

// FlushTail moves the tail into the file, which is then the whole queue.
func (l *File) FlushTail() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.flushTail()
}

func (l *File) flushTail() error {
	l.tailInUse, l.streak = false, 0
	if l.header.Epoch == 0 || l.db.IsReadOnly() {
		return nil
	}
	return l.commitToFile(EndTail, &Batch{})
}

// A Step is one change to the disk.
type Step string

// The steps. Only a move runs beside others.
const (
	WriteFile Step = "commit to the file"
	StartTail Step = "start the tail"
	WriteTail Step = "commit to the tail"
	MoveTail  Step = "move the tail"
	EndTail   Step = "empty the tail"
	WriteBulk Step = "commit a copy or a replay"
)

// An Interceptor stands between a log and a step, which it may fail, delay or skip.
type Interceptor func(step Step, do func() error) error

// Proceed is the [Interceptor] that changes nothing.
func Proceed(_ Step, do func() error) error { return do() }
