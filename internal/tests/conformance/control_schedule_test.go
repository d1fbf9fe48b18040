package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const day = 24 * time.Hour

func (q *rig) schedule(cron, zone string, options ...queue.Option) {
	q.t.Helper()
	q.ok(q.SetSchedule(q.ctx, queue.Schedule{Name: "tick", Cron: cron, Zone: zone, Job: request(options...)}))
}

func (q *rig) expectTicks(want ...string) {
	q.t.Helper()
	var ticks []string
	for _, job := range q.list(queue.Filter{}) {
		ticks = append(ticks, job.RunAt.Format("01-02 15:04"))
	}
	equal(q.t, "the ticks, in UTC", ticks, want)
}

func (q *rig) advanceTo(month time.Month, day, hour int) {
	q.advance(time.Date(epoch.Year(), month, day, hour, 0, 0, 0, time.UTC).Sub(q.now()))
}

func TestLaterTicksFireAfterARunDies(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.schedule("@hourly", "", queue.Unique("tick"), queue.Key("tick"), queue.Priority(4))
		q.start(q.workerFor("task", func(_ context.Context, job *rawJob) error {
			if job.ID == 1 {
				return worker.Permanent(errBoom)
			}
			return nil
		}))
		nextEnd := q.follow(queue.EventDead, queue.EventSucceeded)
		for _, want := range []queue.Kind{queue.EventDead, queue.EventSucceeded, queue.EventSucceeded} {
			q.clock.Advance(time.Hour) // Only the queue's own alarm notices.
			equal(t, "the run's end", nextEnd().Kind, want)
		}
		q.expectTicks("03-04 06:00", "03-04 07:00", "03-04 08:00")
		job := q.get(3)
		equal(t, "the job's settings", []any{job.Schedule, job.Key, job.Priority}, []any{"tick", "tick", 4})
	})
}

func TestAScheduleFiresInRealTimeWithoutAWorker(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.schedule("* * * * * *", "")
		tick := q.follow(queue.EventEnqueued)()
		equal(t, "it fired early", tick.Time.Before(tick.RunAt), false)
		q.ok(q.RemoveSchedule(q.ctx, "tick"))
	}, realClock)
}

func TestAWeeklyScheduleSetAtEachDailyRestartRunsWeekly(t *testing.T) {
	t.Parallel()
	for cron, want := range map[string][]string{
		"@weekly":            {"03-10 00:00", "03-17 00:00", "03-24 00:00"},
		queue.Every(7 * day): {"03-11 05:06", "03-18 05:06", "03-25 05:06"},
	} {
		t.Run(cron, func(t *testing.T) {
			eachMode(t, func(t *testing.T, q *rig) {
				for range 22 {
					q.schedule(cron, "")
					q.stayDown(day)
				}
				q.expectTicks(want...)
				equal(t, "events", q.stats().Seq, 4)
			})
		})
	}
}

func TestDowntimeEndsInOneMakeUpRun(t *testing.T) {
	eachRestart(t, func(_ *testing.T, q *rig) {
		q.schedule("* * * * *", "")
		q.stayDown(3 * day)
		q.stayDown(0)
		q.advance(time.Minute)
		q.expectTicks("03-04 05:07", "03-07 05:07")
	})
}

func TestATickFiresOnceWhenItsOwnerLeaves(t *testing.T) {
	t.Parallel()
	q := newRig(t, modes[1], nil)
	q.schedule("@hourly", "")
	q.advance(time.Hour)
	q.ok(q.stopHost())
	q.advance(0)
	q.advance(time.Hour)
	q.expectTicks("03-04 06:00", "03-04 07:00")
}

func TestSchedulesKeepToTheirZonesWhenClocksChange(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		passHours := func(n int) {
			for range 2 * n {
				q.advance(30 * time.Minute)
			}
			q.ok(q.RemoveSchedule(q.ctx, "tick"))
		}
		q.advanceTo(time.March, 10, 5)
		q.schedule("30 2 * * *", "America/New_York")
		passHours(27)
		q.advanceTo(time.October, 26, 22)
		q.schedule("0 2 * * *", "Europe/Berlin")
		passHours(28)
		q.expectTicks("03-10 07:00", "03-11 06:30", "10-27 00:00", "10-28 01:00")
	})
}

