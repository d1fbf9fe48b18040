package conformance_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// overAPage is more events than a reader gets at once.
const overAPage = 4200

func (q *rig) backUp(source *queue.Queue) (path string) {
	q.T.Helper()
	path = filepath.Join(q.T.TempDir(), "backup.db")
	q.OK(source.Backup(q.Ctx, path))
	return path
}

func (q *rig) contentOf(path string) string {
	q.T.Helper()
	content, err := os.ReadFile(path)
	q.OK(err)
	return string(content)
}

func TestABackupIsAQueueThatCarriesOn(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		q.OK(q.Pause(q.Ctx, "b"))
		path := q.backUp(q.Queue)
		entries, err := os.ReadDir(filepath.Dir(path))
		q.OK(err)
		expect.Equal(t, "files left", len(entries), 1)
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("the backup is %v (%v), want mode 0600", info, err)
		}

		restored := q.openAlso(path)
		expect.Equal(t, "events", restored.MustEvents(0), q.MustEvents(0))
		expect.Equal(t, "jobs", restored.allJobs(), q.allJobs())
		expect.Equal(t, "stats", timeless(restored.MustStats()), timeless(q.MustStats()))
		restored.finishN(1)
		expect.Equal(t, "the next job", restored.allJobs()[crowd].State, queue.Succeeded)
		expect.Fails(t, expect.ErrorOf(q.Get(q.Ctx, crowd+1)), queue.ErrNotFound)
	})
}

func TestABackupUnderLoadIsTheQueueAtOneMoment(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(overAPage / 3)
		traffic := q.startTraffic()
		traffic.flow()
		acknowledged := q.MustStats().Seq
		path := q.backUp(q.interruptedBy(traffic.flow))
		traffic.stop()

		copied := q.openAlso(path, queue.ReadOnly())
		seq := copied.MustStats().Seq
		expect.Equal(t, "it holds all that was acknowledged", seq >= acknowledged, true)
		expect.Equal(t, "events", copied.MustEvents(0), q.MustEvents(0)[:seq])
		expect.Equal(t, "stats", timeless(copied.MustStats()), q.statsAt(queue.AtSeq(seq)))
	})
}

func TestABackupHoldsAllOfABatchOrNone(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", overAPage)
		path := q.backUp(q.interruptedBy(func() { q.EnqueueN("task", overAPage) }))
		if jobs := q.openAlso(path).MustStats().Queued; jobs != overAPage && jobs != 2*overAPage {
			t.Errorf("the backup holds %d jobs of two batches of %d", jobs, overAPage)
		}
	})
}

func TestABackupDropsTheJobsThatArePrunedUnderIt(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		// The first page has job 1 whole, job 2 running and job 3 queued. All three
		// have finished, and handed on their keys, before the second.
		q.finishN(1)
		ties := func(name string) []queue.Option { return []queue.Option{queue.Unique(name), queue.Key(name)} }
		q.OK(q.SetLimit(q.Ctx, "default", queue.Limit{Concurrency: 1}))
		q.MustEnqueue("task", nil, ties("running")...)
		q.MustEnqueue("task", nil, append(ties("queued"), queue.Idempotent("once"))...)
		g, stop := q.startGate("task", worker.Concurrency(1))
		expect.Receive(q.T, g.started)
		q.EnqueueN("task", 2*overAPage, queue.Delay(time.Hour))
		g.outcome <- nil
		g.outcome <- nil
		q.MustWait(3)
		stop()
		heirs := map[string]int64{}
		for _, name := range []string{"running", "queued"} {
			heirs[name] = q.MustEnqueue("task", nil, ties(name)...).ID
		}
		path := q.backUp(q.interruptedBy(func() { expect.Equal(t, "jobs pruned", q.MustPrune(queue.PruneOptions{}), 3) }))

		restored := q.openAlso(path)
		q.OK(restored.Verify(q.Ctx))
		expect.Equal(t, "events", restored.MustEvents(0, queue.Kept()), q.MustEvents(0, queue.Kept()))
		expect.Equal(t, "stats", timeless(restored.MustStats()), timeless(q.MustStats()))
		horizon := queue.AtSeq(q.MustStats().Horizon)
		expect.Equal(t, "stats at the horizon", restored.statsAt(horizon), q.statsAt(horizon))
		for name, heir := range heirs {
			expect.Equal(t, "the holder of unique key "+name, restored.MustEnqueue("task", nil, ties(name)...).ID, heir)
		}
		expect.Equal(t, "a pruned job keeps its idempotency key", restored.MustEnqueue("task", nil, queue.Idempotent("once")).Duplicate, false)
		restored.Drain(restored.WorkerFor("task", succeed))
		expect.Equal(t, "jobs that ran after the restore", restored.MustStats().Succeeded, 3)
	})
}

func TestABackupReplacesOnlyAnEarlierBackup(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		dir, earlier, restored := t.TempDir(), q.backUp(q.Queue), q.backUp(q.Queue)
		q.openAlso(restored).MustEnqueue("task", nil)
		empty, text := filepath.Join(dir, "empty"), filepath.Join(dir, "text")
		q.OK(os.WriteFile(empty, nil, 0o600))
		q.OK(os.WriteFile(text, []byte("precious"), 0o600))
		foreign := q.backUp(q.openAlso(filepath.Join(dir, "other.db")).Queue)
		q.EnqueueN("task", 2)

		for _, path := range []string{empty, text, foreign} {
			before := q.contentOf(path)
			expect.Fails(t, q.Backup(q.Ctx, path), fs.ErrExist, path, "another name")
			expect.Equal(t, "the content of "+path, q.contentOf(path), before)
		}
		for _, path := range []string{q.Path, restored, dir} {
			expect.Fails(t, q.Backup(q.Ctx, path), fs.ErrExist, path)
		}
		expect.Fails(t, q.Backup(q.Ctx, filepath.Join(dir, "missing", "backup.db")), fs.ErrNotExist, "missing")

		stale := q.backUp(q.Queue)
		q.MustEnqueue("task", nil)
		q.OK(q.Backup(q.Ctx, earlier))
		expect.Fails(t, q.openAlso(stale, queue.ReadOnly()).Backup(q.Ctx, earlier), fs.ErrExist)
		expect.Equal(t, "jobs in the replaced backup", q.openAlso(earlier).allJobs(), q.allJobs())
	})
}

func TestAnInterruptedBackupLeavesTheLastOneAndNothingElse(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		path := q.backUp(q.Queue)
		before := q.contentOf(path)
		q.EnqueueN("task", overAPage)
		ctx, cancel := context.WithCancel(q.Ctx)
		defer cancel()
		expect.Fails(t, q.interruptedBy(cancel).Backup(ctx, path), context.Canceled)
		entries, err := os.ReadDir(filepath.Dir(path))
		q.OK(err)
		expect.Equal(t, "files", len(entries), 1)
		expect.Equal(t, "the last backup is unchanged", q.contentOf(path) == before, true)
	})
}
