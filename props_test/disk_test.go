package props_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// A disk stands between a queue and its files. It fails a chosen step, or crashes in it.
type disk struct {
	badFrames atomic.Int64 // that the model has yet to account for
	path      string
	next      atomic.Pointer[fault]

	landed     atomic.Int64 // commits
	moveFailed atomic.Bool  // and a later commit may be the one to say so

	steps   sync.RWMutex // shared by the steps in progress
	remains *image       // after a crash, which no step outlives
}

// A fault waits for one of its steps.
type fault struct {
	steps    []store.Step
	progress progress
	tearAt   float64 // how much of a half-done frame is written
	fatal    bool
}

// progress is how far a step gets before it fails.
type progress string

const (
	notBegun progress = "before it begins"
	halfDone progress = "half done"
	allDone  progress = "after it lands"
)

var (
	commits     = []store.Step{store.WriteFile, store.WriteTail}
	errInjected = errors.New("injected fault")
)

func (d *disk) intercept(step store.Step, do func() error) error {
	run := func() error {
		err := do()
		if err == nil && slices.Contains(commits, step) {
			d.landed.Add(1)
		}
		return err
	}
	f := d.next.Load()
	if f == nil || !slices.Contains(f.steps, step) || !d.next.CompareAndSwap(f, nil) {
		d.steps.RLock()
		defer d.steps.RUnlock()
		if d.remains != nil {
			return errInjected
		}
		seen.count(string(step))
		return run()
	}
	if f.fatal && step == store.MoveTail {
		time.Sleep(time.Millisecond) // Commits to the other half get ahead of it.
	}
	d.steps.Lock()
	defer d.steps.Unlock()
	seen.count(f.name(step))
	var err error
	switch f.progress {
	case halfDone:
		err = d.halfDo(step, do, f.tearAt)
	case allDone:
		err = run()
	}
	if f.fatal {
		d.remains = new(readImage(d.path))
	} else if step == store.MoveTail {
		d.moveFailed.Store(true)
	}
	return errors.Join(err, errInjected)
}

func (f *fault) name(step store.Step) string {
	if f.fatal {
		return string(step) + ": a crash " + string(f.progress)
	}
	return string(step) + ": an error " + string(f.progress)
}

// halfDo leaves a torn frame in the tail, or the pages of a commit without the header that names them.
func (d *disk) halfDo(step store.Step, do func() error, tearAt float64) error {
	const blockSize, frameHeadSize, pageSizeAt = 4 << 10, 16, 24
	before := readImage(d.path)
	if err := do(); err != nil {
		return err
	}
	if step != store.WriteTail {
		pageSize := binary.NativeEndian.Uint32(before.file[pageSizeAt:])
		return overwrite(d.path, 0, before.file[:2*pageSize])
	}
	tail, start := readImage(d.path).tail, 0
	for slices.Equal(tail[start:][:blockSize], before.tail[start:][:blockSize]) {
		start += blockSize
	}
	size := frameHeadSize + int(binary.BigEndian.Uint32(tail[start+8:]))
	size += (size - 1) / (wal.SectorSize - codec.ChecksumSize) * codec.ChecksumSize // So that its last byte is no sector's checksum.
	tear := start + int(tearAt*float64(size-1))
	for i := tear; i < start+size; i++ {
		tail[i] ^= 0xFF
	}
	d.badFrames.Add(1)
	return overwrite(d.path+wal.Suffix, tear, tail[tear:start+size])
}

func (d *disk) hasCrashed() bool {
	d.steps.RLock()
	defer d.steps.RUnlock()
	return d.remains != nil
}

// crash takes the files as they are, unless a fault has done so already.
func (d *disk) crash() {
	d.next.Store(nil)
	d.steps.Lock()
	defer d.steps.Unlock()
	if d.remains == nil {
		seen.count("a crash between steps")
		d.remains = new(readImage(d.path))
	}
}

// reboot puts back what the crash left. The queue must be closed.
func (d *disk) reboot() error {
	remains := d.remains
	d.remains = nil
	if remains.tail != nil {
		seen.count("a recovery beside a tail")
	}
	return remains.write(d.path)
}
