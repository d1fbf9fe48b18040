package conformance_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

func (q *rig) setEverything() {
	q.T.Helper()
	q.OK(errors.Join(q.Pause(q.Ctx, "mail"), q.Resume(q.Ctx, "other"), q.SetSchema(q.Ctx, "mail", emailSchema)))
	q.limit(queue.Limit{Concurrency: 3, Rate: 10})
	q.limit(queue.Limit{Rate: 5, Per: time.Minute, PerKey: true})
	q.schedule("0 9 * * *", "Europe/Berlin", queue.Unique("u"), queue.Timeout(time.Minute))
}

func TestSettingTheSameValuesAgainChangesNothing(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.setEverything()
		settings := q.MustSettings()
		q.setEverything()
		q.StayDown(time.Minute)
		q.setEverything()
		q.OK(q.Compact(q.Ctx))
		q.setEverything()
		expect.Equal(t, "events", q.MustStats().Seq, 5)
		expect.Equal(t, "settings", q.MustSettings(), settings)
	})
}

func TestThePastHasItsOwnSettings(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		then := map[time.Time]queue.Settings{}
		for _, step := range []func(){
			func() {},
			q.setEverything,
			func() { q.Advance(day) },
			func() { q.OK(errors.Join(q.Resume(q.Ctx, "mail"), q.SetSchema(q.Ctx, "mail", nil))) },
			func() { q.OK(q.RemoveSchedule(q.Ctx, "tick")) },
		} {
			step()
			then[q.Now()] = q.MustSettings()
			q.StayDown(time.Minute)
		}
		for at, want := range then {
			got, err := q.At(queue.AtTime(at)).Settings(q.Ctx)
			q.OK(err)
			expect.Equal(t, "the settings at "+at.String(), got, want)
		}
	})
}

func TestJobControlShowsInTheSQLiteFile(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.setEverything()
		q.MustEnqueueMany(request(queue.Key("k"), queue.Idempotent("i")), request(queue.AfterEntries(0), queue.InQueue("mail")), request(queue.AfterEntries(1)))
		q.Drain(q.WorkerFor("task", stepsGiving("done")))
		q.Advance(day)
		path := filepath.Join(t.TempDir(), "jobs.sqlite")
		q.OK(expect.ErrorOf(sqlexport.Export(q.Ctx, q.Queue, path)))
		db, err := sql.Open("sqlite", path)
		q.OK(err)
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
			q.OK(db.QueryRow("SELECT group_concat(v) FROM (SELECT " + query + ")").Scan(&got))
			expect.Equal(t, query, got.String, want)
		}
	})
}

func TestSettingsCanBePassedBackToTheSetters(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.setEverything()
		q.OK(q.SetRetention(q.Ctx, queue.Retention{OlderThan: time.Hour, Dead: true}))
		settings := q.MustSettings()

		other := testqueue.Open(t, testqueue.Path(t))
		for _, s := range settings.Queues {
			own, perKey := queue.LimitsOf(s)
			q.OK(errors.Join(other.SetLimit(q.Ctx, s.Queue, own), other.SetLimit(q.Ctx, s.Queue, perKey)))
			if s.Paused {
				q.OK(other.Pause(q.Ctx, s.Queue))
			}
		}
		for task, schema := range settings.Schemas {
			q.OK(other.SetSchema(q.Ctx, task, schema))
		}
		q.OK(other.SetSchedule(q.Ctx, queue.ScheduleOf(settings.Schedules[0])))
		q.OK(other.SetRetention(q.Ctx, queue.RetentionOf(settings)))

		copied, err := other.Settings(q.Ctx)
		q.OK(err)
		copied.Schedules[0].NextRun = settings.Schedules[0].NextRun // The other queue has the real clock.
		expect.Equal(t, "the settings", copied, settings)
	})
}
