package eventlog

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/rewindq/rewindq/internal/files"
)

// minEventSize is less than any event takes, in the file or in the tail.
const minEventSize = 32

// Remains are the events that can still be found in a queue's files, whatever
// else is wrong with them. Finding them changes nothing.
type Remains struct {
	// Last is the highest Seq that is known to have been used.
	Last int64
	// MoreAtMost bounds the events that followed Last. It is 0 if the log surely ended there.
	MoreAtMost int64
	// Horizon is the Seq from which pruning had left no gaps.
	Horizon int64
	// Lost holds the events from there up to Last that were not found.
	Lost IDSet
	// LostEarlier counts those before the horizon, as far as that can be told.
	LostEarlier int64
	// Pruned holds the jobs that had been deleted, and ids that were never given out.
	Pruned IDSet

	file   *os.File
	tail   []byte
	finds  []find
	tables *Log // nil if bbolt cannot open the file
}

// A find is a record whose checksum holds.
type find struct {
	seq, job int64
	at       int64 // in the file or, counting back from its end, in the tail
	size     uint32
	sum      uint32
	prunes   bool
	stale    bool // on a free page: an old copy, a pruned event, or one that was never committed
}

func (f find) rank() int64 {
	if f.stale {
		return 2*f.seq + 1
	}
	return 2 * f.seq
}

// FindRemains searches the file at path and its tail, or returns [ErrLocked] if a writer has them.
func FindRemains(ctx context.Context, path string) (_ *Remains, err error) {
	r := &Remains{}
	r.tables, err = openTables(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrLocked
	} else if errors.Is(err, ErrNotQueue) && !exists(path+TailSuffix) {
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

// openTables opens as much as bbolt can, and keeps writers out.
func openTables(path string) (*Log, error) {
	l := &Log{}
	l.pending.Store(&pending{})
	err := guard(func() (err error) {
		l.db, err = bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: lockTimeout, OpenFile: l.openFile})
		if err != nil {
			return err
		}
		return l.db.View(func(tx *bbolt.Tx) error {
			info, err := l.file.Stat()
			if err != nil || info.Size() < tx.Size() {
				return cmp.Or(err, io.ErrUnexpectedEOF)
			}
			meta, _ := newestMeta(l.file, int64(tx.DB().Info().PageSize))
			ps := l.beginTrust(tx, meta)
			l.format = Format
			if ps.readMeta(headerKey, &l.header) == nil {
				l.format = l.header.format
			}
			return nil
		})
	})
	if err != nil {
		_ = closeDB(l.db, l.file)
		return nil, err
	}
	return l, nil
}

// Read is [Log.Read] for what is left of the derived tables. It does not see the tail.
func (r *Remains) Read(f func(*Reader) error) error {
	if r.tables == nil {
		return ErrDamaged
	}
	return r.tables.Read(f)
}

// Events yields what was found, in order. It reuses the event that it yields.
func (r *Remains) Events() iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		var codec Codec
		var e Event
		for _, f := range r.finds {
			if err := r.decode(f, &codec, &e); !yield(&e, err) || err != nil {
				return
			}
		}
	}
}

func (r *Remains) decode(f find, codec *Codec, e *Event) error {
	stored := make([]byte, f.size)
	if f.at < 0 {
		copy(stored, r.tail[int64(len(r.tail))+f.at:])
	} else if _, err := r.file.ReadAt(stored, f.at); err != nil {
		return err
	}
	return codec.decodeEvent(stored[:seqSize], stored[seqSize:], e)
}

// Close frees the files.
func (r *Remains) Close() {
	_ = r.file.Close()
	if r.tables != nil {
		_ = r.tables.db.Close() // Nothing was written.
	}
}

// choose leaves one find for each event, and none for a pruned job. The extent is
// the file's latest if it is sure, and otherwise only the latest that was found.
func (r *Remains) choose(x extent, sure bool) error {
	r.dropCopies()
	if err := r.dropPruned(); err != nil {
		return err
	}
	r.Horizon = max(r.Horizon, x.horizon)
	filed := func() int64 {
		n, _ := slices.BinarySearchFunc(r.finds, x.last+1, func(f find, seq int64) int { return cmp.Compare(f.seq, seq) })
		return int64(n)
	}
	if !sure || filed() != x.count { // The event that says what was pruned may be among the lost.
		r.finds = slices.DeleteFunc(r.finds, func(f find) bool { return f.stale && f.job != 0 && f.seq < r.Horizon })
	}
	r.Last, r.LostEarlier = max(r.Last, x.last), x.count-filed()
	next := max(r.Horizon, 1)
	for _, f := range append(r.finds, find{seq: r.Last + 1}) {
		if f.seq > next {
			r.Lost = append(r.Lost, IDRange{next, f.seq - 1})
			r.LostEarlier -= max(min(f.seq-1, x.last)-next+1, 0)
		}
		next = max(next, f.seq+1)
	}
	if r.LostEarlier < 0 || r.Horizon > x.horizon {
		r.LostEarlier = 0
	}
	return nil
}

// dropCopies prefers a page in use to a free one. If two equals disagree, neither can be believed.
func (r *Remains) dropCopies() {
	slices.SortFunc(r.finds, func(a, b find) int {
		return cmp.Compare(a.rank(), b.rank())
	})
	kept := r.finds[:0]
	for rest := r.finds; len(rest) > 0; {
		best, agreed := rest[0], true
		for ; len(rest) > 0 && rest[0].seq == best.seq; rest = rest[1:] {
			agreed = agreed && (rest[0].stale != best.stale || rest[0].sum == best.sum)
		}
		r.Last = best.seq
		if agreed {
			kept = append(kept, best)
		}
	}
	r.finds = kept
}

func (r *Remains) dropPruned() error {
	var ranges []IDRange
	var codec Codec
	var e Event
	for _, f := range r.finds {
		if !f.prunes {
			continue
		}
		if err := r.decode(f, &codec, &e); err != nil {
			return err
		}
		r.Horizon, ranges = max(r.Horizon, e.Horizon), append(ranges, e.Pruned...)
		if e.Subject != 0 && e.Subject < e.NextJob {
			ranges = append(ranges, IDRange{e.Subject, e.NextJob - 1})
		}
	}
	r.Pruned = unionOf(ranges)
	r.finds = slices.DeleteFunc(r.finds, func(f find) bool { return r.Pruned.Has(f.job) })
	return nil
}
