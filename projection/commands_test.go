package projection_test

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// A command reads "verb subject name=value flag".
type command struct {
	t             *testing.T
	verb, subject string
	settings      map[string]string
}

func parse(t *testing.T, words []string) command {
	c := command{t, words[0], words[1], map[string]string{}}
	for _, word := range words[2:] {
		name, value, _ := strings.Cut(word, "=")
		c.settings[name] = cmp.Or(value, "set")
	}
	return c
}

func (c command) has(name string) bool { return c.settings[name] != "" }

func (c command) number(text string) int {
	n, err := strconv.Atoi(cmp.Or(text, "0"))
	ok(c.t, err)
	return n
}

func (c command) seconds(text string) eventlog.Seconds {
	d, err := time.ParseDuration(cmp.Or(text, "0"))
	ok(c.t, err)
	return eventlog.Seconds(d)
}

// decide returns the id of the job that the command was about, if there is one.
func (m *machine) decide(d *projection.Decider, c command) (int64, error) {
	switch c.verb {
	case "advance":
		m.now = m.now.Add(c.seconds(c.subject).Duration())
		return 0, nil
	case "enqueue":
		_, err := d.Enqueue([]projection.NewJob{c.newJob()})
		return d.LastJob(), err
	case "worker":
		taker := &projection.Taker{ID: c.subject, Name: c.subject, Tasks: map[string]bool{c.settings["task"]: true}}
		if c.has("queue") {
			taker.Queues = map[string]bool{c.settings["queue"]: true}
		}
		m.workers[c.subject] = taker
		d.Announce(c.settings["task"], c.subject)
		return 0, nil
	case "claim":
		d.Advance(d.Now)
		if claim := d.Claim(m.workers[c.subject], c.room()); claim != nil {
			return claim.Job, nil
		}
		return 0, errors.New("nothing to claim")
	}
	id := int64(c.number(c.subject))
	return id, c.decideOnJob(d, id)
}

func (c command) newJob() projection.NewJob {
	s := c.settings
	job := projection.NewJob{
		Task: c.subject, Queue: s["queue"], Priority: c.number(s["priority"]), MaxAttempts: projection.Attempts(c.number(s["attempts"])), Delay: c.seconds(s["delay"]),
	}
	if c.has("base") {
		job.Backoff = &eventlog.Backoff{Base: c.seconds(s["base"]), Limit: c.seconds(s["limit"])}
	}
	return job
}

func (c command) decideOnJob(d *projection.Decider, id int64) error {
	switch outcome, reports := outcomes[c.verb]; {
	case reports:
		report := &projection.Report{Outcome: outcome, Cause: eventlog.Cause(c.settings["cause"]), Permanent: c.has("permanent")}
		if c.has("wait") {
			report.Wait = new(c.seconds(c.settings["wait"]))
		}
		d.Report(d.ClaimOn(id), report)
	case c.verb == "lose":
		d.Lose(d.ClaimOn(id), "its worker died", c.has("with-others"))
	case c.verb == "withdraw":
		d.Withdraw(d.ClaimOn(id))
	case c.verb == "cancel":
		return d.Cancel(id)
	case c.verb == "retry":
		return d.Retry(id, 0)
	case c.verb != "show":
		c.t.Fatalf("unknown command %q", c.verb)
	}
	return nil
}

var outcomes = map[string]eventlog.Kind{"succeed": eventlog.Succeeded, "fail": eventlog.Failed, "release": eventlog.Released}

func (c command) room() projection.Room {
	if c.has("idle") {
		return projection.Idle
	}
	return projection.Busy
}
