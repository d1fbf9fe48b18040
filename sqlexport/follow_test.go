package sqlexport_test

import (
	"database/sql"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/sqlexport"
)

func TestFollowShowsWholeCommandsOfARunningQueue(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	stop := follow(t, q, path)
	awaitCurrent(t, q, path)
	stopWork := repeat(t, func() { runChores(q, 10) })
	for range 4 {
		time.Sleep(100 * time.Millisecond)
		wantFaithful(t, q, path)
	}
	stopWork()
	awaitCurrent(t, q, path)
	stop()
	wantFaithful(t, q, path)
	wantAlone(t, path)
}

func TestFollowIsWithinASecondAndThenIdle(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		q, path := queuetest.New(t).Queue, testqueue.Path(t)
		follow(t, q, path)
		for jobs := 1; jobs <= 3; jobs++ {
			addChores(q, 1)
			time.Sleep(time.Second)
			wantAnswer(t, path, `SELECT count(*) FROM jobs`, line(jobs))
		}
		defer untouched(t, path)()
		time.Sleep(time.Hour)
	})
}

func TestALongBacklogIsCutBetweenCommands(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	export(t, q, path)
	addChores(q, 30_000)
	addChores(q, 3_000)
	addChores(q, 2)
	var positions []int64
	stop := follow(t, q, path, sqlexport.WithProgress(func(_, _ int64) {
		tx, end := snapshot(path)
		defer end()
		positions = append(positions, position(tx))
	}))
	awaitCurrent(t, q, path)
	stop()
	expect.Equal(t, "where readers saw the file end", slices.Compact(positions), []int64{0, 33_000, 33_002})
}

func TestASlowReaderDoesNotStopAMirror(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	stop := follow(t, q, path)
	awaitCurrent(t, q, path)
	slow, end := snapshot(path)
	defer end()
	runChores(q, 1500)
	awaitCurrent(t, q, path)

	stop()
	follow(t, q, path)
	runChores(q, 10)
	awaitCurrent(t, q, path)
	wantFaithful(t, q, path)
	wantLines(t, "the slow reader's jobs", lines(slow, `SELECT count(*) FROM jobs`), []string{"0"})
}

func TestFollowResumesAPlainExportOnceItsReaderIsDone(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	runChores(q, 10)
	export(t, q, path)
	execute(path, `CREATE VIEW mine AS SELECT count(*) FROM jobs`)
	_, end := snapshot(path)
	runChores(q, 10)
	follow(t, q, path)
	time.Sleep(200 * time.Millisecond)
	wantAnswer(t, path, `SELECT * FROM mine`, "10")
	end()
	awaitCurrent(t, q, path)
	wantAnswer(t, path, `SELECT * FROM mine`, "20")
	wantFaithful(t, q, path)
}

func TestFollowRefusesAnotherQueuesFile(t *testing.T) {
	t.Parallel()
	path := testqueue.Path(t)
	export(t, testqueue.Open(t, testqueue.Path(t)), path)
	defer untouched(t, path)()
	expect.Fails(t, refusal(t, testqueue.Open(t, testqueue.Path(t)), path), sqlexport.ErrOtherQueue)
}

func TestFollowRefusesOtherTables(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	export(t, q, path)
	execute(path, `PRAGMA user_version = 99`)
	defer untouched(t, path)()
	expect.Says(t, refusal(t, q, path), "version 99")
}

// twins returns a queue, and one restored from a backup of it.
func twins(t *testing.T) (q, restored *queue.Queue) {
	path, backup := testqueue.Path(t), testqueue.Path(t)
	q = testqueue.Open(t, path)
	runChores(q, 3)
	expect.OK(t, q.Close())
	copyFile(path, backup)
	return testqueue.Open(t, path), testqueue.Open(t, backup)
}

func TestFollowRefusesARestoredQueue(t *testing.T) {
	t.Parallel()
	q, restored := twins(t)
	path := testqueue.Path(t)
	addChores(q, 2)
	export(t, q, path)
	wantUntouched := untouched(t, path)
	for range 4 { // The queue is behind the file, then level with it, then ahead.
		expect.Fails(t, refusal(t, restored, path), sqlexport.ErrDiverged)
		addChores(restored, 1)
	}
	wantUntouched()

	export(t, restored, path) // As the error advises.
	follow(t, restored, path)
	addChores(restored, 1)
	awaitCurrent(t, restored, path)
	wantFaithful(t, restored, path)
}

func TestAReadOnlyFollowerOutlastsTheQueuesOwners(t *testing.T) {
	t.Parallel()
	queuePath, path := testqueue.Path(t), testqueue.Path(t)
	expect.OK(t, testqueue.Open(t, queuePath).Close())
	onlooker := expect.Must(queue.Open(queuePath, queue.ReadOnly()))
	t.Cleanup(func() { expect.OK(t, onlooker.Close()) })
	follow(t, onlooker, path)
	for range 3 {
		q := testqueue.Open(t, queuePath)
		runChores(q, 10)
		awaitCurrent(t, q, path)
		addChores(q, 1)
		expect.OK(t, q.Close())
		awaitCurrent(t, onlooker, path)
	}
	wantFaithful(t, onlooker, path)
}

func TestFollowEndsWhenTheQueueIsClosed(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	ended := make(chan error)
	go func() { ended <- refusal(t, q, path) }()
	awaitCurrent(t, q, path)
	expect.OK(t, q.Close())
	expect.Fails(t, <-ended, queue.ErrClosed)
}

func intercept(q *queue.Queue, before func(backend.Call) error) *queue.Queue {
	return testqueue.Intercepted(q, func(call backend.Call, proceed func() error) error {
		if err := before(call); err != nil {
			return err
		}
		return proceed()
	})
}

func TestFollowRidesOutAFailureOfEachCall(t *testing.T) {
	t.Parallel()
	for failing, reached := int64(1), true; reached; failing++ {
		synctest.Test(t, func(t *testing.T) {
			q, path := queuetest.New(t).Queue, testqueue.Path(t)
			var calls atomic.Int64
			addChores(q, 1)
			follow(t, intercept(q, func(backend.Call) error {
				if calls.Add(1) == failing {
					return fmt.Errorf("call %d: %w", failing, queue.ErrUnavailable)
				}
				return nil
			}), path)
			time.Sleep(time.Second)
			addChores(q, 1)
			time.Sleep(time.Second)
			wantAnswer(t, path, `SELECT count(*) FROM jobs`, "2")
			wantFaithful(t, q, path)
			reached = calls.Load() >= failing
		})
	}
}

func TestAMirrorOfTheLastReleaseGoesOnFollowing(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	runChores(q, 20)
	export(t, q, path)
	db := expect.Must(sql.Open("sqlite", path))
	expect.Must(db.Exec(`ALTER TABLE jobs DROP COLUMN uid; PRAGMA user_version = 1`))
	expect.OK(t, db.Close())
	runChores(q, 5)
	follow(t, q, path)
	awaitCurrent(t, q, path)
	wantFaithful(t, q, path)
}

func TestFollowComparesEventsByMeaning(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	expect.Must(q.Enqueue(t.Context(), "chore", 7))
	export(t, q, path)
	execute(path, `UPDATE events SET data_json = json_set(data_json, '$.payload', 8)`)
	expect.Fails(t, refusal(t, q, path), sqlexport.ErrDiverged)

	// This puts the payload back, as the last key.
	execute(path, `UPDATE events SET data_json = json_set(json_remove(data_json, '$.payload'), '$.payload', 7)`)
	follow(t, q, path)
	addChores(q, 1)
	awaitCurrent(t, q, path)
}
