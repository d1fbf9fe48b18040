//go:build unix

package shell

import (
	"context"
	"syscall"
	"time"
)

// A command's output may still be on its way when its shell exits, through a filter such as
// the tee of `exec > >(tee log)`. A background child may hold the same pipes for ever. What a
// process is doing tells the two apart, and decides how long the job waits for it.
type activity int

const (
	idle           activity = iota // it has nothing to pass on
	busyBackground                 // it looks like a background child, but reads a pipe and is at work
	sleepingFilter                 // it looks like a filter, but so does a child that only inherited a pipe
	activeFilter                   // it is a filter that has more to do
)

const (
	maxBackgroundWait = time.Second
	maxSilentWait     = 2 * time.Second // for a sleeping filter that writes nothing
	maxFilterWait     = 10 * time.Second
)

// An observation is what one or more processes are doing.
type observation struct {
	activity  activity
	inputLeft int // the bytes that filters have yet to read from pipes that have ended
}

// A filterWait decides from a series of observations whether output may still come.
type filterWait struct {
	progressed time.Time // when the shell exited, or a filter last read some of the input left
	active     time.Time // when a filter last ran, or output last came
	inputLeft  int
	copied     int64
}

func (w *filterWait) expectsMore(now time.Time, seen observation, copied int64) bool {
	if seen.inputLeft < w.inputLeft {
		w.progressed = now
	}
	if seen.inputLeft < w.inputLeft || seen.activity == activeFilter || copied > w.copied {
		w.active = now
	}
	w.inputLeft = seen.inputLeft
	w.copied = copied
	switch seen.activity {
	case idle:
		return false
	case busyBackground:
		return now.Sub(w.progressed) < maxBackgroundWait
	default:
		return now.Sub(w.progressed) < maxFilterWait && now.Sub(w.active) < maxSilentWait
	}
}

// idleChecks is how often in a row all must look idle. Processes are looked at one after
// another, so a single check can miss output that moves along a pipeline.
const idleChecks = 3

// awaitOutput reports whether the command's filters passed its output on before ctx ended.
func (p *process) awaitOutput(ctx context.Context, out *output) bool {
	if out.endsWithin(5 * time.Millisecond) {
		return true
	}
	shells.awaitStarts() // A shell that is being started holds every pipe until its exec.
	exited := time.Now()
	wait := filterWait{progressed: exited, active: exited}
	checks := 0
	return pollUntil(ctx, func() bool {
		if out.hasNoWriter() {
			return true
		}
		if !p.refresh() {
			return false
		}
		checks++
		if wait.expectsMore(time.Now(), p.observe(out), out.copiedBytes()) {
			checks = 0
		}
		return checks == idleChecks
	})
}

func (t *tree) observe(out *output) (all observation) {
	if out.hasUnread() { // A filter may be asleep only because the pipe is full.
		all.activity = busyBackground
	}
	for _, member := range t.members {
		one := member.observe(t.inForeground(member))
		all.activity = max(all.activity, one.activity)
		all.inputLeft += one.inputLeft
	}
	return all
}

// inForeground reports whether a member has neither left the shell's session nor been
// started with &, which makes it ignore INT and QUIT.
func (t *tree) inForeground(member processInfo) bool {
	const both = 1<<(syscall.SIGINT-1) | 1<<(syscall.SIGQUIT-1)
	return member.session == t.session && member.ignored&both != both
}
