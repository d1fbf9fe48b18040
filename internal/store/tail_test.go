package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

var must = expect.OK

// A note stands for an event in these tests.
type note string

func (n *note) Fields(c *codec.Codec) { c.Text((*string)(n)) }

func noteAt(seq int64, size int) *note { return new(note(strings.Repeat(fmt.Sprint(seq%10), size))) }

// A notedEvent is a note with the head of an event.
type notedEvent struct {
	codec.Head
	*note
}

func (e *notedEvent) Fields(c *codec.Codec) {
	e.Head.Fields(c)
	e.note.Fields(c)
}

func appendNote(b *Batch, seq int64, size int) {
	appendEvent(b, codec.Head{Seq: seq, Kind: 1}, noteAt(seq, size))
}

func appendEvent(b *Batch, head codec.Head, n *note) {
	b.Append(head.Kind, func(dst []byte) ([]byte, error) {
		return codec.NoTable.Append(dst, codec.IntKey(head.Seq), &notedEvent{head, n})
	})
}

// busyLog returns a log whose first busyAfter events are in the file, and whose tail holds one of each size.
func busyLog(t testing.TB, sizes ...int) (_ *File, path string) {
	path = filepath.Join(t.TempDir(), "q.db")
	must(t, Create(path))
	l, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, l.Abandon()) })
	for i, size := range append(make([]int, busyAfter), sizes...) {
		must(t, commitNote(l, int64(i+1), size))
	}
	return l, path
}

func commitNote(l *File, seq int64, size int) error {
	var b Batch
	appendNote(&b, seq, size)
	return l.Commit(&b)
}

