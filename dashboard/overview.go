package dashboard

import (
	"cmp"
	"context"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

const (
	overviewQueues = 10
	overviewRows   = 50 // of workers, and of schedules
)

type overview struct {
	*visit
	Stats                queue.Stats
	States               []words.StateCount
	Window               window
	Throughput, Failures chart
	Queues               excerpt[queueRow]
	Workers              excerpt[queue.WorkerStatus]
	Schedules            excerpt[queue.ScheduleStatus]
}

func loadOverview(ctx context.Context, v *visit) (page overview, err error) {
	v.Title, v.Live = "Overview", !v.Past
	page.visit = v
	page.Stats, err = v.stats(ctx)
	if err != nil {
		return page, err
	}
	settings, err := v.source.Settings(ctx)
	if err != nil {
		return page, err
	}
	page.States = words.States(page.Stats.Counts)
	page.Queues = busiest(queueRows(page.Stats, settings), overviewQueues)
	page.Schedules = firstOf(settings.Schedules, overviewRows)
	if !v.Past {
		workers, err := v.q.Workers(ctx)
		if err != nil {
			return page, err
		}
		page.Workers = firstOf(workers, overviewRows)
	}
	err = page.drawCharts(ctx)
	return page, err
}

func (o *overview) drawCharts(ctx context.Context) (err error) {
	usual := "1h"
	if o.Slider == nil || o.Slider.End.Sub(o.Slider.Start) < windows[0].Span {
		usual = windows[0].Name
	}
	o.Window, err = windowNamed(cmp.Or(o.Here.Get("window"), usual))
	if err != nil {
		return err
	}
	step := o.Window.Step
	end := o.Now.Truncate(step)
	if !o.Past { // In the past, the step under way would give away what came later.
		end = end.Add(step)
	}
	activity, err := o.q.Activity(ctx, end.Add(-o.Window.Span), step, int(o.Window.Span/step))
	o.Throughput = newChart(activity, step, func(a queue.Activity) reading { return reading{bar: a.Succeeded, line: a.Enqueued} })
	o.Failures = newChart(activity, step, func(a queue.Activity) reading { return reading{bar: a.Failed, part: a.Dead} })
	return err
}
