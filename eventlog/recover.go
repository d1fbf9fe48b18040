package eventlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// readTail returns at most the bytes of one tail, and one more.
func readTail(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, tailSize+1+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, tailSize+1))
	return data.Bytes(), err
}

// recoverTail returns the events that a writer acknowledged and did not move into the file.
func recoverTail(path string, h header, last int64) (*pending, error) {
	data, err := readTail(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("is missing; the queue was in use or had crashed, and that file holds its latest jobs. Put it back")
	} else if err != nil {
		return nil, err
	}
	var p *pending
	if err == nil {
		p, err = parseTail(data, h, last)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: its tail, %s, %w", ErrDamaged, path, err)
	}
	return p, nil
}

// parseTail returns the events that follow the one numbered last. A bad frame at
// their end was never acknowledged; one with a good frame after it is damage.
func parseTail(data []byte, h header, last int64) (*pending, error) {
	switch epoch, id := readFrame(data); {
	case len(data) != tailSize:
		return nil, fmt.Errorf("is not %d bytes long", tailSize)
	case epoch == 0:
		return nil, errors.New("does not begin as a tail does")
	case string(id) != h.id:
		return nil, errors.New("belongs to another queue")
	case epoch != h.epoch:
		return nil, errors.New("belongs to another copy of the queue, or to another time")
	}
	p := &pending{}
	for _, run := range tailRuns(data, h.epoch) {
		next := last + 1 + int64(len(p.events))
		if first := run.first(); first > next {
			return nil, fmt.Errorf("lacks the events %d to %d", next, first-1)
		} else if first == next {
			p = p.with(run)
		}
	}
	return p, nil
}

// tailRuns returns the sound batches of an epoch, oldest first.
func tailRuns(data []byte, epoch int64) (runs []Run) {
	for at := blockSize; at < len(data); at += blockSize {
		if found, body := readFrame(data[at:]); found == epoch {
			runs = append(runs, body)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.first(), b.first()) })
	return runs
}

// clearAwayTail frees the tail's name, which the queue with the given id does not
// need. Another queue's tail is kept aside: its file may have been moved after a crash.
func clearAwayTail(path, queueID string) {
	data, err := readTail(path)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if epoch, _ := readFrame(data); epoch != 0 && !belongsTo(data, queueID) {
		_ = os.Rename(path, fmt.Sprintf("%s-%016x", path, epoch))
	} else {
		_ = os.Remove(path) // If it stays, the queue does without a tail.
	}
}

func belongsTo(tail []byte, queueID string) bool {
	_, id := readFrame(tail)
	return string(id) == queueID
}