func countEvents(path string) (n int, err error) {
	l, err := OpenReadOnly(path)
	if err != nil {
		return 0, err
	}
	return n, errors.Join(l.Read(func(r *Reader) error {
		for e, err := range r.Entries(From(1)) {
			n++
			if err == nil {
				err = e.Decode(new(note))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}), l.Close())
}

func expectEvents(t *testing.T, path string, want int) {
	t.Helper()
	if n, err := countEvents(path); n != want || err != nil {
		t.Errorf("read %d events, want %d; error %v", n, want, err)
	}
}

func readFile(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// A crashedTail is the tail of a log that was never closed.
type crashedTail struct {
	*testing.T
	header Header
	data   []byte
	starts []int // of each batch's frame, and then of the free space
}

func newCrashedTail(t *testing.T, sizes ...int) crashedTail {
	l, path := busyLog(t, sizes...)
	must(t, l.Abandon()) // Or a quiet second would end the tail's epoch.
	c := crashedTail{t, l.header, readFile(t, path+wal.Suffix), []int{wal.BlockSize}}
	for i, run := range wal.ImageOf(c.data).Runs(l.header.Epoch) {
		c.starts = append(c.starts, c.starts[i]+wal.FrameSize(run))
	}
	return c
}

const refused = -1

// expect changes a copy of the tail, and compares the number of events that are recovered.
func (c crashedTail) expect(what string, events int, end wal.End, change func(data []byte) []byte) {
	c.Helper()
	gotEvents := refused
	p, gotEnd, err := parseTail(change(bytes.Clone(c.data)), c.header, busyAfter)
	if err == nil {
		gotEvents = len(p.events)
	}
	if gotEvents != events || gotEnd != end {
		c.Errorf("%s: recovered %d events with end %d, want %d with end %d; error %v", what, gotEvents, gotEnd, events, end, err)
	}
}

func TestAnyBitOfTheTailCanBeFlipped(t *testing.T) {
	sizes := []int{10, 5000, wal.BlockDataSize - 50, 0, 9000}
	c := newCrashedTail(t, sizes...)
	lastFrame, free := c.starts[len(sizes)-1], c.starts[len(sizes)]
	for at := 0; at < free+wal.BlockSize; at += 1 + at%wal.BlockSize/4 {
		p, end, err := parseTail(flipped(c.data, at), c.header, busyAfter)
		switch {
		case err != nil && at >= lastFrame:
			t.Errorf("at %d: one bad frame at the end is refused: %v", at, err)
		case err == nil && (end != wal.BadEnd || len(p.events) < len(sizes)-1 || len(p.events) < len(sizes) && at < lastFrame):
			t.Errorf("at %d: recovered %d events, with end %d", at, len(p.events), end)
		}
	}
	for _, size := range []int{0, 20, wal.BlockSize, free, wal.Size - 1} {
		c.expect(fmt.Sprint("cut at ", size), refused, 0, func(data []byte) []byte { return data[:size] })
	}
}

func flipped(data []byte, at int) []byte {
	data = bytes.Clone(data)
	data[at] ^= 1 << (at % 8)
	return data
}

func TestACrashTearsOneFrameAtMost(t *testing.T) {
	sizes := append(make([]int, 40), 9000)
	c := newCrashedTail(t, sizes...)
	last, free := c.starts[40], c.starts[41]
	c.expect("untouched", 41, wal.CleanEnd, func(data []byte) []byte { return data })
	for at := last + wal.SectorSize; at < last+9000; at += wal.SectorSize {
		c.expect(fmt.Sprint("written up to ", at), 40, wal.TornEnd, func(data []byte) []byte {
			wal.FillSectors(data[at:free], nil)
			return data
		})
	}
	c.expect("written but for its start", 40, wal.CleanEnd, func(data []byte) []byte {
		wal.FillSectors(data[last:last+wal.SectorSize], nil)
		return data
	})

	c = newCrashedTail(t, sizes[:40]...)
	for _, fill := range []byte{0, 0xff} {
		for frames, want := range map[int]int{1: 39, 2: refused, 32: refused, 40: refused} {
			c.expect(fmt.Sprint(frames, " frames overwritten"), want, map[bool]wal.End{true: wal.BadEnd}[frames == 1], func(data []byte) []byte {
				copy(data[c.starts[40-frames]:], bytes.Repeat([]byte{fill}, frames*wal.BlockSize))
				return data
			})
		}
	}
	c.expect("a byte in each of two frames", refused, 0, func(data []byte) []byte {
		return flipped(flipped(data, c.starts[38]+30), c.starts[39]+30)
	})
}

func TestATailThatIsMissingOrForeignIsNamed(t *testing.T) {
	_, otherPath := busyLog(t, 1)
	l, path := busyLog(t, 1)
	earlier := readFile(t, path+wal.Suffix)
	must(t, l.FlushTail())
	for seq := range int64(busyAfter + 1) {
		must(t, commitNote(l, busyAfter+2+seq, 1))
	}
	must(t, l.Abandon())
	own, file := readFile(t, path+wal.Suffix), readFile(t, path)
	for want, tail := range map[string][]byte{
		"is missing": nil, "another queue": readFile(t, otherPath+wal.Suffix), "another time": earlier,
		"bytes long": own[:wal.BlockSize], "does not begin": make([]byte, wal.Size),
	} {
		_ = os.Remove(path + wal.Suffix)
		if tail != nil {
			must(t, os.WriteFile(path+wal.Suffix, tail, 0o600))
		}
		_, err := Open(path)
		if !errors.Is(err, errs.ErrDamaged) || !strings.Contains(err.Error(), path+wal.Suffix) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want damage that says %q", err, want)
		}
		if !bytes.Equal(readFile(t, path), file) || tail != nil && !bytes.Equal(readFile(t, path+wal.Suffix), tail) {
			t.Errorf("%s: the files were changed", want)
		}
	}
	must(t, os.WriteFile(path+wal.Suffix, own, 0o600))
	expectEvents(t, path, 2*busyAfter+2)
}

func TestTheFileAloneIsTheQueueAfterAQuietSecondOrClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, path := busyLog(t, 1, 1)
		copied := filepath.Join(t.TempDir(), "copy.db")
		time.Sleep(quietAfter / 2)
		must(t, commitNote(l, busyAfter+3, 1))
		time.Sleep(quietAfter)
		synctest.Wait()
		must(t, os.WriteFile(copied, readFile(t, path), 0o600))
		expectEvents(t, copied, busyAfter+3)

		l, path = busyLog(t, 1)
		must(t, l.Close())
		if wal.Exists(path + wal.Suffix) {
			t.Error("closing has left the tail")
		}
		expectEvents(t, path, busyAfter+1)
	})
}

