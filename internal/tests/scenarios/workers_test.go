package scenarios_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/presence"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// A protocolWorker stands for a worker in a process of its own. It makes one exchange for each line, and runs nothing.
type protocolWorker struct {
	info   projection.WorkerInfo
	lock   *files.Lock
	turn   int64
	claims map[int64]int64 // by job
}

var errNothingToClaim = errors.New("nothing to claim")

func (p *player) startWorker(c command) (string, error) {
	// Only a worker that drains is given the jobs of unknown tasks at once.
	w := &protocolWorker{info: projection.WorkerInfo{
		Name: c.subject, Tasks: list(c.get("task")), Queues: list(c.get("queue")), Concurrency: 100, Draining: true,
	}}
	p.workers = append(p.workers, w)
	p.T.Cleanup(func() { w.lock.Release() })
	p.startProcess(w)
	return "", nil
}

func (p *player) startProcess(w *protocolWorker) {
	w.info.ID = rand.Text()
	w.info.Process = w.info.ID
	w.lock = expect.Must(presence.Hold(p.Path, w.info.ID))
	w.claims = map[int64]int64{}
	p.exchange(w, &backend.Exchange{})
}

// exchange returns the job that the worker is given, or 0.
func (p *player) exchange(w *protocolWorker, call *backend.Exchange) (job int64) {
	w.turn++
	call.Worker = w.info
	call.Turn = w.turn
	call.Holding = slices.Sorted(maps.Values(w.claims))
	p.OK(testqueue.Backend(p.Queue).Do(p.Ctx, call))
	for _, claim := range call.Reply.Claims {
		w.claims[claim.Job] = claim.Claim
		job = claim.Job
	}
	return job
}

// reconnect has each worker introduce itself to a queue that was opened again.
func (p *player) reconnect() {
	for _, w := range p.workers {
		p.exchange(w, &backend.Exchange{})
	}
}

func (p *player) findWorker(what string, matches func(*protocolWorker) bool) *protocolWorker {
	i := slices.IndexFunc(p.workers, matches)
	if i < 0 {
		p.T.Fatal("no worker ", what)
	}
	return p.workers[i]
}

func (p *player) named(name string) *protocolWorker {
	return p.findWorker("is named "+name, func(w *protocolWorker) bool { return w.info.Name == name })
}

// dropClaim takes a job from the worker that holds it.
func (p *player) dropClaim(job int64) (holder *protocolWorker, claim int64) {
	holder = p.findWorker(fmt.Sprint("holds job ", job), func(w *protocolWorker) bool { return w.claims[job] != 0 })
	claim = holder.claims[job]
	delete(holder.claims, job)
	return holder, claim
}

func (p *player) claim(c command) (string, error) {
	job := p.exchange(p.named(c.subject), &backend.Exchange{Free: 1})
	if job == 0 {
		return "", errNothingToClaim
	}
	return p.describe(job, nil)
}

func (p *player) drain(c command) (string, error) {
	var ran []int64
	for {
		job := p.exchange(p.named(c.subject), &backend.Exchange{Free: 1})
		if job == 0 {
			return "ran " + join(ran), nil
		}
		p.report(job, rules.Report{Outcome: queue.EventSucceeded})
		ran = append(ran, job)
	}
}

func (p *player) report(job int64, report rules.Report) {
	holder, claim := p.dropClaim(job)
	report.Claim = claim
	p.exchange(holder, &backend.Exchange{Reports: []rules.Report{report}})
}

func reporting(outcome queue.Kind) func(*player, command) (string, error) {
	return func(p *player, c command) (string, error) {
		report := rules.Report{Outcome: outcome, Cause: queue.Cause(c.get("cause")), Permanent: c.has("permanent")}
		if c.has("wait") {
			report.Wait = new(queue.Seconds(duration(c.get("wait"))))
		}
		p.report(c.id(), report)
		return p.describe(c.id(), nil)
	}
}

func (p *player) withdraw(c command) (string, error) {
	holder, _ := p.dropClaim(c.id())
	p.exchange(holder, &backend.Exchange{})
	return p.describe(c.id(), nil)
}

func (p *player) leave(c command) (string, error) {
	leaver := p.named(c.subject)
	p.exchange(leaver, &backend.Exchange{Leaving: true})
	p.workers = slices.DeleteFunc(p.workers, func(w *protocolWorker) bool { return w == leaver })
	return "", nil
}

// crash ends the processes of some workers at one moment, starts them again, and tells of the jobs that they held.
func (p *player) crash(c command) (string, error) {
	victims := each(list(c.subject), p.named)
	var held []int64
	for _, w := range victims {
		held = slices.AppendSeq(held, maps.Keys(w.claims))
		w.lock.Release()
	}
	expect.Eventually(p.T, "the queue has noticed the crash", func() bool { return len(p.MustWorkers()) == len(p.workers)-len(victims) })
	for _, w := range victims {
		p.startProcess(w)
	}
	slices.Sort(held)
	return strings.Join(each(held, func(job int64) string { return expect.Must(p.describe(job, nil)) }), "; "), nil
}
