package dashboard

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/queue"
)

// Metrics serves the series of [NewCollector], and no others, to Prometheus. If
// the queue cannot answer, the scrape fails.
func Metrics(q *queue.Queue) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(NewCollector(q))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

const (
	labelledQueues = 100
	otherQueues    = "(other)"
	scrapeTimeout  = 10 * time.Second
)

var (
	jobsDesc      = describe("jobs", "Jobs kept, by queue and state.", "queue", "state")
	dueDesc       = describe("due_jobs", "Queued or retrying jobs whose time has come.", "queue")
	oldestDueDesc = describe("oldest_due_age_seconds", "The longest that a due job has waited since it could have run.", "queue")
	pausedDesc    = describe("paused_queues", "1 if the queue is paused; for (other), how many are.", "queue")
	fileDesc      = describe("file_size_bytes", "Size of the queue's file.")
	eventsDesc    = describe("events_total", "Events ever written to the log.")
	failuresDesc  = describe("failures_total", "Attempts that have ever failed, by cause.", "cause")
	finishedDesc  = describe("finished_total", "Times that a job has ever finished, by queue, task and state.", "queue", "task", "state")
	heldDesc      = describe("held_schedules", "Schedules that do not fire, because their payloads do not fit their schemas.")
	waitDesc      = describe("wait_duration_seconds", "Time from a job falling due to its attempt starting.")
	runDesc       = describe("run_duration_seconds", "Time that an attempt ran.")
	commitDesc    = describe("commit_duration_seconds", "Time that a commit took to reach the disk.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("rewindq_"+name, help, labels, nil)
}

// NewCollector returns the rewindq_ series of q, for an application's own registry.
// It asks the queue at each scrape. The 100 queues with the most jobs are labelled
// by name, and the rest are added up under queue="(other)".
func NewCollector(q *queue.Queue) prometheus.Collector { return collector{q} }

type collector struct{ q *queue.Queue }

func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		jobsDesc, dueDesc, oldestDueDesc, pausedDesc, fileDesc, eventsDesc, failuresDesc, finishedDesc, heldDesc, waitDesc, runDesc, commitDesc,
	} {
		out <- desc
	}
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	if stats, err := c.q.Stats(ctx); err != nil {
		out <- prometheus.NewInvalidMetric(jobsDesc, err)
	} else {
		collectStats(out, stats)
	}
	if measured, err := c.q.Measurements(ctx); err != nil {
		out <- prometheus.NewInvalidMetric(runDesc, err)
	} else {
		collectMeasurements(out, measured)
	}
	if settings, err := c.q.Settings(ctx); err != nil {
		out <- prometheus.NewInvalidMetric(heldDesc, err)
	} else {
		held := slices.DeleteFunc(settings.Schedules, func(s queue.ScheduleStatus) bool { return s.Held == "" })
		out <- prometheus.MustNewConstMetric(heldDesc, prometheus.GaugeValue, float64(len(held)))
	}
}

func collectStats(out chan<- prometheus.Metric, stats queue.Stats) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	for label, group := range groupQueues(stats.Queues) {
		for state, jobs := range group.jobs {
			gauge(jobsDesc, float64(jobs), label, string(state))
		}
		gauge(dueDesc, float64(group.due), label)
		gauge(oldestDueDesc, group.oldestDue.Seconds(), label)
		gauge(pausedDesc, float64(group.paused), label)
	}
	gauge(fileDesc, float64(stats.FileBytes))
	out <- prometheus.MustNewConstMetric(eventsDesc, prometheus.CounterValue, float64(stats.Seq))
}

func collectMeasurements(out chan<- prometheus.Metric, measured queue.Measurements) {
	for _, cause := range eventlog.Causes() { // Each is reported from 0, or Prometheus would miss its first failure.
		out <- prometheus.MustNewConstMetric(failuresDesc, prometheus.CounterValue, float64(measured.Failures[cause]), string(cause))
	}
	for _, totals := range groupTasks(measured.Tasks) {
		finished := map[queue.State]int64{queue.Succeeded: totals.Succeeded, queue.Dead: totals.Dead, queue.Cancelled: totals.Cancelled}
		for state, n := range finished {
			out <- prometheus.MustNewConstMetric(finishedDesc, prometheus.CounterValue, float64(n), totals.Queue, totals.Task, string(state))
		}
	}
	out <- histogram(waitDesc, measured.Wait)
	out <- histogram(runDesc, measured.Run)
	out <- histogram(commitDesc, measured.Commit)
}

func histogram(desc *prometheus.Desc, h queue.Histogram) prometheus.Metric {
	var count uint64
	cumulative := make(map[float64]uint64, len(h.Bounds))
	for i, n := range h.Counts {
		count += uint64(n)
		if i < len(h.Bounds) {
			cumulative[h.Bounds[i]] = count
		}
	}
	return prometheus.MustNewConstHistogram(desc, count, h.Sum, cumulative)
}
