package conformance_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// overAPage is more events than a reader gets at once.
const overAPage = 4200

func (q *rig) backUp(source *queue.Queue) (path string) {
	q.t.Helper()
	path = filepath.Join(q.t.TempDir(), "backup.db")
	q.ok(source.Backup(q.ctx, path))
	return path
}

func (q *rig) contentOf(path string) string {
	q.t.Helper()
	content, err := os.ReadFile(path)
	q.ok(err)
	return string(content)
}

func TestABackupIsAQueueThatCarriesOn(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		q.ok(q.Pause(q.ctx, "b"))
		path := q.backUp(q.Queue)
		entries, err := os.ReadDir(filepath.Dir(path))
		q.ok(err)
		equal(t, "files left", len(entries), 1)
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("the backup is %v (%v), want mode 0600", info, err)
		}

		restored := q.openAlso(path)
		equal(t, "events", restored.events(0), q.events(0))
		equal(t, "jobs", restored.allJobs(), q.allJobs())
		equal(t, "stats", timeless(restored.stats()), timeless(q.stats()))
		restored.finishN(1)
		equal(t, "the next job", restored.allJobs()[crowd].State, queue.Succeeded)
		fails(t, errorOf(q.Get(q.ctx, crowd+1)), queue.ErrNotFound)
	})
}

func TestABackupUnderLoadIsTheQueueAtOneMoment(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(overAPage / 3)
		traffic := q.startTraffic()
		traffic.flow()
		acknowledged := q.stats().Seq
		path := q.backUp(q.interruptedBy(traffic.flow))
		traffic.stop()

		copied := q.openAlso(path, queue.ReadOnly())
		seq := copied.stats().Seq
		equal(t, "it holds all that was acknowledged", seq >= acknowledged, true)
		equal(t, "events", copied.events(0), q.events(0)[:seq])
		equal(t, "stats", timeless(copied.stats()), q.statsAt(queue.AtSeq(seq)))
	})
}

func TestABackupHoldsAllOfABatchOrNone(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", overAPage)
		path := q.backUp(q.interruptedBy(func() { q.enqueueN("task", overAPage) }))
		if jobs := q.openAlso(path).stats().Queued; jobs != overAPage && jobs != 2*overAPage {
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
		q.ok(q.SetLimit(q.ctx, "default", queue.Limit{Concurrency: 1}))
		q.enqueue("task", nil, ties("running")...)
		q.enqueue("task", nil, append(ties("queued"), queue.Idempotent("once"))...)
		g, stop := q.startGate("task", worker.Concurrency(1))
		receive(q, g.started)
		q.enqueueN("task", 2*overAPage, queue.Delay(time.Hour))
		g.outcome <- nil
		g.outcome <- nil
		q.wait(3)
		stop()
		heirs := map[string]int64{}
		for _, name := range []string{"running", "queued"} {
			heirs[name] = q.enqueue("task", nil, ties(name)...).ID
		}
		path := q.backUp(q.interruptedBy(func() { equal(t, "jobs pruned", q.pruned(queue.PruneOptions{}), 3) }))

		restored := q.openAlso(path)
		q.ok(restored.Verify(q.ctx))
		equal(t, "events", restored.events(0, queue.Kept()), q.events(0, queue.Kept()))
		equal(t, "stats", timeless(restored.stats()), timeless(q.stats()))
		horizon := queue.AtSeq(q.stats().Horizon)
		equal(t, "stats at the horizon", restored.statsAt(horizon), q.statsAt(horizon))
		for name, heir := range heirs {
			equal(t, "the holder of unique key "+name, restored.enqueue("task", nil, ties(name)...).ID, heir)
		}
		equal(t, "a pruned job keeps its idempotency key", restored.enqueue("task", nil, queue.Idempotent("once")).Duplicate, false)
		restored.drain(restored.workerFor("task", succeed))
		equal(t, "jobs that ran after the restore", restored.stats().Succeeded, 3)
	})
}

func TestABackupReplacesOnlyAnEarlierBackup(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		dir, earlier, restored := t.TempDir(), q.backUp(q.Queue), q.backUp(q.Queue)
		q.openAlso(restored).enqueue("task", nil)
		empty, text := filepath.Join(dir, "empty"), filepath.Join(dir, "text")
		q.ok(os.WriteFile(empty, nil, 0o600))
		q.ok(os.WriteFile(text, []byte("precious"), 0o600))
		foreign := q.backUp(q.openAlso(filepath.Join(dir, "other.db")).Queue)
		q.enqueueN("task", 2)

		for _, path := range []string{empty, text, foreign} {
			before := q.contentOf(path)
			fails(t, q.Backup(q.ctx, path), fs.ErrExist, path, "another name")
			equal(t, "the content of "+path, q.contentOf(path), before)
		}
		for _, path := range []string{q.path, restored, dir} {
			fails(t, q.Backup(q.ctx, path), fs.ErrExist, path)
		}
		fails(t, q.Backup(q.ctx, filepath.Join(dir, "missing", "backup.db")), fs.ErrNotExist, "missing")

		stale := q.backUp(q.Queue)
		q.enqueue("task", nil)
		q.ok(q.Backup(q.ctx, earlier))
		fails(t, q.openAlso(stale, queue.ReadOnly()).Backup(q.ctx, earlier), fs.ErrExist)
		equal(t, "jobs in the replaced backup", q.openAlso(earlier).allJobs(), q.allJobs())
	})
}

func TestAnInterruptedBackupLeavesTheLastOneAndNothingElse(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		path := q.backUp(q.Queue)
		before := q.contentOf(path)
		q.enqueueN("task", overAPage)
		ctx, cancel := context.WithCancel(q.ctx)
		defer cancel()
		fails(t, q.interruptedBy(cancel).Backup(ctx, path), context.Canceled)
		entries, err := os.ReadDir(filepath.Dir(path))
		q.ok(err)
		equal(t, "files", len(entries), 1)
		equal(t, "the last backup is unchanged", q.contentOf(path) == before, true)
	})
}
