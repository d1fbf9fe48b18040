package engine

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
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
	replica          *projection.Live
	beforeCheckpoint bool // the replica has yet to reach it
	seed             maphash.Seed
	digests          map[int64]uint64 // by span: the sum of its rows' hashes
}

func (e *Engine) verify(ctx context.Context) error {
	v := &verifier{Engine: e, beforeCheckpoint: true, replica: projection.NewLive(), seed: maphash.MakeSeed(), digests: map[int64]uint64{}}
	v.replica.Observe = func(before, after projection.Row) {
		v.digests[after.ID/verifySpan] += v.hash(&after) - v.hash(&before)
	}
	err := v.compareTotals(ctx, "the checkpoint", func(now *view) (*projection.Live, error) {
		return projection.RestoreSummary(now)
	})
	if v.beforeCheckpoint = false; err != nil {
		return err
	}
	if err := v.compareTotals(ctx, "the live state", func(now *view) (*projection.Live, error) { return now.live, nil }); err != nil {
		return err
	}
	for span, last := int64(0), v.replica.LastJob()/verifySpan; span <= last && err == nil; span++ {
		err = v.compareSpan(ctx, span)
	}
	for _, table := range projection.SideTables() {
		for from := (eventlog.Key{}); from != nil && err == nil; {
			err = cmp.Or(ctx.Err(), e.read(func(r *eventlog.Reader) (err error) {
				from, err = r.CheckTable(table, from, scanEvents)
				return err
			}))
		}
	}
	return err
}

func (v *verifier) hash(row *projection.Row) uint64 {
	if row.ID == 0 {
		return 0
	}
	return row.Hash(v.seed)
}

func (v *verifier) catchUp(ctx context.Context, seq int64) error {
	err := scan(ctx, v.read, v.replica.Seq()+1, seq, func(e *eventlog.Event, r *eventlog.Reader) error {
		if v.beforeCheckpoint {
			return cmp.Or(v.replica.Apply(e, r), projection.CheckIdempotent(e, r))
		}
		return v.replica.Apply(e, r)
	}, func() error {
		v.replica.Shed()
		return nil
	})
	if err == nil && v.replica.Seq() != seq {
		return fmt.Errorf("%w: the log ends at event %d and should reach %d", eventlog.ErrDamaged, v.replica.Seq(), seq)
	}
	return cmp.Or(err, v.replica.CheckGaps())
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
			eventlog.ErrDamaged, seq, what, want, got)
	}
	return err
}

func (v *verifier) compareSpan(ctx context.Context, span int64) error {
	first, end := span*verifySpan, (span+1)*verifySpan
	var seq int64
	sums := map[string]uint64{}
	err := v.view(func(now *view) error {
		seq = now.head
		for what, checkpointed := range map[string]bool{"the live state": false, "the checkpoint": true} {
			sums[what] = 0
			for walk := (projection.Walk{Next: first, End: end, Checkpointed: checkpointed}); !walk.Done; {
				rows, err := walk.Step(now.live, now, verifySpan)
				if err != nil {
					return err
				}
				for i := range rows {
					sums[what] += v.hash(&rows[i])
				}
			}
		}
		return nil
	})
	if err = cmp.Or(err, ctx.Err(), v.catchUp(ctx, seq)); err != nil {
		return err
	}
	for _, what := range slices.Sorted(maps.Keys(sums)) {
		if sums[what] != v.digests[span] {
			return fmt.Errorf("%w: %s differs from a replay of the log among jobs %d to %d",
				eventlog.ErrDamaged, what, max(first, 1), min(end-1, v.replica.LastJob()))
		}
	}
	return nil
}
