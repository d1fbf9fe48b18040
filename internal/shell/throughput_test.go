//go:build unix

package shell

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// BenchmarkAgainstXargs reports a real worker's rate as a share of the rate of
// xargs -P, with both running the same command in the shell. They take turns, so
// that a change in the machine's load falls on both.
func BenchmarkAgainstXargs(b *testing.B) {
	const jobs = 1000
	for name, command := range map[string]string{"builtin": "true", "program": "cat /dev/null"} {
		b.Run(name, func(b *testing.B) {
			q, err := queue.Open(filepath.Join(b.TempDir(), "rewindq.db"))
			expect.OK(b, err)
			defer q.Close()
			w := worker.New(q)
			worker.Handle(w, task, newRunner(b).Handler(command))

			var ours, theirs time.Duration
			for b.Loop() {
				expect.OK(b, expect.ErrorOf(task.EnqueueMany(b.Context(), q, slices.Repeat([]json.RawMessage{[]byte(`{}`)}, jobs))))
				ours += timed(b, func() error { return w.Drain(b.Context()) })
				xargs := exec.Command("xargs", "-n", "1", "-P", strconv.Itoa(worker.DefaultConcurrency), shellPath, "-c", command)
				xargs.Stdin = strings.NewReader(strings.Repeat("job\n", jobs))
				theirs += timed(b, xargs.Run)
			}
			stats, err := q.Stats(b.Context())
			if err != nil || stats.Succeeded != stats.Total() {
				b.Fatalf("%d of %d jobs succeeded (%v)", stats.Succeeded, stats.Total(), err)
			}
			b.ReportMetric(float64(stats.Succeeded)/ours.Seconds(), "jobs/s")
			b.ReportMetric(100*theirs.Seconds()/ours.Seconds(), "%-of-xargs")
		})
	}
}

func timed(b *testing.B, run func() error) time.Duration {
	began := time.Now()
	expect.OK(b, run())
	return time.Since(began)
}
