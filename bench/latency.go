package main

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	stampDigits   = 16
	latencyFormat = "%-16s %-15s %10s  %-17s %10s %10s %12s\n"
)

// waits holds any number of durations to three digits, in fixed memory.
type waits struct {
	mu           sync.Mutex
	microseconds *hdrhistogram.Histogram
}

func newWaits() *waits { return &waits{microseconds: hdrhistogram.New(1, time.Hour.Microseconds(), 3)} }

func (w *waits) add(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.microseconds.RecordValue(min(d, time.Hour).Microseconds()) // It is in range.
}

// A stopwatch times a system's enqueue calls, and from each to its job's start.
type stopwatch struct {
	system
	began         time.Time
	calls, starts *waits
}

// enqueue writes the time over the start of the payload, which keeps its size.
func (s *stopwatch) enqueue(ctx context.Context, job payload) error {
	called := time.Since(s.began)
	err := s.system.enqueue(ctx, payload{fmt.Sprintf("%0*d%s", stampDigits, called, job.Text[stampDigits:])})
	s.calls.add(time.Since(s.began) - called)
	return err
}

func (s *stopwatch) work(ctx context.Context, workers int, handle func(payload)) error {
	return s.system.work(ctx, workers, func(job payload) {
		// A job that a feature enqueued beforehand has no stamp.
		if called, err := strconv.ParseInt(job.Text[:min(stampDigits, len(job.Text))], 10, 64); err == nil {
			s.starts.add(time.Since(s.began) - time.Duration(called))
		}
		handle(job)
	})
}

// measureLatency shows what a rate hides: the slow calls of one long run.
func measureLatency(ctx context.Context, s settings, out io.Writer) error {
	fmt.Fprintf(out, "%s each\n\n", s.duration)
	fmt.Fprintf(out, latencyFormat, "workload", "system", "jobs/s", "wait", "p50 µs", "p99 µs", "longest µs")
	for _, w := range s.workloads {
		chosen := map[string][]feature{"W1": {plain}, "W2": {plain}, "W5": s.features}[w.name]
		if chosen == nil {
			return fmt.Errorf("-mode latency runs W1, W2 and W5, and not %s", w.name)
		}
		for _, f := range chosen {
			for _, c := range s.contenders {
				if err := timeCalls(ctx, s, w, w.name+" "+f.name, f.on(c, s), out); err != nil {
					return fmt.Errorf("%s %s on %s: %w", w.name, f.name, c.name, err)
				}
			}
		}
	}
	return nil
}

func timeCalls(ctx context.Context, s settings, w workload, title string, c contender, out io.Writer) error {
	watch := &stopwatch{began: time.Now(), calls: newWaits(), starts: newWaits()}
	rate, err := measure(ctx, s, w, contender{open: func(ctx context.Context, dir string) (_ system, err error) {
		watch.system, err = c.open(ctx, dir)
		return watch, err
	}})
	if err != nil {
		return err
	}
	row := func(title, system, rate, wait string, h *hdrhistogram.Histogram) {
		at := func(percentile float64) string { return formatFigure(float64(h.ValueAtPercentile(percentile))) }
		if h.TotalCount() > 0 {
			fmt.Fprintf(out, latencyFormat, title, system, rate, wait, at(50), at(99), formatFigure(float64(h.Max())))
		}
	}
	row(title, c.name, formatFigure(rate), "enqueue call", watch.calls.microseconds)
	row("", "", "", "enqueue to start", watch.starts.microseconds)
	return nil
}
