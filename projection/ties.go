package projection

import "github.com/rewindq/rewindq/eventlog"

// ties is what binds a job to others. Most jobs have none, and so spend only a
// nil pointer on it. It never changes.
type ties struct {
	key, unique string
	parents     []int64 // in id order
}

var untied ties

func tiesOf(e *eventlog.Event) *ties {
	if e.Key == "" && e.Unique == "" && len(e.After) == 0 {
		return nil
	}
	return &ties{e.Key, e.Unique, e.After}
}

// tied is never nil.
func (r *Row) tied() *ties {
	if r.ties == nil {
		return &untied
	}
	return r.ties
}

func (r *Row) tieFields(c *eventlog.Codec) {
	t := *r.tied()
	c.Text(&t.key)
	c.Text(&t.unique)
	c.IDs(&t.parents)
	c.Bool(&r.blocked)
	if c.Decoding() {
		r.ties = tiesOf(&eventlog.Event{Key: t.key, Unique: t.unique, After: t.parents})
	}
}

// keyField is all of its ties that a finished job's row keeps.
func (r *Row) keyField(c *eventlog.Codec) {
	key := r.tied().key
	c.Text(&key)
	if c.Decoding() && key != "" {
		r.ties = &ties{key: key}
	}
}

// bind registers an unfinished job with what it is tied to.
func (l *Live) bind(job *entry) {
	if job.ties == nil {
		return
	}
	if job.ties.unique != "" {
		l.unique[taskKey{job.Task(), job.ties.unique}] = job.ID
	}
	l.addDependent(job)
}

// unbind undoes bind, when the job finishes.
func (l *Live) unbind(job *entry) {
	if job.ties == nil {
		return
	}
	// In a replay with gaps, another job may have taken the key over.
	if key := (taskKey{job.Task(), job.ties.unique}); l.unique[key] == job.ID {
		delete(l.unique, key)
	}
	l.removeDependent(job)
}
