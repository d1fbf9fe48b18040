package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"math"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// verifySpan is the number of consecutive job ids that share a digest.
const verifySpan = 256

// A verifier replays the whole log into a replica, which checks every record
// and every transition, and compares the replica with the checkpoint and the
// live state. To stay small it keeps only digests of finished jobs, and to let
// the writer go on it compares a span at a time, catching up before each.
type verifier struct {
	*Engine
	replica      *projection.Live
	filedKeysEnd int64
	seed         maphash.Seed
	digests      map[int64]uint64 // by span: the sum of its finished rows' hashes
}

func (e *Engine) verify(ctx context.Context) error {
	v := &verifier{Engine: e, replica: projection.NewLive(), seed: maphash.MakeSeed(), digests: map[int64]uint64{}}
	v.replica.Observe = func(before, after projection.Row) {
		if before.State.Finished() {
			v.digests[after.ID/verifySpan] -= before.Hash(v.seed)
		}
		if after.State.Finished() {
			v.digests[after.ID/verifySpan] += after.Hash(v.seed)
		}
	}
	if err := e.onLog((*eventlog.Log).Distrust); err != nil {
		return err
	}
	err := v.compareTotals(ctx, "the checkpoint", func(now *view) (*projection.Live, error) {
		stored, err := projection.RestoreSummary(now)
		if err == nil {
			v.filedKeysEnd = stored.FiledKeysEnd()
		}
		return stored, err
	})
	if err != nil {
		return err
	}
	if err := v.compareTotals(ctx, "the live state", func(now *view) (*projection.Live, error) { return now.live, nil }); err != nil {
		return err
	}
	err = v.compareSpans(ctx)
	for _, table := range projection.SideTables() {
		for from := (eventlog.Key{}); from != nil && err == nil; {
			err = cmp.Or(ctx.Err(), e.read(func(r *eventlog.Reader) (err error) {
				from, err = r.CheckTable(table, from, scanEvents)
				return err
			}))
		}
	}
	if err != nil {
		return err
	}
	return e.onLog((*eventlog.Log).CheckPages)
}

// onLog calls f without holding the writer up, and again if the writer has
// reopened the file meanwhile, as it does after each failed commit.
func (e *Engine) onLog(f func(*eventlog.Log) error) error {
	for {
		log := e.log.Load()
		err := f(log)
		if err == nil || errors.Is(err, eventlog.ErrDamaged) {
			return err
		}
		if down := e.view(func(*view) error { return nil }); down != nil || e.log.Load() == log {
			return cmp.Or(down, fmt.Errorf("%w: %w", backend.ErrUnavailable, err))
		}
	}
}

// digest sums the hashes of the rows that a walk yields, of those states that it wants.
func (v *verifier) digest(walk projection.Walk, live *projection.Live, archive projection.Archive) (sum uint64, _ error) {
	for !walk.Done {
		rows, err := walk.Step(live, archive, verifySpan)
		if err != nil {
			return 0, err
		}
		for i := range rows {
			sum += rows[i].Hash(v.seed)
		}
	}
	return sum, nil
}

func (v *verifier) catchUp(ctx context.Context, seq int64) error {
	err := scan(ctx, v.read, v.replica.Seq()+1, seq, func(e *eventlog.Event, r *eventlog.Reader) error {
		if e.Seq < v.filedKeysEnd {
			return cmp.Or(v.replica.Apply(e, r), projection.CheckIdempotent(e, r))
		}
		return v.replica.Apply(e, r)
	}, func() error {
		v.replica.Shed()
		return nil
	})
	return cmp.Or(err, reached(v.replica, seq), v.replica.CheckGaps())
}

func (v *verifier) compareTotals(ctx context.Context, what string, pick func(*view) (*projection.Live, error)) error {
	var seq int64
	var want string
	err := v.view(func(now *view) error {
		live, err := pick(now)
		if err == nil {
			seq = live.Seq()
			want, err = live.Fingerprint()
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := v.catchUp(ctx, seq); err != nil {
		return err
	}
	got, err := v.replica.Fingerprint()
	if err == nil && got != want {
		return fmt.Errorf("%w: at event %d, %s differs from a replay of the log: it holds %.500s and the replay %.500s",
			eventlog.ErrDerived, seq, what, want, got)
	}
	return err
}

// compareSpans passes over the spans in which neither side has a job, since ids can leap.
func (v *verifier) compareSpans(ctx context.Context) error {
	last := v.replica.LastJob() / verifySpan
	finished := slices.Sorted(maps.Keys(v.digests))
	for span := int64(0); span <= last; {
		if err := v.compareSpan(ctx, span); err != nil {
			return err
		}
		next := (span + 1) * verifySpan
		err := v.view(func(now *view) error {
			stored, err1 := firstJobFrom(projection.Walk{Next: next, Checkpointed: true}, now.live, now)
			inMemory, err2 := firstJobFrom(projection.Walk{Next: next}, now.live, now)
			replayed, err3 := firstJobFrom(projection.Walk{Next: next, Wanted: unfinishedState}, v.replica, nil)
			next = min(stored, inMemory, replayed)
			return cmp.Or(err1, err2, err3)
		})
		if err != nil {
			return err
		}
		i, _ := slices.BinarySearch(finished, span+1)
		span = next / verifySpan
		if i < len(finished) {
			span = min(span, finished[i])
		}
	}
	return nil
}

func unfinishedState(s projection.State) bool { return !s.Finished() }

// firstJobFrom returns the first id that a walk yields, or the highest number if there is none.
func firstJobFrom(walk projection.Walk, live *projection.Live, archive projection.Archive) (int64, error) {
	for !walk.Done {
		rows, err := walk.Step(live, archive, 1)
		if err != nil {
			return 0, err
		}
		if len(rows) > 0 {
			return rows[0].ID, nil
		}
	}
	return math.MaxInt64, nil
}

func (v *verifier) compareSpan(ctx context.Context, span int64) error {
	all := projection.Walk{Next: span * verifySpan, End: (span + 1) * verifySpan}
	finished, unfinished := all, all
	finished.Wanted, unfinished.Wanted = projection.State.Finished, unfinishedState
	stored := unfinished
	stored.Checkpointed = true
	var seq int64
	var live, checkpoint uint64
	err := v.view(func(now *view) error {
		shared, err1 := v.digest(finished, now.live, now)
		inMemory, err2 := v.digest(unfinished, now.live, now)
		inFile, err3 := v.digest(stored, now.live, now)
		seq, live, checkpoint = now.head, shared+inMemory, shared+inFile
		return cmp.Or(err1, err2, err3)
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(ctx.Err(), v.catchUp(ctx, seq)); err != nil {
		return err
	}
	replayed, err := v.digest(unfinished, v.replica, nil)
	replayed += v.digests[span]
	if err != nil || live == replayed && checkpoint == replayed {
		return err
	}
	what := "the checkpoint"
	if checkpoint == replayed {
		what = "the live state"
	}
	return fmt.Errorf("%w: %s differs from a replay of the log among jobs %d to %d",
		eventlog.ErrDerived, what, max(all.Next, 1), min(all.End-1, v.replica.LastJob()))
}
