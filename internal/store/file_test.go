package store_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func newLog(t *testing.T) (_ *store.File, path string) {
	path = filepath.Join(t.TempDir(), "q.db")
	expect.OK(t, store.Create(path))
	return openLog(t, path), path
}

func openLog(t *testing.T, path string) *store.File {
	log, err := store.Open(path)
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, log.Close()) })
	return log
}

func commit(t *testing.T, log *store.File, fill func(*store.Batch)) {
	t.Helper()
	var batch store.Batch
	fill(&batch)
	expect.OK(t, log.Commit(&batch))
}

// appendTwoJobs stores six events that take turns between two jobs.
func appendTwoJobs(b *store.Batch) {
	for seq := int64(1); seq <= 6; seq++ {
		archive.Append(b, &eventlog.Event{Seq: seq, Time: time.Unix(seq, 0), Kind: eventlog.Noted, Job: 2 - seq%2, Prev: max(seq-2, 0)})
	}
}

func TestEventsAreReadInOrderOrByJob(t *testing.T) {
	log, path := newLog(t)
	commit(t, log, appendTwoJobs)
	expect.OK(t, log.Close())
	expect.OK(t, archive.Of(openLog(t, path))(func(r archive.Reader) error {
		var scanned, chained []int64
		for e, err := range r.Events(4) {
			expect.OK(t, err)
			scanned = append(scanned, e.Seq)
		}
		for head, err := range r.Chain(5) {
			expect.OK(t, err)
			chained = append(chained, head.Seq)
		}
		if got := fmt.Sprint(scanned, chained); got != "[4 5 6] [5 3 1]" {
			t.Errorf("read %s", got)
		}
		if err := r.Event(7, new(eventlog.Event)); !errors.Is(err, errs.ErrDamaged) {
			t.Errorf("a missing event: got %v", err)
		}
		return nil
	}))
}

type number int64

func (n *number) Fields(c *codec.Codec) { codec.Int(c, n) }

func TestTablesAreScannedBothWays(t *testing.T) {
	log, _ := newLog(t)
	expectScan := func(from int64, down bool, want string) {
		t.Helper()
		var got []number
		expect.OK(t, log.Read(func(r *store.Reader) error {
			for stored := range r.Scan("table", codec.IntKey(from), down) {
				got = append(got, 0)
				expect.OK(t, stored.Decode(&got[len(got)-1]))
			}
			return nil
		}))
		if fmt.Sprint(got) != want {
			t.Errorf("from %d, down %t: got %v, want %s", from, down, got, want)
		}
	}
	put := func(b *store.Batch, keys ...int64) {
		for _, key := range keys {
			b.Put("table", codec.IntKey(key), new(number(key)))
		}
	}
	expectScan(0, false, "[]")
	commit(t, log, func(b *store.Batch) { put(b, 2, 4, 6, 8) })
	commit(t, log, func(b *store.Batch) { b.Delete("table", codec.IntKey(8)) })
	expectScan(3, false, "[4 6]")
	expectScan(4, true, "[4 2]")
	expectScan(5, true, "[4 2]")
	expectScan(9, true, "[6 4 2]")
	expectScan(1, true, "[]")
	commit(t, log, func(b *store.Batch) { put(b, 1); b.Drop("table") })
	expectScan(0, false, "[1]")
}

func TestAReaderHoldsNoWriterUpAndLearnsThatItIsStale(t *testing.T) {
	log, path := newLog(t)
	if _, err := store.Open(path); !errors.Is(err, errs.ErrLocked) {
		t.Errorf("a second writer got %v", err)
	}
	expect.OK(t, log.Close())
	reader, err := store.OpenReadOnly(path)
	expect.OK(t, err)
	defer reader.Close()
	if reader.Stale() {
		t.Error("the reader is stale at once")
	}
	commit(t, openLog(t, path), appendTwoJobs)
	if !reader.Stale() {
		t.Error("the reader has not noticed the commit")
	}
}

func TestCreateLeavesAnExistingQueueAlone(t *testing.T) {
	log, path := newLog(t)
	expect.OK(t, log.Close())
	expect.OK(t, store.Create(path))
	if got := openLog(t, path).ID(); got != log.ID() {
		t.Errorf("the id went from %s to %s", log.ID(), got)
	}
}
