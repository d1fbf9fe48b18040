package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit"
)

const testTable codec.Table = "table"

type version int64

func (v *version) Fields(c *codec.Codec) { codec.Int(c, v) }

// A crashRig commits at random, and looks at what a crash would leave before, during and after each step.
type crashRig struct {
	*rapid.T
	log        *File
	path, copy string
	sizes      []int             // of each event, those of the commit in progress included
	acked      int               // events
	tables     []map[int64]int64 // as each commit has left it
	failing    map[Step]bool     // whether the next such step fails after it is done, or before
}

var errInjected = errors.New("injected")

func TestMain(m *testing.M) {
	testkit.RapidDefaults(map[string]string{"seed": "1", "checks": "50"})
	m.Run()
}

func TestACrashAtAnyStepLosesNothing(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		dir, err := testkit.MemoryDir()
		must(t, err)
		defer os.RemoveAll(dir)
		rapid.SyncTest(t, func(t *rapid.T) {
			r := &crashRig{T: t, path: filepath.Join(dir, "q.db"), copy: filepath.Join(dir, "copy.db"), tables: []map[int64]int64{{}}, failing: map[Step]bool{}}
			must(t, Create(r.path))
			r.reopen()
			defer func() { _ = r.log.Abandon() }()
			for range rapid.IntRange(1, 25).Draw(t, "actions") {
				r.act()
				r.expectIn(r.log, len(r.tables)-1)
			}
		})
	})
}

func (r *crashRig) act() {
	switch rapid.IntRange(0, 19).Draw(r.T, "action") {
	case 19:
		_ = r.log.Close()
		r.reopen()
	case 18:
		_ = r.log.Abandon()
		r.reopen()
	case 17:
		pause(2 * quietAfter)
	case 16:
		pause(2 * time.Millisecond) // A move ends.
	case 15, 14:
		step := rapid.SampledFrom([]Step{WriteFile, StartTail, WriteTail, MoveTail, EndTail}).Draw(r.T, "step")
		r.failing[step] = rapid.Bool().Draw(r.T, "after")
	default:
		r.log.lastCommit, r.log.streak = time.Now(), r.log.streak+busyAfter/2 // Get to the tail sooner.
		r.commit()
	}
}

// pause also tells the race detector that the other goroutines have gone first, as a sleep alone does not.
func pause(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *crashRig) commit() {
	var b Batch
	for range rapid.IntRange(1, 2).Draw(r.T, "events") {
		r.sizes = append(r.sizes, rapid.SampledFrom([]int{10, 5000, 120_000, 250_000}).Draw(r.T, "size"))
		appendNote(&b, int64(len(r.sizes)), r.sizes[len(r.sizes)-1])
	}
	table := maps.Clone(r.tables[len(r.tables)-1])
	if rapid.IntRange(0, 3).Draw(r.T, "checkpoint") == 3 {
		if rapid.IntRange(0, 4).Draw(r.T, "drop") == 4 {
			b.Drop(testTable)
			clear(table)
		}
		for _, key := range rapid.SliceOfN(rapid.Int64Range(-6, 6), 1, 6).Draw(r.T, "keys") {
			if key < 0 {
				b.Delete(testTable, codec.IntKey(-key))
				delete(table, -key)
			} else {
				table[key] = int64(len(r.sizes))
				b.Put(testTable, codec.IntKey(key), new(version(table[key])))
			}
		}
	}
	r.tables = append(r.tables, table)
	if err := r.log.Commit(&b); err == nil {
		r.acked = len(r.sizes)
	} else if !errors.Is(err, errInjected) {
		r.Fatal(err)
	} else {
		_ = r.log.Abandon()
		r.reopen()
	}
}

// reopen goes on from whatever the disk holds.
func (r *crashRig) reopen() {
	var err error
	r.log, err = Open(r.path)
	must(r, err)
	events, table := r.expectIn(r.log, 0)
	r.sizes, r.acked, r.tables = r.sizes[:events], events, []map[int64]int64{table}
	r.log.Intercept = r.intercept
}

func (r *crashRig) intercept(step Step, do func() error) error {
	switch step {
	case MoveTail:
		pause(time.Millisecond) // It then runs as late as it can, and never beside the test.
	case EndTail:
		pause(0)
	}
	after, fails := r.failing[step]
	delete(r.failing, step)
	if fails && !after {
		return errInjected
	}
	before, _ := os.ReadFile(r.path + wal.Suffix)
	must(r, do())
	tail, _ := os.ReadFile(r.path + wal.Suffix)
	r.crashWith(tail)
	if step == WriteTail { // Any of its sectors may have reached the disk.
		const sector = 512
		lost := rapid.IntRange(1, 15).Draw(r.T, "lost sectors")
		for at := 0; at < len(tail); at += sector {
			if lost>>(at/sector%4)&1 == 1 {
				copy(tail[at:], before[at:at+sector])
			}
		}
		r.crashWith(tail)
	}
	if fails {
		return errInjected
	}
	return nil
}

func (r *crashRig) crashWith(tail []byte) {
	file, err := os.ReadFile(r.path)
	must(r, errors.Join(err, os.WriteFile(r.copy, file, 0o600), os.WriteFile(r.copy+wal.Suffix, tail, 0o600)))
	l, err := OpenReadOnly(r.copy)
	must(r, err)
	defer l.Close()
	r.expectIn(l, 0)
}

// expectIn checks that l has every acknowledged event, all or none of the rest, and the table of one commit from oldest on.
func (r *crashRig) expectIn(l *File, oldest int) (events int, table map[int64]int64) {
	table = map[int64]int64{}
	must(r, l.Read(func(reader *Reader) error {
		for e, err := range reader.Entries(From(1)) {
			must(r, err)
			var text note
			again, notFound := reader.Entry(e.Seq)
			if err := errors.Join(e.Decode(&text), notFound); err != nil {
				return err
			}
			events++
			if events > len(r.sizes) || e.Seq != int64(events) || len(text) != r.sizes[events-1] || !bytes.Equal(again.Body, e.Body) {
				return fmt.Errorf("event %d is not what was committed", events)
			}
		}
		var up, down []int64
		for stored := range reader.Scan(testTable, codec.IntKey(0), false) {
			var v version
			must(r, stored.Decode(&v))
			table[stored.Key.Int()], up = int64(v), append(up, stored.Key.Int())
		}
		for stored := range reader.Scan(testTable, codec.IntKey(3), true) {
			down = slices.Insert(down, 0, stored.Key.Int())
		}
		if keys := slices.Sorted(maps.Keys(table)); !slices.Equal(up, keys) || !slices.Equal(down, slices.DeleteFunc(keys, func(k int64) bool { return k > 3 })) {
			return fmt.Errorf("the table's keys are %v going up, and %v going down from 3", up, down)
		}
		return nil
	}))
	if events != r.acked && events != len(r.sizes) {
		r.Fatalf("the log has %d events; %d were acknowledged and %d sent", events, r.acked, len(r.sizes))
	}
	if !slices.ContainsFunc(r.tables[oldest:], func(want map[int64]int64) bool { return maps.Equal(table, want) }) {
		r.Fatalf("the table is %v, want one of %v", table, r.tables[oldest:])
	}
	return events, table
}