func TestSlowCommitsMakeNoTail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, path := busyLog(t)
		must(t, l.Close())
		l, err := Open(path)
		must(t, err)
		for seq := range int64(3 * busyAfter) {
			must(t, commitNote(l, busyAfter+1+seq, 1))
			time.Sleep(2 * quietAfter)
		}
		if wal.Exists(path + wal.Suffix) {
			t.Error("there is a tail")
		}
		must(t, l.Close())
	})
}

func TestADeletedTailLosesNothingThatIsAcknowledgedAfterwards(t *testing.T) {
	l, path := busyLog(t, 1)
	must(t, os.Remove(path+wal.Suffix))
	for seq := range int64(3) {
		must(t, commitNote(l, busyAfter+2+seq, 1))
	}
	must(t, l.Abandon())
	expectEvents(t, path, busyAfter+4)
}

// A pipe stands for a tail that is slow to read.
func TestNobodyKeepsAWriterOutWhileReadingTheTail(t *testing.T) {
	l, path := busyLog(t, 1)
	must(t, l.Abandon())
	tail := readFile(t, path+wal.Suffix)
	must(t, os.Remove(path+wal.Suffix))
	if exec.Command("mkfifo", path+wal.Suffix).Run() != nil {
		t.Skip("this system has no named pipes")
	}
	_, err := Check(path)
	must(t, err)
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { expectEvents(t, path, busyAfter+1) })
	pipe, err := os.OpenFile(path+wal.Suffix, os.O_WRONLY, 0) // It returns once the reader has come.
	must(t, err)
	defer pipe.Close()
	writer, err := openForWriting(path)
	must(t, err)
	_, err = pipe.Write(tail)
	must(t, errors.Join(err, writer.Abandon()))
}

func TestANewQueueKeepsTheTailOfOneThatWasMovedAway(t *testing.T) {
	l, path := busyLog(t, 1)
	must(t, l.Abandon())
	must(t, errors.Join(os.Rename(path, path+".old"), Create(path)))
	l, err := Open(path)
	must(t, errors.Join(err, l.Close()))
	kept, _ := filepath.Glob(path + wal.Suffix + "-*")
	if len(kept) != 1 {
		t.Fatalf("kept %q", kept)
	}
	must(t, os.Rename(kept[0], path+".old"+wal.Suffix))
	expectEvents(t, path+".old", busyAfter+1)
}

func TestATailOutlivesAFailedCommitThatNamesIt(t *testing.T) {
	l, path := busyLog(t)
	must(t, l.Close())
	l, err := Open(path)
	must(t, err)
	l.Intercept = func(step Step, do func() error) error {
		if err := do(); step != WriteFile || !l.tailInUse {
			return err
		}
		return errInjected
	}
	seq := int64(busyAfter + 1)
	for commitNote(l, seq, 1) == nil {
		seq++
	}
	must(t, l.Close())
	expectEvents(t, path, int(seq))
}

func TestATailIsNotReusedWhileTheFileNeedsIt(t *testing.T) {
	l, path := busyLog(t, 1)
	l.Intercept = func(step Step, do func() error) error {
		if step == WriteFile || step == EndTail {
			return errInjected
		}
		return do()
	}
	if l.FlushTail() == nil {
		t.Fatal("the fault was missed")
	}
	l.streak = busyAfter
	if commitNote(l, busyAfter+2, 1) == nil {
		t.Fatal("the commit went to the tail")
	}
	must(t, l.Abandon())
	expectEvents(t, path, busyAfter+1)
}

func FuzzTail(f *testing.F) {
	l, path := busyLog(f, 10, 5000, 20)
	sound := readFile(f, path+wal.Suffix)
	f.Add(uint32(wal.BlockSize+8), []byte{0xff, 0xff, 0xff, 0xff})
	f.Add(uint32(5*wal.BlockSize), sound[wal.BlockSize:wal.BlockSize+100])
	f.Add(uint32(wal.Size-wal.BlockSize), sound[2*wal.BlockSize:3*wal.BlockSize])
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := bytes.Clone(sound)
		copy(data[at%wal.Size:], patch)
		p, _, err := parseTail(data, l.header, busyAfter)
		if err != nil {
			return
		}
		for i, stored := range p.events {
			if acknowledged := l.pending.Load().events; i >= len(acknowledged) || !bytes.Equal(stored, acknowledged[i]) {
				t.Fatalf("event %d of the tail was never written", i)
			}
		}
	})
}
