//go:build linux

package process_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A cost is the CPU time of some processes, and the peak memory of the largest.
type cost struct {
	cpu       time.Duration
	mebibytes int64
}

func (c *cost) add(p *child.Process) {
	c.cpu += p.Cmd.ProcessState.UserTime() + p.Cmd.ProcessState.SystemTime()
	c.mebibytes = max(c.mebibytes, p.Cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
}

// A trial is a site that adds up what its processes cost.
type trial struct {
	*site
	cost
}

// shed forgets this process's peak of memory, with which a child would start.
func (r *trial) shed() {
	debug.FreeOSMemory()
	expect.OK(r.t, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

func (r *trial) run(stdin string, args ...string) {
	r.shed()
	cmd := r.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	p := r.spawn(cmd)
	p.AwaitSuccess()
	r.add(p)
}

// post enqueues n jobs in one request, looks at them in every way, runs them, and cancels them in a copy.
func (r *trial) post(n int, job func(i int) string) {
	r.shed()
	served := r.serve(ample)
	status, answer := served.ask(http.MethodPost, "/v1/jobs", strings.NewReader("["+joined(n, job)+"]"))
	if status != http.StatusCreated {
		r.t.Fatal(answer)
	}
	for _, path := range []string{"/v1/stats", "/metrics", "/", "/queues", fmt.Sprintf("/v1/jobs/%d/explain", n)} {
		status, _ := served.ask(http.MethodGet, path, nil)
		expect.Equal(r.t, "the status of "+path, status, http.StatusOK)
	}
	r.run("", "backup", "copy.db")
	r.drain(served)
	served.Stop()
	r.add(served.Process)
	for _, command := range []string{"stats", "verify", "export out.db", "--db copy.db cancel --all --state queued"} {
		r.run("", strings.Fields(command)...)
	}
}

func (r *trial) drain(served *service) {
	q := expect.Must(queue.Open(served.URL, queue.WithToken(served.Token), queue.WithLogger(nil)))
	defer q.Close()
	w := worker.New(q, worker.Concurrency(64))
	worker.Handle(w, queue.NewTask[json.RawMessage]("t"), func(context.Context, *worker.Job[json.RawMessage]) error { return nil })
	expect.OK(r.t, w.Drain(r.t.Context()))
}

func distinct(fields string) func(*trial, int) {
	return func(r *trial, n int) { r.post(n, func(i int) string { return fmt.Sprintf("{"+fields+"}", i) }) }
}

var dimensions = []struct {
	name  string
	usual int
	work  func(r *trial, n int)
}{
	{"lines of a file", 100_000, func(r *trial, n int) { r.run(strings.Repeat("{\"n\":1}\n", n), "enqueue", "t", "--from", "-") }},
	{"KiB in each of 200 payloads", 50, func(r *trial, n int) {
		r.run(strings.Repeat("["+strings.Repeat("1,", n<<9)+"1]\n", 200), "enqueue", "t", "--from", "-")
		r.run("", "work", "--drain", "--exec", "t=cat")
	}},
	{"log lines", 100_000, func(r *trial, n int) {
		r.run("", "enqueue", "t")
		r.run("", "work", "--drain", "--exec", fmt.Sprintf("t=seq %d >&2", n))
	}},
	// The compiler is quadratic, and the limit on a schema's parts keeps that small.
	{"properties of a schema", 900, func(r *trial, n int) {
		r.run(`{"properties":{`+joined(n, func(i int) string { return fmt.Sprintf(`"p%d":{"type":"string"}`, i) })+"}}", "schema", "t", "-")
		r.run("", "enqueue", "t")
	}},
	{"jobs in a request", 20_000, distinct(`"task":"t","payload":%d`)},
	{"queues", 10_000, distinct(`"task":"t","queue":"q%d"`)},
	{"tasks", 10_000, distinct(`"task":"t%d"`)},
	{"keys", 10_000, distinct(`"task":"t","key":"k%[1]d","unique":"u%[1]d","idempotent":"i%[1]d"`)},
	{"jobs of one key", 5000, distinct(`"task":"t","key":"k","payload":%d`)},
	{"headers of each of 10,000 jobs", 3, func(r *trial, n int) {
		headers := joined(n, func(i int) string { return fmt.Sprintf(`"h%d":"value"`, i) })
		r.post(10_000, func(int) string { return `{"task":"t","headers":{` + headers + "}}" })
	}},
	{"parents of one job", 10_000, func(r *trial, n int) {
		last := `{"task":"t","after_entries":[` + joined(n, func(i int) string { return fmt.Sprint(i) }) + "]}"
		r.post(n+1, func(i int) string { return map[bool]string{false: `{"task":"t"}`, true: last}[i == n] })
	}},
	{"jobs in a chain", 5000, func(r *trial, n int) {
		r.post(n, func(i int) string {
			return map[bool]string{true: `{"task":"t"}`, false: fmt.Sprintf(`{"task":"t","after_entries":[%d]}`, i-1)}[i == 0]
		})
	}},
}

// Ten times the work may cost twenty times as much, for noise and logarithms. A square would cost a hundred.
func TestHugeWorkCostsInProportion(t *testing.T) {
	huge(t)
	for _, d := range dimensions {
		t.Run(d.name, func(t *testing.T) {
			costOf := func(n int) cost {
				r := &trial{site: &site{t: t, scratch: t.TempDir()}}
				r.path = r.scratch + "/q.db"
				d.work(r, n)
				return r.cost
			}
			usual, large := costOf(d.usual), costOf(10*d.usual)
			t.Logf("%d: %.2f s, %d MiB; ten times that: %.2f s, %d MiB", d.usual, usual.cpu.Seconds(), usual.mebibytes, large.cpu.Seconds(), large.mebibytes)
			if large.cpu > 20*usual.cpu || large.mebibytes > 20*usual.mebibytes {
				t.Error("the cost grows faster than the work")
			}
		})
	}
}
