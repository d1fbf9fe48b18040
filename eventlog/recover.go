package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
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
func recoverTail(path string, h header, last int64) (*pending, TailEnd, error) {
	data, err := readTail(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("%w: its tail, %s, is missing; the queue was in use or had crashed, "+
			"and that file holds its latest jobs. Put it back", ErrDamaged, path)
	}
	if err != nil {
		return nil, 0, err
	}
	p, end, err := parseTail(data, h, last)
	if err != nil {
		return nil, 0, fmt.Errorf("%w: its tail, %s, %w", ErrDamaged, path, err)
	}
	return p, end, nil
}

// parseTail returns the events that follow the one numbered last. A crash
// tears one frame at most, and only the last: anything more is damage.
func parseTail(data []byte, h header, last int64) (*pending, TailEnd, error) {
	switch epoch, id := readFrame(data); {
	case len(data) != tailSize:
		return nil, 0, fmt.Errorf("is not %d bytes long", tailSize)
	case epoch == 0:
		return nil, 0, errors.New("does not begin as a tail does")
	case string(id) != h.id:
		return nil, 0, errors.New("belongs to another queue")
	case epoch != h.epoch:
		return nil, 0, errors.New("belongs to another copy of the queue, or to another time")
	}
	p := &pending{}
	image := imageOf(data, h.format)
	for _, run := range image.runs(h.epoch) {
		next := last + 1 + int64(len(p.events))
		if first := run.first(); first > next {
			return nil, 0, fmt.Errorf("lacks the events %d to %d", next, first-1)
		} else if first == next {
			p = p.with(run)
		}
	}
	last += int64(len(p.events))
	end := image.end(h.epoch, last)
	if end == damagedEnd {
		return nil, 0, fmt.Errorf("has more bad frames than a crash can tear, so events after %d may be lost", last)
	}
	return p, end, nil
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