func TestAMinutelyScheduleFollowsRealTimeWhenClocksChange(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for zone, change := range map[string]time.Time{
			"America/New_York": time.Date(2030, time.March, 10, 7, 0, 0, 0, time.UTC),
			"Europe/Berlin":    time.Date(2030, time.October, 27, 1, 0, 0, 0, time.UTC),
		} {
			q.advance(change.Add(-5 * time.Minute).Sub(q.now()))
			q.schedule("* * * * *", zone)
			for range 70 {
				q.advance(time.Minute)
				equal(t, "the latest tick", q.list(queue.Filter{Newest: true, Limit: 1})[0].RunAt, q.now())
			}
			q.ok(q.RemoveSchedule(q.ctx, "tick"))
		}
		equal(t, "jobs", q.stats().Total(), 140)
	})
}

func TestClockJumpsCauseNoFloodNoRepeatAndNoLoss(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.schedule("@hourly", "")
		g, _ := q.startGate("task")
		q.advance(day)
		receive(q, g.started)
		q.advance(-2 * day)
		for range 48 {
			q.advance(time.Hour)
		}
		q.expectTicks("03-04 06:00")
		q.expectStory(1, "enqueued claimed")
		q.advance(time.Hour)
		q.expectTicks("03-04 06:00", "03-05 06:00")
	})
}

func TestAUniqueScheduleSkipsTicksWhileItsJobIsUnfinished(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.schedule("@hourly", "", queue.Unique("tick"))
		q.advance(time.Hour)
		q.advance(time.Hour)
		equal(t, "the job in the way", q.events(0, queue.OfKind(queue.EventScheduleSkipped))[0].Subject, 1)
		q.expectRuns(1)
		q.stayDown(0)
		q.advance(time.Hour)
		q.expectTicks("03-04 06:00", "03-04 08:00")
	})
}

func TestATickIsNotRepeatedAfterItsJobIsPruned(t *testing.T) {
	eachRestart(t, func(_ *testing.T, q *rig) {
		q.schedule("@hourly", "")
		q.advance(time.Hour)
		q.expectRuns(1)
		q.advance(time.Minute)
		q.prune(1)
		q.ok(q.Rebuild(q.ctx))
		q.stayDown(0)
		q.expectTicks()
		q.advance(time.Hour)
		q.expectTicks("03-04 07:00")
	})
}

func TestOnlyANewCalendarMovesTheNextRun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.schedule(queue.Every(time.Hour), "")
		q.advance(time.Minute)
		q.schedule(queue.Every(time.Hour), "UTC", queue.Priority(1))
		equal(t, "after a change of job", q.settings().Schedules[0].NextRun, epoch.Add(time.Hour))
		q.schedule(queue.Every(2*time.Hour), "")
		equal(t, "after a change of interval", q.settings().Schedules[0].NextRun, q.now().Add(2*time.Hour))
		q.ok(q.RemoveSchedule(q.ctx, "tick"))
		q.stayDown(day)
		q.expectTicks()
	})
}

func TestAHandlerSeesItsTickInEveryAttemptAndRerun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.schedule("@hourly", "")
		q.advance(3 * time.Hour)
		_, err := q.Enqueue(q.ctx, "task", nil, queue.Priority(-1))
		q.ok(err)
		var ticks []string
		w := q.workerFor("task", func(_ context.Context, job *rawJob) error {
			ticks = append(ticks, job.Tick.Format("01-02 15:04 MST"))
			if len(ticks) == 1 {
				return worker.RetryAfter(0, errBoom)
			}
			return nil
		})
		for range 3 {
			_, err := w.RunOnce(q.ctx)
			q.ok(err)
		}
		q.ok(w.Rerun(q.ctx, 1))
		equal(t, "the ticks", ticks, []string{"03-04 06:00 UTC", "03-04 06:00 UTC", "01-01 00:00 UTC", "03-04 06:00 UTC"})
	})
}
