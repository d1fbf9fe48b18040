package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// loadTail reads the events that a writer acknowledged and did not move into the file, and
// returns the tail's bytes. It takes far longer than the rest of an open. So it never runs
// under the shared lock, with which many waiting processes would keep the next writer out.
func (l *File) loadTail() ([]byte, error) {
	if l.header.Epoch == 0 {
		return nil, nil
	}
	path := l.file.Name() + wal.Suffix
	data, err := wal.Read(path, wal.Size+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: its tail, %s, is missing; the queue was in use or had crashed, "+
			"and that file holds its latest jobs. Put it back", errs.ErrDamaged, path)
	}
	if err != nil {
		return nil, err
	}
	p, end, err := parseTail(data, l.header, l.lastStored)
	if err != nil {
		return nil, fmt.Errorf("%w: its tail, %s, %w", errs.ErrDamaged, path, err)
	}
	l.pending.Store(p)
	l.tailEnd = end
	return data, nil
}

// parseTail returns the events that follow the one numbered last. A crash
// tears one frame at most, and only the last: anything more is damage.
func parseTail(data []byte, h Header, last int64) (*pending, wal.End, error) {
	switch epoch, id := wal.ReadFrame(data); {
	case len(data) != wal.Size:
		return nil, 0, fmt.Errorf("is not %d bytes long", wal.Size)
	case epoch == 0:
		return nil, 0, errors.New("does not begin as a tail does")
	case string(id) != h.ID:
		return nil, 0, errors.New("belongs to another queue")
	case epoch != h.Epoch:
		return nil, 0, errors.New("belongs to another copy of the queue, or to another time")
	}
	p := &pending{}
	image := Readings[h.Format].TailImage(data)
	for _, run := range image.Runs(h.Epoch) {
		next := last + 1 + int64(len(p.events))
		if first := run.First(); first > next {
			return nil, 0, fmt.Errorf("lacks the events %d to %d", next, first-1)
		} else if first == next {
			p = p.with(run)
		}
	}
	last += int64(len(p.events))
	end := image.End(h.Epoch, last)
	if end == wal.DamagedEnd {
		return nil, 0, fmt.Errorf("has more bad frames than a crash can tear, so events after %d may be lost", last)
	}
	return p, end, nil
}

// removeOldTail frees the tail's name, which the queue with the given id does not
// need. Another queue's tail is kept aside: its file may have been moved after a crash.
func removeOldTail(path, queueID string) {
	data, err := wal.Read(path, wal.BlockSize)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if epoch, id := wal.ReadFrame(data); epoch != 0 && string(id) != queueID {
		_ = os.Rename(path, fmt.Sprintf("%s-%016x", path, epoch))
	} else {
		_ = os.Remove(path) // If it stays, the queue does without a tail.
	}
}
