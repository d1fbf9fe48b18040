package worker

import (
	"time"

	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// Progress records in the job's history that done of total units are finished.
// Call it as often as you like: the latest value is stored four times a second
// at first, ever more rarely as the attempt goes on, and once more at its end.
func (j *Job[T]) Progress(done, total int64) {
	a := j.attempt
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.over {
		return
	}
	p := &a.progress
	p.done, p.total = done, total
	p.unsent = true
	if p.timer == nil {
		a.sendProgress()
	}
}

type progress struct {
	done, total int64
	unsent      bool
	timer       *time.Timer // nothing is sent while it runs
	interval    time.Duration
}

// sendProgress waits 5% longer each time, so a day yields 200 notes and a year 320.
func (a *attempt) sendProgress() {
	p := &a.progress
	a.flushProgress()
	p.interval = max(p.interval+p.interval/20, 250*time.Millisecond)
	p.timer = time.AfterFunc(p.interval, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		p.timer = nil
		if p.unsent {
			a.sendProgress()
		}
	})
}

// flushProgress notes the latest value. The caller holds a.mu.
func (a *attempt) flushProgress() {
	p := &a.progress
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.unsent {
		p.unsent = false
		a.note(rules.Note{Kind: queue.NoteProgress, Done: p.done, Total: p.total})
	}
}
