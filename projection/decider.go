package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// A Decider turns commands into events: it applies each to the state and adds it
// to the batch. A command that returns an error has changed nothing.
type Decider struct {
	*Live
	Archive Archive
	Batch   *eventlog.Batch
	Now     time.Time      // in UTC
	Jitter  func() float64 // from 0 up to 1
	Seed    int64          // of the UIDs of new jobs
	Meter   *Measurements  // may be nil

	// Finished lists the jobs that the events so far have finished.
	Finished []int64
	// GraceEnd is when the first job that was held back for the [WorkerGrace] can be claimed, or zero.
	GraceEnd time.Time
	// Broken is set if an event could not be applied, and the state is useless.
	Broken error

	last    eventlog.Event // held back until it is known whether its command goes on
	request string
}

// Begin starts a command. The events up to [Decider.End] stand or fall together.
func (d *Decider) Begin(request string) { d.request = request }

// End ends a command.
func (d *Decider) End() {
	d.flush(false)
	d.request = ""
}

func (d *Decider) flush(continued bool) {
	if d.last.Seq != 0 {
		d.last.Continued = continued
		d.Batch.Append(&d.last)
		d.last.Seq = 0
	}
}

// emit records e as the next event of job. Job is nil if e creates it, or is
// an event of the queue.
func (d *Decider) emit(job *entry, e *eventlog.Event) {
	if d.Broken != nil {
		return
	}
	d.flush(true)
	d.last = *e
	next := &d.last
	next.Seq, next.Time, next.Request, d.request = d.seq+1, d.Now, d.request, ""
	if job == nil {
		if isSetting(next.Kind) {
			next.Prev = d.lastSetting
		}
		d.Broken = d.Apply(next, d.Archive)
		return
	}
	next.Job, next.Prev = job.ID, job.Last
	if d.Meter != nil {
		d.Meter.observe(job, next)
	}
	d.Broken = d.applyToJob(job, next)
	if job.State.Finished() {
		d.Finished = append(d.Finished, job.ID)
	}
}

// job returns a job, bringing it back into memory if it has left.
func (d *Decider) job(id int64) (*entry, error) {
	if job, found := d.jobs.Get(id); found {
		return job, nil
	}
	row, err := d.Row(id, d.Archive)
	if err != nil {
		return nil, err
	}
	return d.recall(row.Last, d.Archive)
}

// after returns the time that is wait from now, or the last that can be stored.
func (d *Decider) after(wait time.Duration) time.Time {
	return d.Now.Add(min(max(wait, 0), latest.Sub(d.Now)))
}
