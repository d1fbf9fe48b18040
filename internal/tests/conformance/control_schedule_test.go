package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const day = 24 * time.Hour

func (q *rig) schedule(cron, zone string, options ...queue.Option) {
	q.T.Helper()
	q.OK(q.SetSchedule(q.Ctx, queue.Schedule{Name: "tick", Cron: cron, Zone: zone, Job: request(options...)}))
}

func (q *rig) expectTicks(want ...string) {
	q.T.Helper()
	var ticks []string
	for _, job := range q.MustList(queue.Filter{}) {
		ticks = append(ticks, job.RunAt.Format("01-02 15:04"))
	}
	expect.Equal(q.T, "the ticks, in UTC", ticks, want)
}

func (q *rig) advanceTo(month time.Month, day, hour int) {
	q.Advance(time.Date(epoch.Year(), month, day, hour, 0, 0, 0, time.UTC).Sub(q.Now()))
}

func TestLaterTicksFireAfterARunDies(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.schedule("@hourly", "", queue.Unique("tick"), queue.Key("tick"), queue.Priority(4))
		q.Start(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			if job.ID == 1 {
				return worker.Permanent(errBoom)
			}
			return nil
		}))
		nextEnd := q.follow(queue.EventDead, queue.EventSucceeded)
		for _, want := range []queue.Kind{queue.EventDead, queue.EventSucceeded, queue.EventSucceeded} {
			q.Clock.Advance(time.Hour) // Only the queue's own alarm notices.
			expect.Equal(t, "the run's end", nextEnd().Kind, want)
		}
		q.expectTicks("03-04 06:00", "03-04 07:00", "03-04 08:00")
		job := q.MustGet(3)
		expect.Equal(t, "the job's settings", []any{job.Schedule, job.Key, job.Priority}, []any{"tick", "tick", 4})
	})
}

func TestAScheduleFiresInRealTimeWithoutAWorker(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.schedule("* * * * * *", "")
		tick := q.follow(queue.EventEnqueued)()
		expect.Equal(t, "it fired early", tick.Time.Before(tick.RunAt), false)
		q.OK(q.RemoveSchedule(q.Ctx, "tick"))
	}, testqueue.RealClock)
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
					q.StayDown(day)
				}
				q.expectTicks(want...)
				expect.Equal(t, "events", q.MustStats().Seq, 4)
			})
		})
	}
}

func TestATickFiresOnceWhenItsOwnerLeaves(t *testing.T) {
	t.Parallel()
	q := newRig(t, modes[1])
	q.schedule("@hourly", "")
	q.Advance(time.Hour)
	q.OK(q.StopHost())
	q.Advance(0)
	q.Advance(time.Hour)
	q.expectTicks("03-04 06:00", "03-04 07:00")
}

func TestSchedulesKeepToTheirZonesWhenClocksChange(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		passHours := func(n int) {
			for range 2 * n {
				q.Advance(30 * time.Minute)
			}
			q.OK(q.RemoveSchedule(q.Ctx, "tick"))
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
			q.Advance(change.Add(-5 * time.Minute).Sub(q.Now()))
			q.schedule("* * * * *", zone)
			for range 70 {
				q.Advance(time.Minute)
				expect.Equal(t, "the latest tick", q.MustList(queue.Filter{Newest: true, Limit: 1})[0].RunAt, q.Now())
			}
			q.OK(q.RemoveSchedule(q.Ctx, "tick"))
		}
		expect.Equal(t, "jobs", q.MustStats().Total(), 140)
	})
}

func TestClockJumpsCauseNoFloodNoRepeatAndNoLoss(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.schedule("@hourly", "")
		g, _ := q.startGate("task")
		q.Advance(day)
		expect.Receive(q.T, g.started)
		q.Advance(-2 * day)
		for range 48 {
			q.Advance(time.Hour)
		}
		q.expectTicks("03-04 06:00")
		q.ExpectStory(1, "enqueued claimed")
		q.Advance(time.Hour)
		q.expectTicks("03-04 06:00", "03-05 06:00")
	})
}

func TestAHandlerSeesItsTickInEveryAttemptAndRerun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.schedule("@hourly", "")
		q.Advance(3 * time.Hour)
		_, err := q.Enqueue(q.Ctx, "task", nil, queue.Priority(-1))
		q.OK(err)
		var ticks []string
		w := q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			ticks = append(ticks, job.Tick.Format("01-02 15:04 MST"))
			if len(ticks) == 1 {
				return worker.RetryAfter(0, errBoom)
			}
			return nil
		})
		for range 3 {
			_, err := w.RunOnce(q.Ctx)
			q.OK(err)
		}
		q.OK(w.Rerun(q.Ctx, 1))
		expect.Equal(t, "the ticks", ticks, []string{"03-04 06:00 UTC", "03-04 06:00 UTC", "01-01 00:00 UTC", "03-04 06:00 UTC"})
	})
}
