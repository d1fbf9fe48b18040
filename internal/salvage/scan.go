package salvage

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"slices"

	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// A Scan holds the events that can still be found in a queue's files, whatever
// else is wrong with them. Finding them changes nothing.
type Scan struct {
	// Last is the highest Seq that is known to have been used.
	Last int64
	// MoreAtMost bounds the events that followed Last. It is 0 if the log surely ended there.
	MoreAtMost int64
	// Horizon is the Seq from which pruning had left no gaps.
	Horizon int64
	// Lost holds the events from there up to Last that were not found.
	Lost eventlog.IDSet
	// LostEarlier counts those before the horizon, as far as that can be told.
	LostEarlier int64
	// Pruned holds the jobs that had been deleted, and ids that were never given out.
	Pruned eventlog.IDSet
	// Folded holds the Seqs at which events of the queue itself had been deleted, and Kept those of the earlier ones that had not.
	Folded, Kept eventlog.IDSet

	file   *os.File
	tail   []byte
	found  []foundEvent
	tables *store.File // nil if bbolt cannot open the file

	block   block.Block // the last that was unpacked
	blockAt place
}

// A foundEvent is an event in a record whose checksum holds.
type foundEvent struct {
	seq, job int64
	in       place
	sum      uint32
	prunes   bool
	stale    bool // on a free page: an old copy, a pruned event, or one that was never committed
}

// A place is where a record lies.
type place struct {
	at   int64 // in the file or, counting back from its end, in the tail
	size uint32
}

func (f foundEvent) rank() int64 {
	if f.stale {
		return 2*f.seq + 1
	}
	return 2 * f.seq
}

// ScanFile searches the file at path and its tail, or returns [errs.ErrLocked] if a writer has them.
func ScanFile(ctx context.Context, path string) (_ *Scan, err error) {
	r := &Scan{}
	r.tables, err = store.OpenDamaged(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, errs.ErrLocked
	} else if errors.Is(err, errs.ErrNotQueue) && !wal.Exists(path+wal.Suffix) {
		return nil, err
	}
	r.file, err = os.Open(path)
	if err == nil {
		err = r.search(ctx)
	}
	if err != nil {
		r.Close()
		return nil, files.Reason(err)
	}
	return r, nil
}

// Read is [store.File.Read] for what is left of the derived tables. It does not see the tail.
func (r *Scan) Read(f func(*store.Reader) error) error {
	if r.tables == nil {
		return errs.ErrDamaged
	}
	return r.tables.Read(f)
}

// Events yields what was found, in order. It reuses the event that it yields.
func (r *Scan) Events() iter.Seq2[*eventlog.Event, error] {
	return func(yield func(*eventlog.Event, error) bool) {
		var e eventlog.Event
		for _, f := range r.found {
			if err := r.decode(f, &e); !yield(&e, err) || err != nil {
				return
			}
		}
	}
}

func (r *Scan) decode(f foundEvent, e *eventlog.Event) error {
	if f.in != r.blockAt {
		stored := make([]byte, f.in.size)
		if f.in.at < 0 {
			copy(stored, r.tail[int64(len(r.tail))+f.in.at:])
		} else if _, err := r.file.ReadAt(stored, f.in.at); err != nil {
			return err
		}
		if err := r.unpack(stored, f.in); err != nil {
			return err
		}
	}
	i, found := r.block.Find(f.seq)
	if !found {
		return errs.ErrMoved
	}
	return eventlog.Complete(&r.block.Entries[i], e)
}

// unpack tries each format, since the header may be lost. A record of the tail is laid out as format 1's were.
func (r *Scan) unpack(stored []byte, in place) (err error) {
	r.blockAt = place{}
	for format := store.Format; format > 0; format-- {
		err = store.Readings[format].Unpack(stored[:codec.SeqSize], stored[codec.SeqSize:], &r.block)
		if err == nil {
			r.blockAt = in
		}
		if !errors.Is(err, errs.ErrDamaged) {
			break
		}
	}
	return err
}

// Close frees the files.
func (r *Scan) Close() {
	_ = r.file.Close()
	if r.tables != nil {
		_ = r.tables.Abandon() // Nothing was written.
	}
}

// choose leaves one find for each event, and none for a pruned job. The extent is
// the file's latest if it is sure, and otherwise only the latest that was found.
func (r *Scan) choose(x store.Extent, sure bool) error {
	r.dropCopies()
	unswept, err := r.dropPruned()
	if err != nil {
		return err
	}
	if len(x.Erasures) > 0 {
		x.Count -= unswept
	}
	r.Horizon = max(r.Horizon, x.Horizon)
	inFile := func() int64 {
		n, _ := slices.BinarySearchFunc(r.found, x.Last+1, func(f foundEvent, seq int64) int { return cmp.Compare(f.seq, seq) })
		return int64(n)
	}
	if !sure || inFile() != x.Count { // The event that says what was pruned may be among the lost.
		r.found = slices.DeleteFunc(r.found, func(f foundEvent) bool { return f.stale && f.job != 0 && f.seq < r.Horizon })
	}
	r.Last, r.LostEarlier = max(r.Last, x.Last), x.Count-inFile()
	next := max(r.Horizon, 1)
	for _, f := range append(r.found, foundEvent{seq: r.Last + 1}) {
		if f.seq > next {
			r.Lost = append(r.Lost, eventlog.IDRange{First: next, Last: f.seq - 1})
			r.LostEarlier -= max(min(f.seq-1, x.Last)-next+1, 0)
		}
		next = max(next, f.seq+1)
	}
	if r.LostEarlier < 0 || r.Horizon > x.Horizon {
		r.LostEarlier = 0
	}
	return nil
}

// dropCopies prefers a page in use to a free one. If two equals disagree, neither can be believed.
func (r *Scan) dropCopies() {
	slices.SortFunc(r.found, func(a, b foundEvent) int {
		return cmp.Compare(a.rank(), b.rank())
	})
	kept := r.found[:0]
	for rest := r.found; len(rest) > 0; {
		best, agreed := rest[0], true
		for ; len(rest) > 0 && rest[0].seq == best.seq; rest = rest[1:] {
			agreed = agreed && (rest[0].stale != best.stale || rest[0].sum == best.sum)
		}
		r.Last = best.seq
		if agreed {
			kept = append(kept, best)
		}
	}
	r.found = kept
}

// dropPruned returns the number of the events that it drops from pages in use.
func (r *Scan) dropPruned() (unswept int64, _ error) {
	var ranges []eventlog.IDRange
	var e eventlog.Event
	for _, f := range r.found {
		if !f.prunes {
			continue
		}
		if err := r.decode(f, &e); err != nil {
			return 0, err
		}
		r.Horizon, ranges = max(r.Horizon, e.Horizon), append(ranges, e.Pruned...)
		if e.Folded != 0 {
			r.Folded, r.Kept = e.FoldedAway(), e.Kept
		}
		if e.Subject != 0 && e.Subject < e.NextJob {
			ranges = append(ranges, eventlog.IDRange{First: e.Subject, Last: e.NextJob - 1})
		}
	}
	r.Pruned = eventlog.UnionOf(ranges)
	r.found = slices.DeleteFunc(r.found, func(f foundEvent) bool {
		pruned := r.Pruned.Has(f.job) || f.job == 0 && r.Folded.Has(f.seq)
		if pruned && !f.stale {
			unswept++
		}
		return pruned
	})
	return unswept, nil
}
