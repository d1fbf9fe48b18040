package main

import (
	"maps"

	"github.com/rewindq/rewindq/queue"
)

// outcomes is the projection. Its position is stored with its counts, so after a
// crash both are equally old, and each event still counts once.
type outcomes struct {
	Queue string `json:"queue"` // a position means nothing in another queue
	Seq   int64  `json:"seq"`   // of the last event applied

	Tasks map[string]map[queue.Kind]int `json:"tasks"`
	// TaskOf holds the jobs that can still run, since only a job's first event names its task.
	TaskOf map[int64]string `json:"task_of"`
}

func (o *outcomes) apply(event queue.Event) {
	o.Seq = event.Seq
	switch event.Kind {
	case queue.EventEnqueued:
		o.TaskOf[event.Job] = event.Task
		if o.Tasks[event.Task] == nil {
			o.Tasks[event.Task] = map[queue.Kind]int{}
		}
	case queue.EventDead: // It may yet be retried.
		o.Tasks[o.TaskOf[event.Job]][event.Kind]++
	case queue.EventSucceeded:
		o.Tasks[o.TaskOf[event.Job]][event.Kind]++
		delete(o.TaskOf, event.Job)
	case queue.EventPruned:
		maps.DeleteFunc(o.TaskOf, func(id int64, _ string) bool { return event.Pruned.Has(id) })
	}
}
