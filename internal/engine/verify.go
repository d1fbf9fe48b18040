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
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// verifySpan is the number of consecutive job ids that share a digest.
const verifySpan = 2048

// A verifier replays the whole log into a replica, which checks every record
// and every transition, and compares the replica with the checkpoint and the
// live state. To stay small it keeps only digests of finished jobs, and to let
// the writer go on it compares a span at a time, catching up before each.
type verifier struct {
	*Engine
	replica       *checkpoint.Live
	storedKeysEnd int64
	seed          maphash.Seed
	walks         [4]checkpoint.Walk // of compareSpan, which reuses their memory
	digests       map[int64]uint64   // by span: the sum of its finished rows' hashes
}

// Verify checks every page and record, and replays the log against the checkpoint and the live state.
func (e *Engine) Verify(ctx context.Context, _ *backend.Verify) error {
	return e.withMaintenanceLock(ctx, func() error { return e.verify(ctx) })
}

func (e *Engine) verify(ctx context.Context) error {
	v := &verifier{Engine: e, replica: checkpoint.New(), seed: maphash.MakeSeed(), digests: map[int64]uint64{}}
	v.replica.Passive()
	v.replica.Observe = func(before, after *index.Row) {
		if before.State.Finished() {
			v.digests[after.ID/verifySpan] -= before.Hash(v.seed)
		}
		if after.State.Finished() {
			v.digests[after.ID/verifySpan] += after.Hash(v.seed)
		}
	}
	if err := e.onFile((*store.File).ResetPageChecks); err != nil {
		return err
	}
	err := v.compareTotals(ctx, "the checkpoint", func(now *query.View) (*checkpoint.Live, error) {
		stored, err := checkpoint.RestoreSummary(now.Reader)
		if err == nil {
			v.storedKeysEnd = stored.StoredKeysEnd()
		}
		return stored, err
	})
	if err != nil {
		return err
	}
	if err := v.compareTotals(ctx, "the live state", func(now *query.View) (*checkpoint.Live, error) { return now.Live, nil }); err != nil {
		return err
	}
	err = v.compareSpans(ctx)
	for _, table := range checkpoint.SideTables() {
		for from := (codec.Key{}); from != nil && err == nil; {
			err = cmp.Or(ctx.Err(), query.Reads(e)(func(r archive.Reader) (err error) {
				from, err = r.CheckTable(table, from, archive.PageEvents)
				return err
			}))
		}
	}
	if err != nil {
		return err
	}
	return e.onFile((*store.File).CheckPages)
}

// onFile calls f without holding the writer up, and again if the writer has
// reopened the file meanwhile, as it does after each failed commit.
func (e *Engine) onFile(f func(*store.File) error) error {
	for {
		log := e.file.Load()
		err := f(log)
		if err == nil || errors.Is(err, errs.ErrDamaged) {
			return err
		}
		if down := e.View(func(*query.View) error { return nil }); down != nil || e.file.Load() == log {
			return cmp.Or(down, fmt.Errorf("%w: %w", errs.ErrUnavailable, err))
		}
	}
}

// digest sums the hashes of the rows of a walk that has copied a whole span.
func (v *verifier) digest(walk *checkpoint.Walk, r archive.Reader) (sum uint64, _ error) {
	rows, err := walk.Merge(r)
	for i := range rows {
		sum += rows[i].Hash(v.seed)
	}
	return sum, err
}

func unfinishedState(s projection.State) bool { return !s.Finished() }

func (v *verifier) catchUp(ctx context.Context, seq int64) error {
	read := query.Reads(v)
	var keyed []eventlog.Event
	err := read.Scan(ctx, v.replica.Seq+1, seq, func(e *eventlog.Event) error {
		if e.Idempotent != "" && e.Seq < v.storedKeysEnd {
			keyed = append(keyed, *e)
		}
		return v.replica.Apply(e, read)
	}, func() error {
		if v.replica.CheckpointDue(backend.CheckpointEvery) {
			v.replica.EvictFinished()
		}
		if len(keyed) == 0 {
			return nil
		}
		defer func() { keyed = keyed[:0] }()
		return read(func(r archive.Reader) error { return checkpoint.CheckIdempotent(keyed, r) })
	})
	return cmp.Or(err, reached(v.replica, seq), v.replica.CheckGaps())
}

func (v *verifier) compareTotals(ctx context.Context, what string, pick func(*query.View) (*checkpoint.Live, error)) error {
	var seq int64
	var want string
	err := v.View(func(now *query.View) error {
		live, err := pick(now)
		if err == nil {
			seq = live.Seq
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
			errs.ErrDerived, seq, what, want, got)
	}
	return err
}

// compareSpans passes over the spans in which neither side has a job, since ids can leap.
func (v *verifier) compareSpans(ctx context.Context) error {
	last := v.replica.LastJob / verifySpan
	finished := slices.Sorted(maps.Keys(v.digests))
	for span := int64(0); span <= last; {
		if err := v.compareSpan(ctx, span); err != nil {
			return err
		}
		if _, hasJobs := v.digests[span+1]; hasJobs {
			span++
			continue
		}
		from, next := (span+1)*verifySpan, int64(math.MaxInt64)
		v.replica.Jobs.Ascend(from, func(id int64, _ *index.Job) bool {
			next = id
			return false
		})
		for _, checkpointed := range []bool{false, true} {
			row, err := query.FirstRow(ctx, v, checkpoint.Walk{Next: from, Checkpointed: checkpointed})
			if err != nil {
				return err
			}
			next = min(next, cmp.Or(row.ID, next))
		}
		i, _ := slices.BinarySearch(finished, span+1)
		span = next / verifySpan
		if i < len(finished) {
			span = min(span, finished[i])
		}
	}
	return nil
}

func (v *verifier) compareSpan(ctx context.Context, span int64) error {
	first, end := span*verifySpan, (span+1)*verifySpan
	for i := range v.walks {
		v.walks[i].Next, v.walks[i].End, v.walks[i].Wanted = first, end, unfinishedState
	}
	finished, unfinished, stored, replica := &v.walks[0], &v.walks[1], &v.walks[2], &v.walks[3]
	finished.Wanted, stored.Checkpointed = projection.State.Finished, true
	var seq int64
	var live, checkpointed uint64
	err := v.View(func(now *query.View) error {
		for _, walk := range []*checkpoint.Walk{finished, unfinished, stored} {
			walk.Copy(now.Live, verifySpan)
		}
		now.Unlock()
		shared, err1 := v.digest(finished, now.Reader)
		inMemory, err2 := v.digest(unfinished, now.Reader)
		inFile, err3 := v.digest(stored, now.Reader)
		seq, live, checkpointed = now.Head, shared+inMemory, shared+inFile
		return cmp.Or(err1, err2, err3)
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(ctx.Err(), v.catchUp(ctx, seq)); err != nil {
		return err
	}
	replica.Copy(v.replica, verifySpan)
	replayed, err := v.digest(replica, archive.Reader{})
	replayed += v.digests[span]
	if err != nil || live == replayed && checkpointed == replayed {
		return err
	}
	what := "the checkpoint"
	if checkpointed == replayed {
		what = "the live state"
	}
	return fmt.Errorf("%w: %s differs from a replay of the log among jobs %d to %d",
		errs.ErrDerived, what, max(first, 1), min(end-1, v.replica.LastJob))
}
