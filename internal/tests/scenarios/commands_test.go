package scenarios_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// commands give the outcome of a line. For most that is a job: its state, and its attempts used and allowed.
var commands = map[string]func(*player, command) (string, error){
	// advance DURATION, and downtime DURATION, during which nothing has the queue open
	"advance":  func(p *player, c command) (string, error) { p.Advance(duration(c.subject)); return "", nil },
	"downtime": (*player).downtime,

	// enqueue TASK, with the settings of [command.request]
	"enqueue": (*player).enqueue,
	// show JOB, cancel JOB, retry JOB, retry-all STATE
	"show":      func(p *player, c command) (string, error) { return p.describe(c.id(), nil) },
	"cancel":    func(p *player, c command) (string, error) { return p.describe(c.id(), p.Cancel(p.Ctx, c.id())) },
	"retry":     func(p *player, c command) (string, error) { return p.describe(c.id(), p.Retry(p.Ctx, c.id())) },
	"retry-all": (*player).retryAll,

	// worker NAME task=A,B queue=C; claim NAME; drain NAME, which has each job that it can claim succeed; leave NAME; crash NAME,NAME
	"worker": (*player).startWorker,
	"claim":  (*player).claim,
	"drain":  (*player).drain,
	"leave":  (*player).leave,
	"crash":  (*player).crash,
	// succeed JOB; fail JOB wait=D cause=C permanent; release JOB wait=D; withdraw JOB, as if its claim had never arrived
	"succeed":  reporting(queue.EventSucceeded),
	"fail":     reporting(queue.EventFailed),
	"release":  reporting(queue.EventReleased),
	"withdraw": (*player).withdraw,

	// pause QUEUE; resume QUEUE; limit QUEUE concurrency=N rate=N per=D per-key
	"pause":  func(p *player, c command) (string, error) { return "", p.Pause(p.Ctx, c.subject) },
	"resume": func(p *player, c command) (string, error) { return "", p.Resume(p.Ctx, c.subject) },
	"limit":  (*player).limit,
	// schedule TASK cron=C zone=Z, with the settings of enqueue, is named after its task; unschedule TASK
	"schedule":   (*player).schedule,
	"unschedule": func(p *player, c command) (string, error) { return "", p.RemoveSchedule(p.Ctx, c.subject) },

	"prune": func(p *player, _ command) (string, error) {
		return fmt.Sprint(p.MustPrune(queue.PruneOptions{}), " pruned"), nil
	},
	"compact": func(p *player, _ command) (string, error) { return "", p.Compact(p.Ctx) },
	"rebuild": func(p *player, _ command) (string, error) { return "", p.Rebuild(p.Ctx) },

	// story JOB; explain JOB reason=CODE; jobs STATE key=K; ticks, the run times of all jobs; skips, the jobs that held back a tick
	"story":   func(p *player, c command) (string, error) { return testqueue.Story(p.MustHistory(c.id())), nil },
	"explain": (*player).explain,
	"jobs":    (*player).jobs,
	"ticks":   (*player).ticks,
	"skips":   (*player).skips,
}

const timeLayout = "01-02 15:04"

func (c command) request() queue.Request {
	r := queue.Request{Task: c.subject}
	for name, value := range c.settings {
		var option queue.Option
		switch name {
		case "queue":
			option = queue.InQueue(value)
		case "priority":
			option = queue.Priority(number(value))
		case "attempts":
			option = queue.MaxAttempts(number(value))
		case "delay":
			option = queue.Delay(duration(value))
		case "base":
			option = queue.Backoff(duration(value), duration(c.get("limit")))
		case "key":
			option = queue.Key(value)
		case "unique":
			option = queue.Unique(value)
		case "after":
			option = queue.After(each(list(value), func(id string) int64 { return int64(number(id)) })...)
		case "limit", "cron", "zone":
			continue
		default:
			panic("a job has no setting " + name)
		}
		r.Options = append(r.Options, option)
	}
	return r
}

func (p *player) enqueue(c command) (string, error) {
	job, err := p.Enqueue(p.Ctx, c.subject, nil, c.request().Options...)
	return p.describe(job.ID, err)
}

// describe tells of the job that a call was about, unless the call has failed.
func (p *player) describe(id int64, err error) (string, error) {
	if err != nil {
		return "", err
	}
	job := p.MustGet(id)
	text := fmt.Sprintf("job %d %s %d/%d", job.ID, job.State, job.Attempts, job.MaxAttempts)
	if wait := job.RunAt.Sub(p.Now()); wait > 0 && !job.State.Finished() {
		text += fmt.Sprint(", due in ", wait)
	}
	return text, nil
}

func (p *player) downtime(c command) (string, error) {
	p.StayDown(duration(c.subject))
	p.reconnect()
	return "", nil
}

func (p *player) retryAll(c command) (string, error) {
	return "", expect.ErrorOf(p.RetryAll(p.Ctx, queue.Filter{State: queue.State(c.subject)}))
}

func (p *player) limit(c command) (string, error) {
	return "", p.SetLimit(p.Ctx, c.subject, queue.Limit{
		Concurrency: number(c.get("concurrency")), Rate: number(c.get("rate")), Per: duration(c.get("per")), PerKey: c.has("per-key"),
	})
}

func (p *player) schedule(c command) (string, error) {
	if err := p.SetSchedule(p.Ctx, queue.Schedule{Name: c.subject, Cron: c.get("cron"), Zone: c.get("zone"), Job: c.request()}); err != nil {
		return "", err
	}
	schedules := p.MustSettings().Schedules
	i := slices.IndexFunc(schedules, func(s queue.ScheduleStatus) bool { return s.Name == c.subject })
	return "next at " + schedules[i].NextRun.UTC().Format(time.DateTime), nil
}

func (p *player) explain(c command) (string, error) {
	findings := p.MustExplain(c.id()).Findings
	for _, finding := range findings {
		if finding.Code == c.get("reason") {
			return finding.Why, nil
		}
	}
	return "", fmt.Errorf("the findings are %+v", findings)
}

func (p *player) jobs(c command) (string, error) {
	jobs := p.MustList(queue.Filter{State: queue.State(c.subject), Key: c.get("key")})
	return join(each(jobs, func(job queue.Job) int64 { return job.ID })), nil
}

func (p *player) ticks(command) (string, error) {
	return join(each(p.MustList(queue.Filter{}), func(job queue.Job) string { return job.RunAt.Format(timeLayout) })), nil
}

func (p *player) skips(command) (string, error) {
	return join(each(p.MustEvents(0, queue.OfKind(queue.EventScheduleSkipped)), func(e queue.Event) int64 { return e.Subject })), nil
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func join[V any](items []V) string {
	return cmp.Or(strings.Join(each(items, func(item V) string { return fmt.Sprint(item) }), ", "), "none")
}
