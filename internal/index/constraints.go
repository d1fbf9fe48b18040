package index

import "cmp"

// constraints tie a job to others. Most jobs have none, and so spend only a nil pointer on them. They never change.
type constraints struct {
	key, unique string
	parents     []int64 // in id order
}

func constraintsOf(key, unique string, parents []int64) *constraints {
	if key == "" && unique == "" && len(parents) == 0 {
		return nil
	}
	return &constraints{key, unique, parents}
}

var noConstraints constraints

// Key is that of the jobs which run one at a time with this one.
func (r *Row) Key() string { return cmp.Or(r.constraints, &noConstraints).key }

// Unique is the job's unique key.
func (r *Row) Unique() string { return cmp.Or(r.constraints, &noConstraints).unique }

// Parents are the jobs that it was enqueued after, in id order.
func (r *Row) Parents() []int64 { return cmp.Or(r.constraints, &noConstraints).parents }

// A TaskKey is a unique or an idempotency key, which counts only within its task.
type TaskKey struct{ Task, Key string }

// UniqueHolder returns the unfinished job that has a unique key, or 0.
func (x *Index) UniqueHolder(key TaskKey) int64 { return x.unique[key] }

// children are the unfinished jobs that name one job as a parent.
type children struct {
	jobs       []*Job // up to half may be jobs that have finished since, and repeats
	unfinished int
}

// Children holds a job's unfinished children, and may hold others and repeats. It is empty if there are none.
func (x *Index) Children(id int64) []*Job {
	if c := x.children[id]; c != nil {
		return c.jobs
	}
	return nil
}

func (x *Index) addConstraints(job *Job) {
	if x.passive {
		return
	}
	if job.Unique() != "" {
		x.unique[TaskKey{job.Task(), job.Unique()}] = job.ID
	}
	for _, parent := range job.Parents() {
		c := x.children[parent]
		if c == nil {
			c = &children{}
			x.children[parent] = c
		}
		c.jobs = append(c.jobs, job)
		c.unfinished++
	}
}

func (x *Index) removeConstraints(job *Job) {
	if job.constraints == nil || x.passive {
		return
	}
	// In a replay with gaps, another job may have taken the key over.
	if key := (TaskKey{job.Task(), job.Unique()}); x.unique[key] == job.ID {
		delete(x.unique, key)
	}
	for _, parent := range job.Parents() {
		c := x.children[parent]
		c.unfinished--
		if c.unfinished == 0 {
			delete(x.children, parent)
		} else if len(c.jobs) > 2*c.unfinished {
			c.jobs = x.unfinishedOf(c.jobs)
		}
	}
}

// unfinishedOf returns a new slice without repeats, since a caller of [Index.Children] may be ranging over the old one.
func (x *Index) unfinishedOf(jobs []*Job) (unfinished []*Job) {
	seen := map[*Job]bool{}
	for _, job := range jobs {
		if job.State.Finished() || seen[job] {
			continue
		}
		seen[job] = true
		if _, found := x.Jobs.Get(job.ID); found {
			unfinished = append(unfinished, job)
		}
	}
	return unfinished
}
