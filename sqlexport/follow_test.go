package sqlexport_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/sqlexport"
)

func TestFollowShowsWholeCommandsOfARunningQueue(t *testing.T) {
	t.Parallel()
	q, path := openQueue(t, tempPath(t)), tempPath(t)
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
		q, path := queuetest.New(t).Queue, tempPath(t)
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
	q, path := openQueue(t, tempPath(t)), tempPath(t)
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
	if got, want := slices.Compact(positions), []int64{0, 33_000, 33_002}; !slices.Equal(got, want) {
		t.Errorf("readers saw the file end at %v, want %v", got, want)
	}
}

func TestASlowReaderDoesNotStopAMirror(t *testing.T) {
	t.Parallel()
	q, path := openQueue(t, tempPath(t)), tempPath(t)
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
	q, path := openQueue(t, tempPath(t)), tempPath(t)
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
	path := tempPath(t)
	export(t, openQueue(t, tempPath(t)), path)
	defer untouched(t, path)()
	wantError(t, refusal(t, openQueue(t, tempPath(t)), path), sqlexport.ErrOtherQueue)
}

func TestFollowRefusesOtherTables(t *testing.T) {
	t.Parallel()
	q, path := openQueue(t, tempPath(t)), tempPath(t)
	export(t, q, path)
	execute(path, `PRAGMA user_version = 99`)
	defer untouched(t, path)()
	wantMessage(t, refusal(t, q, path), "version 99")
}

// twins returns a queue, and one restored from a backup of it.
func twins(t *testing.T) (q, restored *queue.Queue) {
	path, backup := tempPath(t), tempPath(t)
	q = openQueue(t, path)
	runChores(q, 3)
	ok(t, q.Close())
	copyFile(path, backup)
	return openQueue(t, path), openQueue(t, backup)
}

func TestFollowRefusesARestoredQueue(t *testing.T) {
	t.Parallel()
	q, restored := twins(t)
	path := tempPath(t)
	addChores(q, 2)
	export(t, q, path)
	wantUntouched := untouched(t, path)
	for range 4 { // The queue is behind the file, then level with it, then ahead.
		wantError(t, refusal(t, restored, path), sqlexport.ErrDiverged)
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
	queuePath, path := tempPath(t), tempPath(t)
	ok(t, openQueue(t, queuePath).Close())
	onlooker := must(queue.Open(queuePath, queue.ReadOnly()))
	t.Cleanup(func() { ok(t, onlooker.Close()) })
	follow(t, onlooker, path)
	for range 3 {
		q := openQueue(t, queuePath)
		runChores(q, 10)
		awaitCurrent(t, q, path)
		addChores(q, 1)
		ok(t, q.Close())
		awaitCurrent(t, onlooker, path)
	}
	wantFaithful(t, onlooker, path)
}

func TestFollowEndsWhenTheQueueIsClosed(t *testing.T) {
	t.Parallel()
	q, path := openQueue(t, tempPath(t)), tempPath(t)
	ended := make(chan error)
	go func() { ended <- refusal(t, q, path) }()
	awaitCurrent(t, q, path)
	ok(t, q.Close())
	wantError(t, <-ended, queue.ErrClosed)
}

// intercepted lets a test act before each call to a queue, or fail it.
type intercepted struct {
	backend.Backend
	before func(backend.Call) error
}

func (b intercepted) Do(ctx context.Context, call backend.Call) error {
	if err := b.before(call); err != nil {
		return err
	}
	return b.Backend.Do(ctx, call)
}

func intercept(q *queue.Queue, before func(backend.Call) error) *queue.Queue {
	handle := (*backend.Handle)(q)
	return (*queue.Queue)(backend.NewHandle(intercepted{handle.Backend(), before}, handle.Config()))
}

func TestFollowRidesOutAFailureOfEachCall(t *testing.T) {
	t.Parallel()
	for failing, reached := int64(1), true; reached; failing++ {
		synctest.Test(t, func(t *testing.T) {
			q, path := queuetest.New(t).Queue, tempPath(t)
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
	q, path := openQueue(t, tempPath(t)), tempPath(t)
	runChores(q, 20)
	export(t, q, path)
	db := must(sql.Open("sqlite", path))
	must(db.Exec(`ALTER TABLE jobs DROP COLUMN uid; PRAGMA user_version = 1`))
	ok(t, db.Close())
	runChores(q, 5)
	follow(t, q, path)
	awaitCurrent(t, q, path)
	wantFaithful(t, q, path)
}

func TestFollowComparesEventsByMeaning(t *testing.T) {
	t.Parallel()
	q, path := openQueue(t, tempPath(t)), tempPath(t)
	must(q.Enqueue(t.Context(), "chore", 7))
	export(t, q, path)
	execute(path, `UPDATE events SET data_json = json_set(data_json, '$.payload', 8)`)
	wantError(t, refusal(t, q, path), sqlexport.ErrDiverged)

	// This puts the payload back, as the last key.
	execute(path, `UPDATE events SET data_json = json_set(json_remove(data_json, '$.payload'), '$.payload', 7)`)
	follow(t, q, path)
	addChores(q, 1)
	awaitCurrent(t, q, path)
}
