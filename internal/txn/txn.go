// Package txn carries out the commands of one commit. It lets the rules look at the
// state, and applies the events that they return to the state and to the batch.
package txn

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/store"
)

// A Txn is one commit in the making. A command that returns a refusal has changed nothing.
type Txn struct {
	Rules  rules.Rules
	Live   *checkpoint.Live
	Reader archive.Reader
	Batch  *store.Batch
	Meter  *Meter // may be nil
	// BackupEnd is that of the file, if it may be a restored backup.
	BackupEnd int64

	// Finished lists the jobs that the events so far have finished.
	Finished []int64
	// Broken is set if an event could not be applied, and the state is useless.
	Broken error

	last    eventlog.Event // held back until it is known whether its command goes on
	request string
}

// Reset begins a commit, and keeps what a commit can reuse.
func (t *Txn) Reset(live *checkpoint.Live, r archive.Reader, now time.Time) {
	t.Live, t.Reader = live, r
	t.Rules.State, t.Rules.Now = (*state)(t), now
	t.Finished, t.Broken = t.Finished[:0], nil
	t.last.Seq, t.request = 0, ""
}

// Begin starts a command. The events up to [Txn.End] stand or fall together.
func (t *Txn) Begin(request string) { t.request = request }

// End ends a command.
func (t *Txn) End() {
	t.flush(false)
	t.request = ""
}

func (t *Txn) flush(continued bool) {
	if t.last.Seq != 0 {
		t.last.Continued = continued
		archive.Append(t.Batch, &t.last)
		t.last.Seq = 0
	}
}

// Record adds the events of a rule to the command, with what they do to the jobs' children.
func (t *Txn) Record(events []eventlog.Event) {
	for i := range events {
		e := &events[i]
		t.record(e)
		if e.Kind == eventlog.Succeeded || e.Kind == eventlog.Cancelled {
			t.recordForChildren(e.Job, e.Kind)
		}
	}
}

// Try is [Txn.Record] for a rule that can refuse.
func (t *Txn) Try(events []eventlog.Event, refusal error) error {
	t.Record(events)
	return refusal
}

// Command records the events of a rule as a whole command. There, an error leaves the state useless.
func (t *Txn) Command(events []eventlog.Event, err error) {
	t.Record(events)
	t.Broken = cmp.Or(t.Broken, err)
	t.End()
}

func (t *Txn) recordForChildren(parent int64, kind eventlog.Kind) {
	if len(t.Live.Children(parent)) == 0 {
		return
	}
	for e, err := range t.Rules.ForChildren(parent, kind) {
		t.Broken = cmp.Or(t.Broken, err)
		t.record(e)
		if t.Broken != nil { // The children stay as they are, so the rule would meet them again by every path.
			return
		}
	}
}

func (t *Txn) record(event *eventlog.Event) {
	var job *index.Job
	if t.Broken == nil && event.Job != 0 && event.Kind != eventlog.Enqueued {
		job, t.Broken = t.Live.Job(event.Job, t.Reader)
	}
	if t.Broken != nil {
		return
	}
	t.flush(true)
	t.last = *event
	e := &t.last
	e.Seq, e.Time, e.Request = t.Live.Seq+1, t.Rules.Now, t.request
	t.request = ""
	if job != nil {
		e.Prev = job.Last
		t.Meter.observe(job, e)
	} else if settings.IsSetting(e.Kind) {
		e.Prev = t.Live.Settings.Last
	}
	if err := t.Live.ApplyTo(job, e); err != nil { // Nothing was read, so this is no damage.
		t.Broken = fmt.Errorf("rewindq has a bug; please report it: %s\n\n%s", strings.TrimPrefix(err.Error(), errs.ErrDamaged.Error()), debug.Stack())
	}
	if job != nil && job.State.Finished() {
		t.Finished = append(t.Finished, job.ID)
	}
}
