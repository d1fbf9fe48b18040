package conformance_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

func (q *rig) setEverything() {
	q.t.Helper()
	q.ok(errors.Join(q.Pause(q.ctx, "mail"), q.Resume(q.ctx, "other"), q.SetSchema(q.ctx, "mail", emailSchema)))
	q.limit(queue.Limit{Concurrency: 3, Rate: 10})
	q.limit(queue.Limit{Rate: 5, Per: time.Minute, PerKey: true})
	q.schedule("0 9 * * *", "Europe/Berlin", queue.Unique("u"), queue.Timeout(time.Minute))
}

func TestSettingTheSameValuesAgainChangesNothing(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.setEverything()
		settings := q.settings()
		q.setEverything()
		q.stayDown(time.Minute)
		q.setEverything()
		q.ok(q.Compact(q.ctx))
		q.setEverything()
		equal(t, "events", q.stats().Seq, 5)
		equal(t, "settings", q.settings(), settings)
	})
}

func TestThePastHasItsOwnSettings(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		then := map[time.Time]queue.Settings{}
		for _, step := range []func(){
			func() {},
			q.setEverything,
			func() { q.advance(day) },
			func() { q.ok(errors.Join(q.Resume(q.ctx, "mail"), q.SetSchema(q.ctx, "mail", nil))) },
			func() { q.ok(q.RemoveSchedule(q.ctx, "tick")) },
		} {
			step()
			then[q.now()] = q.settings()
			q.stayDown(time.Minute)
		}
		for at, want := range then {
			got, err := q.At(queue.AtTime(at)).Settings(q.ctx)
			q.ok(err)
			equal(t, "the settings at "+at.String(), got, want)
		}
	})
}

func TestJobControlShowsInTheSQLiteFile(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.setEverything()
		q.enqueueAll(request(queue.Key("k"), queue.Idempotent("i")), request(queue.AfterEntries(0), queue.InQueue("mail")), request(queue.AfterEntries(1)))
		q.drain(q.workerFor("task", stepsGiving("done")))
		q.advance(day)
		path := filepath.Join(t.TempDir(), "jobs.sqlite")
		q.ok(errorOf(sqlexport.Export(q.ctx, q.Queue, path)))
		db, err := sql.Open("sqlite", path)
		q.ok(err)
		defer db.Close()
		for query, want := range map[string]string{
			`state AS v FROM jobs ORDER BY id`:                                   "succeeded,queued,waiting,queued",
			`key AS v FROM jobs`:                                                 "k",
			`kind AS v FROM events WHERE job_id IS NULL ORDER BY seq`:            "paused,schema_set,limit_set,limit_set,schedule_set,announced",
			`kind AS v FROM events WHERE job_id = 2 ORDER BY seq`:                "enqueued,unblocked",
			`data_json ->> 'idempotent' AS v FROM events`:                        "i",
			`data_json ->> 'after' AS v FROM events ORDER BY seq`:                "[1],[2]",
			`data_json ->> 'value' AS v FROM events`:                             "done,done",
			`data_json ->> '$.limit.rate' AS v FROM events ORDER BY seq`:         "10,5",
			`data_json ->> 'schedule' AS v FROM events WHERE job_id IS NOT NULL`: "tick",
		} {
			var got sql.NullString
			q.ok(db.QueryRow("SELECT group_concat(v) FROM (SELECT " + query + ")").Scan(&got))
			equal(t, query, got.String, want)
		}
	})
}
